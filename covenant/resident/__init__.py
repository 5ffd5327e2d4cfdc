"""One background process for each project, which has everything imported and forks for each hook call."""
