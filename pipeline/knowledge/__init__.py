"""Building the table of knowledge vectors, and looking words up in it."""
