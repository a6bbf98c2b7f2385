"""Jobs on a whole translation system: opening, building, tuning, checking and packing."""
