"""This package translates documents with a system, as `moses-ext translate` does."""
