"""A deletion under fire, in a throw-away stack."""
