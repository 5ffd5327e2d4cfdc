"""The git gate: `pdks covenant check`."""
