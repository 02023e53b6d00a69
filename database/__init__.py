"""For any PostgreSQL, ours or a host's: the pool, named SQL, migrations and the guard."""
