"""These steps train alignments, tables, language models and lexica."""
