# A part of a town.

uint8 JUNCTION=0
uint8 ROAD=1
uint8 BUILDING=2

# One of the above.
uint8 kind
# Its middle, in the frame `map`.
geometry_msgs/Point position
# A road's length, m; a building's floor space, square metres.
float64 size
# A road's two ends, or the one junction from which a building is reached.
uint32[] junctions
