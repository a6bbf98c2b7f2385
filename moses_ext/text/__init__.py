"""From raw text to the tokens that Moses works on, and back."""
