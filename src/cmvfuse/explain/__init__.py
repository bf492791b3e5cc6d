"""The page that `cmvfuse explain` writes."""
