import html
import re

from delenda import MemoryScope, Target, verify_receipt
from delenda.ledger.keys import sign
from delenda.model.receipt import MEDIA_TYPE
from delenda.service.certificate.page import certificate, certificate_of

AT = "2030-01-02T03:04:05Z"
DECISION = {"by": "<b>dana</b>", "at": AT}


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.partition("<body>")[2])).split())


async def erased(system, operation_id):
    ann, bob = [await system.client.writer(MemoryScope(user=user)) for user in ("zzann", "bob")]
    for writer in (ann, bob):
        await writer.remember("zzsecret", source_id="s")
    await system.delete(Target.for_user("zzann"), operation_id=operation_id)
    assert (await bob.recall("zzsecret")).known


async def test_cli_writes_a_file_named_for_the_request_whose_receipt_verifies(system, connect):
    operation_id = '../dsr "1" <i>'
    await erased(system, operation_id)
    result = await system.cli("receipt", operation_id, "--certificate")
    (file,) = system.folder.glob("certificate-_dsr_1_i_-*.html")
    page = file.read_text()
    assert (result.code, result.out.strip()) == (0, file.name)
    assert f"Deleted. Request {operation_id} asked" in words(page)
    assert "ledger: records 1" in words(page)
    assert not re.search("zzann|zzsecret|<i>|<script", page)
    (carried,) = re.findall(r'<pre class="signed">(.*?)</pre>', page)
    assert verify_receipt(carried, system.client.jwks()).operation_id == operation_id

    await system.client.hold(Target.for_user("zzann"))
    await (await connect(system.url)).execute("DELETE FROM delenda_guard.fences")
    assert (await system.client.recheck()).deleting_again == [operation_id]
    await system.until(operation_id, "held")
    text = words((await certificate_of(system.client, operation_id)).html)
    assert text.startswith("Certificate of deletion Not final") and "Deleted." not in text
    assert "may be back" in (await system.cli("receipt", operation_id)).err

    await system.client.withdraw(operation_id, reason="the wrong person")
    text = words(certificate(await system.client.receipts(operation_id), system.client.jwks()).html)
    assert "no proof of deletion" in text
    assert "Deleted" not in text


async def test_all_that_qualifies_a_deletion_is_said_in_words(system):
    await erased(system, "op")
    plain = (await system.receipt("op")).model_dump(mode="json")
    keys = system.client._ledger.keys

    def said(*later, **store):
        changed = plain | {"stores": [plain["stores"][0] | store]}
        receipts = [changed, *(plain | each for each in later)]
        signed = [sign(each, keys.signer(), MEDIA_TYPE) for each in receipts]
        page = certificate(signed, keys.jwks()).html
        assert "<b>" not in page
        return words(page)

    def statement(kind, **more):
        return {"statements": [{"kind": kind, "subject": "t", "text": "<b>why</b>", **more}]}

    limited = "Deleted, with the exceptions and limits below."
    for store, expected in [
        ({"kept": {"orders": "tax law"}}, [limited, "orders tax law"]),
        (statement("kept", count=1200, until="2033-01-01"), [limited, "until 2033-01-01 1,200"]),
        (statement("allowed"), [limited, "t <b>why</b>"]),
        (statement("uncovered"), [limited, "Not covered: <b>why</b>"]),
        (statement("not_searched"), [limited, "Not searched: <b>why</b>"]),
        (statement("weaker"), [limited, "Weaker: <b>why</b>"]),
        (statement("searched", at=AT), ["why</b> (2 January 2030, 03:04 UTC)"]),
        ({"anonymised": {"users": 1}}, ["What was anonymised", "ledger: users 1"]),
        ({"state": "waived", "waived": DECISION}, ["Partly deleted", "dana</b> decided on 2 Jan"]),
        (
            {"evidence": "attested", "acknowledged": DECISION, "deleted": None},
            ["A person's word; not read again. Stated by <b>dana</b> on 2 Jan", "not counted"],
        ),
    ]:
        text = said(**store)
        assert [phrase for phrase in expected if phrase not in text] == [], store
    assert "A later check found data again" in said({"cause": "recheck", "number": 2})
    assert "found data" not in said({"cause": "recheck", "number": 2, "outcome": "not_found"})

    # A later run does not ask every store again, and may pass one over.
    store, later = plain["stores"][0], {"cause": "replay", "number": 2}
    text = said(later | {"stores": [store | {"state": "not_applicable"}]})
    assert "Deleted. It has had to be repeated" in text
    assert "Not asked again" in text and "does not store data" not in text
    waived = store | {"state": "waived", "waived": DECISION}
    text = said(later | {"outcome": "partial", "stores": [waived]})
    assert text.startswith("Certificate of deletion Partly deleted")
