"""These steps make up `adapt`: its texts, each of its parts, and its tuning."""
