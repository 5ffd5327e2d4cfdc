"""The composition roots: each builds an observation, asks the judge and answers."""
