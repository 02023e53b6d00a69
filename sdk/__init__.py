"""Delete a person's data from every store, keep it from coming back, and prove it."""
