# The rubble on a road.

uint32 road
# The second of the disaster at which someone looked. The later look wins.
uint32 seen
# The seconds of work that would open the road; zero if it is open.
float64 repair_cost
# Optional. Rubble in this package's towns lies at the road's middle, so its nodes leave this out.
geometry_msgs/Point[<=1] barycentre
