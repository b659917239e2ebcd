# A task that the command centre has accepted.

uint8 QUEUED=0
uint8 ASSIGNED=1
uint8 DONE=2
uint8 FAILED=3
uint8 CANCELLED=4

uint64 id
Job job
# One of the above.
uint8 state
# The robot that has it, did it, or is asked for.
string robot
# Why it failed.
string reason
# All of this in words.
string text
