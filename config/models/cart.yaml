# A 0.9 by 0.4 m cart that turns about its middle. It is an example, and no product.
footprint: [[0.45, 0.2], [-0.45, 0.2], [-0.45, -0.2], [0.45, -0.2]]
max_speed: 0.4
max_turn_rate: 1.2
max_accel: 0.5
max_turn_accel: 2
