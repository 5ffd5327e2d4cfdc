"""What is particular to each agent host: its payloads, edits, replies and settings."""
