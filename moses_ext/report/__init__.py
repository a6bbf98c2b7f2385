"""The report of a work folder: one HTML file, and its tables and plots as files of their own."""
