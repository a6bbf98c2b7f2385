"""These steps read, prepare and compare texts."""
