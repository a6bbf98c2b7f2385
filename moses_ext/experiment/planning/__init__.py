"""Planning turns a config into steps, and finds every fault in it before any step runs."""
