# Where a robot is.

string robot
# In the frame `map`.
geometry_msgs/Point position
