"""These modules are the parts of the default method; see `methods.expected_gain`."""
