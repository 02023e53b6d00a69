"""Noticing that a store went back to a backup, and running requests again."""
