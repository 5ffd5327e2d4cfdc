"""What git commands would write in the work tree, and the paths that they would print."""
