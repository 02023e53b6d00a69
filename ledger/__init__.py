"""Delenda's own PostgreSQL schema: requests, fences, receipts and memory."""
