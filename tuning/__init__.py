"""This package fits a decoder's weights to BLEU."""
