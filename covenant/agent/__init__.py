"""The agent gate: what happens before a tool call, after it, and at the end of a turn."""
