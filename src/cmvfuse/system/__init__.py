"""Files, downloads, memory and the terminal."""
