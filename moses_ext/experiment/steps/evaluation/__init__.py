"""These steps measure language models and translations."""
