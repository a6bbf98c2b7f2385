"""These steps paraphrase the in-domain text, and select from the pool."""
