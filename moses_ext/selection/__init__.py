"""Selection finds the lines of a large pool that suit a domain."""
