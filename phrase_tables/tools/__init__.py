"""These tools check, combine, compact, filter and prune phrase tables."""
