import asyncio
import logging
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path

import pytest

from delenda.model.errors import ConfigError, TargetRefused
from delenda.model.target import MemoryScope, Target
from delenda.stores.base import Job, Purged, StoreBlocked, StoreUnavailable
from delenda.stores.registry import load

EMAIL = "ann@example.com"
JOB = Job(target=Target.for_user(EMAIL, "acme"), operation_id="dsr 1/ü", round=2, generation=3)
NARROW = [
    Target.for_thread("ann", "t1"),
    Target.for_source(MemoryScope(user="ann"), "s1"),
    Target.for_scope(MemoryScope("default")),
]


def configuration(text):
    return load(text.encode(), Path())


def store_for(service, extra=""):
    return configuration(service.section(extra)).stores["billing"]


async def test_calls_are_signed_and_carry_the_protocols_fields(service):
    store = store_for(service)
    assert await store.purge(JOB) == Purged({"items": 2})
    assert await store.readback(JOB) == {"items": 0}
    target = {"kind": "user", "tenant": "acme", "user": EMAIL, "thread": None, "source": None}
    body = {"operation_id": "dsr 1/ü", "round": 2, "generation": 3, "target": target}
    assert [(c.action, c.body) for c in service.calls] == [("purge", body), ("readback", body)]


async def test_only_a_repeated_purge_repeats_its_message_id(service):
    store = store_for(service)
    for job in (JOB, JOB, replace(JOB, round=3)):
        await store.purge(job)
        await store.readback(job)
    first, again, later = (call.headers["webhook-id"] for call in service.received("purge"))
    assert first == again != later
    assert len({call.headers["webhook-id"] for call in service.received("readback")}) == 3


@pytest.mark.parametrize(
    "body",
    [
        *(f'{{"remaining": {n}}}' for n in ("false", '"0"', "null", "-1", "0.0", "[]", "NaN")),
        *("", "0", "{}", "OK", '[["remaining", 0]]', '{"deleted": 0}', '{"a": {"remaining": 0}}'),
        '{"remaining": 5, "remaining": 0}',
        '{"remaining": 1' + "0" * 30 + "}",
        "[" * 60_000,
    ],
    ids=lambda body: body[:34],
)
async def test_nothing_but_a_whole_number_is_a_readback(service, body):
    service.answer("readback", 200, body)
    with pytest.raises(StoreBlocked) as blocked:
        await store_for(service).readback(JOB)
    assert blocked.value.reason == "HTTP_BAD_REPLY"


async def test_a_byte_order_mark_and_other_keys_do_no_harm(service):
    service.answer("readback", 200, '\ufeff{"took": 1, "remaining": 4}\r\n')
    assert await store_for(service).readback(JOB) == {"items": 4}


@pytest.mark.parametrize(
    ("status", "reason"),
    [
        (201, "HTTP_BAD_REPLY"),
        (307, "HTTP_REDIRECT"),
        (401, "HTTP_UNAUTHORIZED"),
        (404, "HTTP_REFUSED"),
        (422, "HTTP_REFUSED"),
        (429, "STORE_UNAVAILABLE"),
        (503, "STORE_UNAVAILABLE"),
    ],
)
@pytest.mark.parametrize("action", ["purge", "readback"])
async def test_no_other_status_is_proof_or_is_quoted(service, caplog, action, status, reason):
    caplog.set_level(logging.DEBUG)
    body = f'{{"remaining": 0, "deleted": 0, "error": "{EMAIL}"}}'
    service.answer(action, status, body, {"location": f"{service.url}/elsewhere"})
    with pytest.raises((StoreBlocked, StoreUnavailable)) as raised:
        await getattr(store_for(service), action)(JOB)
    assert raised.value.reason == reason
    assert EMAIL not in raised.value.hint + caplog.text
    assert [call.action for call in service.calls] == [action]


async def test_202_is_a_pending_purge_and_never_a_readback(service):
    for action in ("purge", "readback"):
        service.answer(action, 202, '{"remaining": 0}', {"retry-after": "7"})
    assert await store_for(service).purge(JOB) == Purged({}, pending=True, retry_after=7)
    with pytest.raises(StoreUnavailable):
        await store_for(service).readback(JOB)


async def test_retry_after_is_read_in_both_forms_and_bounded(service):
    soon = format_datetime(datetime.now(UTC) + timedelta(seconds=1000), usegmt=True)
    past = "Sun, 06 Nov 1994 08:49:37 GMT"
    cases = {"12": 12, soon: pytest.approx(950, abs=50), past: 0, "9" * 400: 3600, "nan": None}
    for header, seconds in cases.items():
        service.answer("purge", 429, headers={"retry-after": header})
        with pytest.raises(StoreUnavailable) as outage:
            await store_for(service).purge(JOB)
        assert outage.value.retry_after == seconds


