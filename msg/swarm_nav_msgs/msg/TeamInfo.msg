# A member of a rescue team: the FireBrigade, PoliceForce and AmbulanceTeam messages.

uint8 POLICE_FORCE=0
uint8 AMBULANCE_TEAM=1
uint8 FIRE_BRIGADE=2

string robot
# One of the above.
uint8 team
# The junction that it is at, or heading for.
uint32 area
# As for a victim. This package's robots come to no harm.
float64 hp
float64 buriedness
float64 damage
# In a fire brigade's tank, in seconds of spraying.
float64 water
