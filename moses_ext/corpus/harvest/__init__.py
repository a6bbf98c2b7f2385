"""This package downloads the documents of university repositories over OAI-PMH."""
