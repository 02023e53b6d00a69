"""Whose rows are whose, and what becomes of them. No SQL, so that any database can use it."""
