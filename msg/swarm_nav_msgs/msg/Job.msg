# Where to work. It never says how.

# Go to the one place.
uint8 GO=0
# Visit the places in order, `laps` times.
uint8 PATROL=1
# Cover the floor within the polygon of places, or within the rectangle that has two places as its corners.
uint8 SEARCH=2
# Open the shortest road from the first of two areas to the second.
uint8 CLEAR_ROUTE=3
# Look at the areas, and bring whoever lies there to the refuge.
uint8 RESCUE_AREA=4
# Look at the areas, and put out what burns there.
uint8 EXTINGUISH_AREA=5

# One of the above.
uint8 kind
# In the frame `map`.
geometry_msgs/Point[] places
# The heading to take at each place, rad. Where it is missing or NaN, any will do.
float64[] headings
# Zero is until the task is withdrawn.
uint32 laps 1
# Indices into /swarm/town.
uint32[] areas
