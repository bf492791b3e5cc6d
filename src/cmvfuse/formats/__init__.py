"""What is stored or printed: records, shards, roles, the knowledge table and results."""
