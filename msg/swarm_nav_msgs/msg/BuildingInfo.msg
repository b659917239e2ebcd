# What can be seen of a building from afar.

uint8 UNBURNT=0
uint8 HEATING=1
uint8 BURNING=2
uint8 INFERNO=3
uint8 PUT_OUT=5
uint8 BURNT_OUT=8

uint32 area
# The second of the disaster at which someone looked. The later look wins.
uint32 seen
# One of the above.
uint8 fieryness
# From 0 to 1.
float64 brokenness
