"""Records with named fields, from tables, JSON or Python: which field means what."""
