"""The places that hold a person's data."""
