"""The `parse_constituency` stage."""
