"""One policy file that holds people, coding agents and CI to the same rules."""

__version__ = "0.1.0"
