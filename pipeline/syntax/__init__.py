"""Dependency and constituency trees, from the bundled parsers or SuPar's checkpoints."""
