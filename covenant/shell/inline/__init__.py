"""What code in another language, given on the command line, would write."""
