"""Rebuilds the two bundled sentiment models, and the teacher that they learn from."""
