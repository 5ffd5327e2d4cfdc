"""Running the commands of `run` rules on the content that is judged. The judge itself starts no such program."""
