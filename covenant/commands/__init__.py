"""The commands that maintain a policy: `sync`, `verify` and `test`."""
