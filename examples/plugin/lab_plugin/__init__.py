"""This package shows how a lab adds its own parts to moses-ext. See docs/plugins.md."""
