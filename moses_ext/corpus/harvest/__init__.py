"""Downloading the documents of university repositories over OAI-PMH."""
