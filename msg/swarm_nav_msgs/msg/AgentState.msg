# What a robot tells the other robots and the planner, ten times a second.

# The time by the sender's clock, on which no receiver relies, and the frame `map`.
std_msgs/Header header
# The robot's name, which is also its namespace.
string name
# Where it believes that it is.
geometry_msgs/Pose pose
# Its velocity, in the frame `map`.
geometry_msgs/Twist twist
# Of the circle around its body, m.
float64 radius
# The most that the position can be off, m.
float64 pose_error
# What it is doing.
Status status

# Drawn afresh at each start of the agent.
uint64 incarnation
# Counts this incarnation's messages.
uint64 sequence
# Whether it takes its share of avoiding others.
bool reciprocates
# Its body is in here, and stays in here until it is granted more.
Space held
# The space that it asks for.
Space wanted

# Whether it has heard any orders. The next three fields name the newest.
bool has_receipt
# The orders' `planner`.
uint64 receipt_planner
# The orders' `sequence`.
uint64 receipt_sequence
# Changes when the agent starts or turns to another planner. Orders bind only if they repeat it.
uint64 session
# The planner's list of silent robots, repeated so that their space outlives the planner.
Absence[] absent

# Whether it has a goal, or stands at one. The next five fields describe it.
bool has_goal
# Differs from that of each earlier goal of this robot.
uint64 goal_id
# The place, and the heading.
geometry_msgs/Pose goal
# Whether the heading matters.
bool goal_has_heading
# How far from the goal the estimate may end, m.
float64 goal_tolerance
# Whether it will stay at this goal, having no further ones.
bool goal_is_last

# The `route` of the orders that it follows.
uint64 route
# The index within that route of the last waypoint that it has reached.
uint32 waypoint
# Points of things that are in its way and not on the map; 64 at most.
geometry_msgs/Point[] obstacles
