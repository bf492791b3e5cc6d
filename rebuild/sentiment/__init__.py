"""Rebuilds the two bundled sentiment models."""
