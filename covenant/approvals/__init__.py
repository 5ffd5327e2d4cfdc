"""What a human has approved in this clone, and what waits for them."""
