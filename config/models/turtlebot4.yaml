# TurtleBot 4, on a Create 3 base with its safety features on.
radius: 0.175
max_speed: 0.3
max_turn_rate: 1.9
max_accel: 0.9
max_turn_accel: 7.7
