"""From the files that a lab has to clean text: sources, PDFs, harvesting and cleaning."""
