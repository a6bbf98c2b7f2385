"""An experiment goes from a config through a plan of steps to results and a report."""
