# All that one centre or robot has to say, on /swarm/radio, twice a second. docs/missions.md gives the rules.

# A centre's or a robot's name.
string sender
bool is_centre
# Differs from that of each earlier start of the sender.
uint64 incarnation
# Grows with each transmission.
uint64 sequence
# Whether the robot is fit for a task.
bool available
# Whether the robot hears any centre.
bool hears_centre
Information information
# Every order that stands; one that is left out is withdrawn. A robot lists the task that it works on.
Task[] tasks
Report[] reports
