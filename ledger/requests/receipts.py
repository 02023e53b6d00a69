"""Reading and verifying receipts."""

from __future__ import annotations

import base64
from collections.abc import Mapping
from typing import Any

from joserfc import jws
from joserfc.errors import JoseError
from joserfc.jwk import OKPKey
from pydantic import BaseModel, ValidationError

from delenda.database.pool import Connection
from delenda.ledger.keys import ALGORITHM
from delenda.model.errors import InvalidInput, InvalidReceipt
from delenda.model.receipt import MEDIA_TYPE, Receipt
from delenda.model.request import Request

MAX_RECEIPT_BYTES = 4_000_000

_NOT_SIGNED = "the signature does not hold: this was altered, or is not a receipt"


class _KeySet(BaseModel):
    keys: list[dict[str, Any]]


class ReceiptRegistry(jws.JWSRegistry):
    # A receipt lists every table, so it can be far larger than a sign-in token.
    max_payload_length = MAX_RECEIPT_BYTES


async def stored(connection: Connection, request: Request) -> list[str]:
    """The request's receipts, byte for byte, the first one first."""
    rows = await connection.fetch(
        "SELECT jws FROM delenda.receipts WHERE request_id = $1 ORDER BY run", request.id
    )
    return [row["jws"] for row in rows]


def verify_receipt(receipt: str, jwks: Mapping[str, Any]) -> Receipt:
    """Check a receipt against the public keys, offline, and return what it says."""
    try:
        return Receipt.model_validate_json(verified_payload(receipt, jwks, MEDIA_TYPE))
    except ValidationError:
        raise InvalidReceipt(_NOT_SIGNED) from None


def verified_payload(receipt: str, jwks: Mapping[str, Any], media_type: str) -> bytes:
    try:
        keys = _KeySet.model_validate(jwks).keys
    except ValidationError:
        raise InvalidInput("that is not a JWKS; make one with `delenda keys jwks`") from None
    compact, registry = receipt.strip(), ReceiptRegistry(algorithms=[ALGORITHM])
    try:
        header = jws.extract_compact(compact.encode("ascii"), registry=registry).protected
        signers = [key for key in keys if key.get("kid") == header["kid"]]
        if not signers:
            raise InvalidReceipt("no key in the JWKS signed this receipt; is the JWKS up to date?")
        signed = jws.deserialize_compact(compact, _public_key(signers[0]), registry=registry)
        if header.get("typ") == media_type and _is_canonical(compact.rpartition(".")[2]):
            return signed.payload
    except (JoseError, ValueError, KeyError, TypeError):
        pass
    raise InvalidReceipt(_NOT_SIGNED)


def _public_key(jwk: dict[str, Any]) -> OKPKey:
    try:
        key = OKPKey.import_key(jwk)
        key.check_use("sig")
        key.check_alg(ALGORITHM)
    except (JoseError, ValueError, KeyError, TypeError):
        raise InvalidReceipt(
            "the JWKS has a damaged key for this receipt; make it again with `delenda keys jwks`"
        ) from None
    return key


def _is_canonical(signature: str) -> bool:
    """Base64 has spare bits in its last character, which a decoder would let someone change."""
    decoded = base64.urlsafe_b64decode(signature + "==")
    return base64.urlsafe_b64encode(decoded).decode().rstrip("=") == signature
