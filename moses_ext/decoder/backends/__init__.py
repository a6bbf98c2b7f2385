"""A backend is the decoder that runs a system: ours, or the lab's Moses."""
