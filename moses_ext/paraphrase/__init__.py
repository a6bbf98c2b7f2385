"""This package rewords a text with the synonyms of a lexicon (Koch 2015, section 3.2)."""
