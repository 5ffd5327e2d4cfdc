"""Reading a repository through git's own plumbing."""
