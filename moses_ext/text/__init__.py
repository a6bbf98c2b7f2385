"""This package turns raw text into the tokens that Moses works on, and tokens back into text."""
