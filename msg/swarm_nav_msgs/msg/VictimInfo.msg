# Who lies in a building. Zero hp says that someone has looked, and that there is nobody to save.

uint32 area
# The second of the disaster at which someone looked. The later look wins.
uint32 seen
# Health, up to 10000.
float64 hp
# The seconds of digging that would free them.
float64 buriedness
# The health that they lose per second.
float64 damage
# Optional. Victims in this package's towns lie at the building's middle, so its nodes leave this out.
geometry_msgs/Point[<=1] position
