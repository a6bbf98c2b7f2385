"""One reader for each format. `detect` chooses among them; `unit` says what they yield."""
