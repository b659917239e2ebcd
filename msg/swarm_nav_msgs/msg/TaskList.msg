# The command centre's tasks.

# The open ones and the latest 1000 closed ones, oldest first.
TaskState[] tasks
# These count every task that was ever accepted.
uint64 open
uint64 done
uint64 failed
uint64 cancelled
