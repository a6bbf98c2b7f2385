"""One file a selection method, each with `rank(task) -> Ranking`."""
