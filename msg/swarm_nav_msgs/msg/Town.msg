# The static data of a rescue mission.

# An area's id is its index.
Area[] areas
# The junction where victims are safe and tanks are filled.
uint32 refuge
