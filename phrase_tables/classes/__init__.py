"""Word classes group the words that stand in similar places."""
