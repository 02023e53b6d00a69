"""Helpers for testing a kind of store."""
