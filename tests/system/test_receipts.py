import json
import string

import pytest

from delenda import InvalidReceipt, Target, verify_receipt
from delenda.ledger.keys import Keys, sign
from support.chat import BYSTANDERS, U1

ALPHABET = string.ascii_uppercase + string.ascii_lowercase + string.digits + "-_"


async def test_receipt_with_any_one_byte_changed_fails(chat, tmp_path):
    await chat.system.delete(U1, operation_id="op")
    receipt, jwks = await chat.client.receipt("op"), chat.client.jwks()
    assert verify_receipt(receipt, jwks).operation_id == "op"
    neighbours = dict(zip(ALPHABET, ALPHABET[1:] + "A", strict=True)) | {".": "A"}
    altered = [receipt[:at] + neighbours[c] + receipt[at + 1 :] for at, c in enumerate(receipt)]
    altered += [receipt[:-1] + last for last in ALPHABET + "=é" if last != receipt[-1]]
    altered += ["", "..", receipt + "=", receipt.rpartition(".")[0] + "."]
    claims = verify_receipt(receipt, jwks).model_dump(mode="json")
    altered += [
        sign(claims, Keys(chat.system.settings.keys_dir).signer(), "something-else"),
        sign(claims, Keys.create(tmp_path / "other").signer(), "delenda-receipt+jws"),
    ]
    for forged in altered:
        with pytest.raises(InvalidReceipt):
            verify_receipt(forged, jwks)
    for field in ("crv", "x", "use", "alg"):
        with pytest.raises(InvalidReceipt, match="damaged key"):
            verify_receipt(receipt, {"keys": [jwks["keys"][0] | {field: "?"}]})
    assert await chat.survivors() == BYSTANDERS


async def test_receipt_signed_before_a_rotation_still_verifies_offline(chat):
    system = chat.system
    await system.delete(U1, operation_id="before")
    (system.folder / "receipt.jws").write_text((await system.cli("receipt", "before")).out)
    old_jwks = chat.client.jwks()
    kid = (await system.cli("keys", "rotate", "--json")).json["kid"]
    await system.delete(Target.for_user("nobody", tenant="acme"), operation_id="after")
    with pytest.raises(InvalidReceipt, match="no key"):
        verify_receipt(await chat.client.receipt("after"), old_jwks)
    jwks = (await system.cli("keys", "jwks")).json
    assert [set(key) & {"d"} for key in jwks["keys"]] == [set(), set()]
    assert jwks["keys"][1]["kid"] == kid
    (system.folder / "jwks.json").write_text(json.dumps(jwks))
    offline = {"DELENDA_DATABASE_URL": "", "DELENDA_KEYS_DIR": ""}
    result = await system.cli("verify", "receipt.jws", "--jwks", "jwks.json", env=offline)
    assert (result.code, result.out.split()[:2]) == (0, ["Verified:", "before"])
    result = await system.cli("verify", "jwks.json", "--jwks", "jwks.json", "--json")
    assert (result.code, result.json["verified"]) == (1, False)
    assert await chat.survivors() == BYSTANDERS


def test_fingerprint_depends_on_the_keys_and_on_every_part_of_the_target(tmp_path):
    ours, theirs = Keys.create(tmp_path / "ours"), Keys.create(tmp_path / "theirs")
    targets = [U1, Target.for_scope(U1.scope), Target.for_user("1", tenant="acmeu")]
    assert len({keys.fingerprint(t) for keys in (ours, theirs) for t in targets}) == 6
    assert Keys.create(tmp_path / "ours").fingerprint(U1) == ours.fingerprint(U1)
