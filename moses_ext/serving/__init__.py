"""This package serves systems over HTTP: as mosesserver does, as JSON, and on a page."""