@pytest.mark.parametrize(
    ("piece", "timeout", "hint"),
    [(b" " * 8192, 60, "over 65,536"), (b" ", 0.3, "within 0.3 s")],
    ids=["large", "slow"],
)
async def test_a_reply_without_end_is_cut_off(service, piece, timeout, hint):
    async def endless(writer):
        writer.write(b'HTTP/1.1 200 OK\r\n\r\n{"remaining": 0}')
        while True:
            writer.write(piece)
            await writer.drain()
            await asyncio.sleep(0.01)

    service.answers["readback"] = endless
    with pytest.raises((StoreBlocked, StoreUnavailable), match=hint):
        await store_for(service, f"timeout_seconds = {timeout}").readback(JOB)


async def test_a_reply_cut_short_is_an_outage(service):
    service.answer("readback", 200, '{"remaining": 0}', {"content-length": 99})
    with pytest.raises(StoreUnavailable):
        await store_for(service).readback(JOB)


@pytest.mark.parametrize("extra", ["", 'owners = ["user"]', "any_tenant = true"])
def test_a_narrow_target_is_kept_from_a_service_that_could_widen_it(service, extra):
    store = store_for(service, extra)
    assert store.applies(Target.for_user("ann"))
    for target in NARROW:
        assert not store.applies(target)
        assert store.not_applicable(target) == ["items"]


def test_declared_owners_decide_what_is_sent_or_refused(service):
    everything = store_for(service, 'owners = ["tenant", "user", "thread", "source"]')
    assert all(map(everything.applies, NARROW))
    with pytest.raises(TargetRefused):
        configuration(service.section('owners = ["user"]')).check_target(JOB.target)
    for target in (JOB.target, Target.for_user("ann"), Target.for_tenant("acme")):
        configuration(service.section()).check_target(target)
        assert store_for(service).applies(target)


@pytest.mark.parametrize(
    ("extra", "status", "codes"),
    [
        ("", 200, []),
        ('owners = ["tenant"]', 200, []),
        ("", 404, ["HTTP_REFUSED"]),
        ("readback = false", 404, []),
        ("readback = false", 401, ["HTTP_UNAUTHORIZED"]),
    ],
)
async def test_check_asks_about_nobody_and_never_purges(service, extra, status, codes):
    service.answer("readback", status, '{"remaining": 0}')
    assert [finding.code for finding in await store_for(service, extra).check()] == codes
    (call,) = service.calls
    target = call.body["target"]
    assert call.action == "readback"
    assert target[target["kind"]].startswith("delenda-check-")


@pytest.mark.parametrize(
    ("url", "secret", "extra", "named"),
    [
        ("ftp://127.0.0.1", "YWJj", "", "url"),
        ("http://me:hunter2@127.0.0.1", "YWJj", "", "url"),
        ("http://127.0.0.1?token=hunter2", "YWJj", "", "url"),
        ("http://127.0.0.1", "hunter2ab", "", "secret"),
        ("http://127.0.0.1", "whsec_", "", "secret"),
        ("http://127.0.0.1", "YWJj", "owners = []", "map a user"),
        ("http://127.0.0.1", "YWJj", 'owners = ["thread"]', "map the user"),
    ],
)
def test_a_bad_section_is_refused_without_quoting_it(url, secret, extra, named):
    with pytest.raises(ConfigError, match=named) as refusal:
        configuration(f'[stores.a]\nkind = "http"\nurl = "{url}"\nsecret = "{secret}"\n{extra}')
    assert "hunter2" not in str(refusal.value)


async def test_only_the_identifiers_that_it_asks_for_are_sent(service):
    people = """
        person = { store = "app", table = "users", identifiers = { email = "e", phone = "p" } }
        [stores.app]
        kind = "postgres"
        url = "postgresql://127.0.0.1:1/app"
        tables.users.user = "id"
    """
    guest = Job(target=Target.for_identifier("email", EMAIL), operation_id="op")
    assert not configuration(people + service.section()).stores["billing"].applies(guest.target)
    store = configuration(people + service.section('identifiers = ["email"]')).stores["billing"]
    assert store.applies(guest.target)
    await store.purge(guest)
    # By phone alone, or in a recheck, the service would be told of nobody in particular.
    nobody = replace(guest, target=Target.for_identifier("phone", "+15550100"))
    assert (await store.purge(nobody), await store.readback(nobody)) == (
        Purged({"items": 0}),
        {"items": 0},
    )
    ((sent,),) = [[call.body["target"]] for call in service.calls]
    assert (sent["kind"], sent["user"]) == ("identifier", None)
    assert sent["identifiers"] == {"email": [EMAIL]}
