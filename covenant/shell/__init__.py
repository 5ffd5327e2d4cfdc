"""What a bash command line would do, worked out without running any of it."""
