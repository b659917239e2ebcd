# TurtleBot3 Waffle and Waffle Pi. The radius reaches the corners of its collision box.
# The base sets no acceleration limit; these are gentle enough not to slip or tip.
radius: 0.24
max_speed: 0.26
max_turn_rate: 1.82
max_accel: 0.5
max_turn_accel: 3.2
