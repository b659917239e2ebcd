# What one robot sees and feels of the disaster, once a second.

Information information
# In its tank, in seconds of spraying.
float64 water
# Whether it has a victim on board.
bool is_carrying
