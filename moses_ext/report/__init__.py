"""A work folder's report is one HTML file, with its tables and plots as files of their own."""
