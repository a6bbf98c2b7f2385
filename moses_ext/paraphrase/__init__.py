"""Enlarging a text with paraphrases of its lines (Koch 2015, section 3.2)."""
