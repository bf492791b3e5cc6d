"""Abstract Meaning Representation: parsing sentences, and aligning the graphs to words."""
