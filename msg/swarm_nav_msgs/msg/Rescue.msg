# How a rescue stands, by the truth.

# How many were buried.
uint32 victims
# How many are alive, at the refuge or not.
uint32 alive
# How many were brought to the refuge alive.
uint32 rescued
# The share of floor space that has not burnt.
float64 intact
float64 score
