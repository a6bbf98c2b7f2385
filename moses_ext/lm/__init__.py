"""This package estimates, loads, measures, mixes and binarises language models."""
