"""Language models: estimating, loading, measuring and mixing them."""
