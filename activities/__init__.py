"""The steps of a deletion. Each is safe to repeat."""
