"""This package finds a PDF's running text by the bottom-up geometry of Koch (2015), 3.3.3.

A page's boxes become lines, and lines become blocks. Blocks are told apart from running heads,
tables and formulae, ordered by levels and columns, and joined into paragraphs.
"""
