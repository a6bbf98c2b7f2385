"""These modules link the words of sentence pairs, with the help of what the base system knows."""
