"""A host's own PostgreSQL tables."""
