"""Helpers for kinds of store: key patterns, owner fields, batching and signed HTTP."""
