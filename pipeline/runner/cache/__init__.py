"""The sentence cache: its shared files, this machine's index of them, and pruning."""
