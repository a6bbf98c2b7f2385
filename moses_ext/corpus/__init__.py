"""This package turns the files that a lab has into clean text."""
