"""The declaration language at run time: sources, steps and relations."""
