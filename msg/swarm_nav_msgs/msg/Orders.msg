# What the planner tells one robot, ten times a second. Places are in the frame `map`.

# Drawn afresh at each start of the planner.
uint64 planner
# Counts this planner's periods.
uint64 sequence
# Whether these orders answer the robot; otherwise they only announce the planner.
bool has_session
# The `session` of the robot's state.
uint64 session
# The `sequence` of the robot's newest state, from which the robot times the round trip.
uint64 echo
# Whether space is granted.
bool has_grant
# Space that no other robot holds or can be given.
Space grant
# False while the planner is still learning the silent robots from the fleet.
bool knows_absent
# The silent robots.
Absence[] absent

# Names the route. Under one name, the waypoints that a robot has passed never change.
uint64 route
# Whether the planner is working on a goal of this robot.
bool has_goal
# That goal's `goal_id`.
uint64 goal_id
# The index within the route of the first of `waypoints`.
uint32 first
# From the last waypoint that the robot reported, to the last that it may drive to; 48 at most.
geometry_msgs/Point[] waypoints
# For each waypoint, whether robots pass each other there by themselves. Elsewhere they take turns.
bool[] open
# For each waypoint, the heading that a robot with a footprint must have there, or NaN. Empty if it has none at all.
float64[] yaws
# What the robot is doing once it stands at the last waypoint.
Status beyond
# The length of the whole route that is left, m.
float64 remaining
