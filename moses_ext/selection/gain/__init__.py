"""The parts of the default method; see `methods.expected_gain`."""
