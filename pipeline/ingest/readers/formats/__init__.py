"""One module per file format. `table` lists them, and chooses the one that a file needs."""
