"""Fitting a decoder's weights to BLEU."""
