# TurtleBot 2, as kobuki_node drives it.
command_topic: commands/velocity
stamped: false
command_step: 0
reverses: true
