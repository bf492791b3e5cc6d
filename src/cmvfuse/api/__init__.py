"""What the commands and the Python calls share: predicting, scoring, parsing and opening shards."""
