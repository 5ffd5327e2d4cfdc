"""Declarations: the long form of a rule, which is Polydeukes's language."""
