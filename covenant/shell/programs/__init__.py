"""What each program does with its arguments. `table` says which module knows which name."""
