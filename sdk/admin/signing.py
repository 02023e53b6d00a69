"""The keys that sign receipts. They are files, so this needs no client and no database."""

from __future__ import annotations

from typing import Any

from delenda.ledger.keys import Keys
from delenda.ledger.requests.receipts import MAX_RECEIPT_BYTES
from delenda.model.environment import find_keys_dir

__all__ = ["MAX_RECEIPT_BYTES", "jwks", "rotate"]


def jwks() -> dict[str, Any]:
    """The public keys, retired ones too."""
    return Keys(find_keys_dir()).jwks()


def rotate() -> str:
    """Sign with a new key from now on, and return its ID."""
    return Keys(find_keys_dir()).rotate()
