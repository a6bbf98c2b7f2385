"""An experiment: its config, the steps planned from it, and running them in a work folder."""
