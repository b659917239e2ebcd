# What a robot is doing, and why.

# It has no goal.
uint8 IDLE=0
# It is on its way.
uint8 DRIVING=1
# It stands at its last goal.
uint8 ARRIVED=2
# It is moving out of another robot's way.
uint8 MAKING_WAY=3
# It has no word from a planner, or no route yet.
uint8 AWAITING_PLANNER=4
# The planner grants nothing until it has heard `robot`, or an operator retires it.
uint8 AWAITING_ROLL_CALL=5
# It waits for its turn after `robot`, at `place`.
uint8 AWAITING_TURN=6
# `robot` stands on its goal, or will.
uint8 GOAL_TAKEN=7
# `robot` is in the only way, and is silent or cannot move.
uint8 BLOCKED_BY_ROBOT=8
# Something that is not on the map is in the way, at `place`.
uint8 BLOCKED_BY_OBSTACLE=9
# Its wheels do not follow its commands.
uint8 STALLED=10
# It has no fresh scan with a valid reading.
uint8 BLIND=11
# It has no fresh pose that it can trust.
uint8 LOST=12
# An operator has stopped the fleet.
uint8 STOPPED=13
# It follows velocity commands instead of a route.
uint8 PILOTED=14
# The planner has found no way past the other robots so far, and keeps trying.
uint8 HEMMED_IN=15

# Codes from 100 on say why a goal was given up.

# The robot is not on the map.
uint8 START_OUTSIDE_MAP=100
# The robot is in a wall, by the map.
uint8 START_BLOCKED=101
# The goal is not on the map.
uint8 GOAL_OUTSIDE_MAP=102
# The robot does not fit at the goal.
uint8 GOAL_BLOCKED=103
# Walls part the goal from the robot.
uint8 NO_ROUTE=104
# The widest way to the goal is only `width` wide, at `place`.
uint8 TOO_NARROW=105
# Something has stood in the only way, or on the goal, for too long, at `place`.
uint8 OBSTRUCTED=106
# A robot with a footprint is slim enough for the way, but cannot make the turns near `place`.
uint8 NO_ROOM_TO_TURN=107
# The request makes no sense, or another has replaced it. Only answers to requests carry this.
uint8 REFUSED=200

# One of the above.
uint8 code
# The other robot's name, where the code has one.
string robot
# In the frame `map`, where the code has one.
geometry_msgs/Point place
# Of the gap, m.
float64 width
# All of this in words, such as "waits for r5 at (0.0, 1.2)".
string text
