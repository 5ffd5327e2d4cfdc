"""What exists only so that a config or a program written for Polydeukes means the same here."""
