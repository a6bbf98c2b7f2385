"""The command line. Each file in `commands` parses, calls one function, and prints."""
