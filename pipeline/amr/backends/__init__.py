"""The sequence-to-sequence parsers: the bundled T5, amrlib's models and AMRBART."""
