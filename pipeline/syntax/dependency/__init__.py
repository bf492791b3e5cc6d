"""The `parse_dependency` stage."""
