"""From a config file to a compiled policy."""
