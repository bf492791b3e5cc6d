"""From sentences with their graphs to aspects, polarities and explanations."""
