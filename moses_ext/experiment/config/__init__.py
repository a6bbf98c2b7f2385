"""These modules define what a config can say, and read one."""
