"""Each module holds one way to paraphrase a text."""
