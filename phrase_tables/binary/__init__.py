"""These modules read the tables that Moses has binarised."""
