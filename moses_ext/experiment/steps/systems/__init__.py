"""These steps put systems together, tune them, and translate with them."""
