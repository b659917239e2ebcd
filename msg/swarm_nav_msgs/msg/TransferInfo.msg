# Where a robot has been.

string robot
# The junctions that it has passed lately, in order.
uint32[] areas
