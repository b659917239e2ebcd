# How a task ended, from the robot that had it.

uint8 DONE=0
uint8 EXCEPTION=1

string issuer
uint64 number
# One of the above.
uint8 outcome
# Why an exception.
string reason
