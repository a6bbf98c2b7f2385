"""Word alignment, phrase tables and the synonym lexica made from them."""
