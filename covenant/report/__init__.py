"""Verdicts as text, documents and records."""
