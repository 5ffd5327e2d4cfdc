"""What an agent's session has done, and is about to do."""
