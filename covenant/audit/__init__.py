"""The audit commands. Each has a function that gathers plain data, which is its JSON form, and one that words it."""
