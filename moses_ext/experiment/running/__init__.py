"""These modules run the steps of a plan, on this machine or on a cluster."""
