# A robot that the planner does not hear, and grants nothing.

# Its name.
string name
# Whether an operator has taken it off the floor.
bool retired
# It is somewhere in here, unless retired.
Space space
