"""The encoder and heads that the bundled dependency, constituency and AMR parsers share."""
