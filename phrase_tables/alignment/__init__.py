"""Word alignment links the words of a parallel text."""
