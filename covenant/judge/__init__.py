"""The one judge: an observation and a policy in, a verdict out."""
