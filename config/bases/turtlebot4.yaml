# TurtleBot 4 on Jazzy. A bare Create 3 needs `command_topic: cmd_vel_stamped`.
command_topic: cmd_vel
stamped: true
command_step: 0
# With its safety features on, a Create 3 refuses to back up more than a few centimetres.
reverses: false
