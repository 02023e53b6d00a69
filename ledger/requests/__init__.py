"""Requests in the ledger: their repository, holds, notes and receipts."""
