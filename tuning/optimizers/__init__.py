"""Each optimiser finds better weights for a pool of n-best lists."""
