"""The recipe for PyJWT in docs/receipts.md, run as it is printed."""

import re
from pathlib import Path

import jwt
import pytest

from delenda import Target
from delenda.ledger.keys import Keys, sign

PAGE = Path(__file__).parents[2] / "docs/receipts.md"


async def test_pyjwt_verifies_a_receipt_and_nothing_else(system):
    recipe = {}
    exec(re.search(r"```python\n(import jwt.*?)```", PAGE.read_text(), re.DOTALL)[1], recipe)
    await system.delete(Target.for_user("u1"), operation_id="op")
    receipt, jwks = await system.client.receipt("op"), system.client.jwks()
    claims = recipe["claims"](f"{receipt}\n", jwks)
    assert claims["operation_id"] == "op"
    signer = Keys(system.settings.keys_dir).signer()
    other = sign(claims | {"operation_id": "other"}, signer, "delenda-receipt+jws")
    spliced = f"{other.rpartition('.')[0]}.{receipt.rpartition('.')[2]}"
    for forged in (spliced, sign(claims, signer, "something-else")):
        with pytest.raises(jwt.InvalidTokenError):
            recipe["claims"](forged, jwks)
