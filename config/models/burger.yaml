# TurtleBot3 Burger. The radius reaches the corners of its collision box; speeds are the firmware's limits.
# The base sets no acceleration limit; these are gentle enough not to slip or tip.
radius: 0.125
max_speed: 0.21
max_turn_rate: 2.6
max_accel: 0.5
max_turn_accel: 3.2
