"""Treebanks and published parses, read into the columns of `cmvfuse.formats.schema`."""
