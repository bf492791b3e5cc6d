"""Rebuilds the parser of dependencies, constituents and AMR edges."""
