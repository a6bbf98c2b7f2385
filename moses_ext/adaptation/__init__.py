"""This package holds `moses-ext adapt`, which turns a system into one for a new domain."""
