"""Training turns aligned text into phrase and reordering tables."""
