"""These tools check, combine, filter and prune phrase tables."""
