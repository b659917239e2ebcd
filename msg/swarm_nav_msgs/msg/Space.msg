# A convex piece of floor in the frame `map`.

# How far it reaches from the origin in each of 16 directions, 22.5 degrees apart from the x axis on, m.
float64[16] reach
