# One copy of the fleet stop, on /swarm/stop_state. Every watchdog repeats its copy and merges those that it hears.
# The fleet is stopped while any stop is in force. To stop it, send a new random number in `stops`.

# The sender's full node name.
string sender
# The robots whose bases obey this copy.
string[] robots
# From the station only: every robot of its fleet. Those robots move only while they hear such a message.
string[] fleet
# Whether the sender's robots are of those, so that a listener knows to wait for the station's list.
bool has_station
# The stops in force, each named by a random number.
uint64[] stops
# The stops that were released most recently, oldest first.
uint64[] released
