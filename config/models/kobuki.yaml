# TurtleBot 2, on a Kobuki base. Accelerations are those of its optional limiter; speeds are below its top ones.
radius: 0.178
max_speed: 0.5
max_turn_rate: 2.5
max_accel: 0.5
max_turn_accel: 3.5
