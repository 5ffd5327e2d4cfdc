"""The pdks command."""
