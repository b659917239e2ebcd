# TurtleBot3 Waffle, as turtlebot3_node drives it on Jazzy and Kilted. It keeps its last command for ever.
command_topic: cmd_vel
stamped: true
# turtlebot3_node truncates both velocities to hundredths.
command_step: 0.01
reverses: true
