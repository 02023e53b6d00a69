"""Real PostgreSQL and Temporal servers on this machine."""
