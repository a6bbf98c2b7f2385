"""Jobs on a whole translation system: tuning, extending, checking, batches and scoring."""
