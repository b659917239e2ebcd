# An order. A robot does a task of one issuer and number once, so a second attempt takes a new number.

# The centre or robot that made the task; empty means the sender.
string issuer
uint64 number
# Who is to do it. With none, it waits; robots share such tasks out if they lose their centre.
string robot
Job job
