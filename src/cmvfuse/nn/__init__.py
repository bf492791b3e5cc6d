"""The torch and transformers plumbing that the parsers and the model share."""
