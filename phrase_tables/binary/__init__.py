"""These modules read Moses's binary tables, and write its compact ones."""
