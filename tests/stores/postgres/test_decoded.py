"""Django's sessions are found by decoding them."""

import base64
import json
import zlib

import pytest

from delenda.model.errors import ConfigError
from delenda.model.target import Target
from delenda.stores.base import StoreBlocked

TABLE = "CREATE TABLE django_session (session_key varchar(40) PRIMARY KEY, session_data text);"
RULE = """
[tables.django_session]
user = { column = "session_data", key = "_auth_user_id", decode = "django" }
"""


def session(**data):
    """As django.core.signing writes it: compressed only where that is shorter."""
    plain = json.dumps(data, separators=(",", ":")).encode()
    packed = min(plain, zlib.compress(plain), key=len)
    text = base64.urlsafe_b64encode(packed).decode().rstrip("=")
    return f"{'.' * (packed != plain)}{text}:1xhXEf:signature"


async def test_a_user_s_sessions_go_however_they_are_encoded_and_no_others(host):
    app = await host(
        TABLE + "CREATE TABLE posts (user_id int)", RULE + '[tables.posts]\nuser = "user_id"'
    )
    rows = {
        "compressed": session(_auth_user_id="1", basket="tea " * 50),
        "plain": session(_auth_user_id="1"),
        "before 3.1": base64.b64encode(
            b"hash:" + json.dumps({"_auth_user_id": 1}).encode()
        ).decode(),
        "bystander": session(_auth_user_id="10", basket="tea " * 50, last_seen="1"),
        "anonymous": session(basket={"_auth_user_id": "1"}),
        "damaged": session(_auth_user_id="2", basket="tea " * 50)[:20],
    }
    assert (rows["compressed"][0], rows["plain"][0]) == (".", "e")
    await app.admin.executemany("INSERT INTO django_session VALUES ($1, $2)", rows.items())
    assert (await app.store.preview(Target.for_user("1"))).counts["django_session"] == 3
    assert await app.delete(Target.for_thread("1", "t")) == {}

    job = await app.drained("1")
    assert (await app.store.purge(job)).counts["django_session"] == 3

    left = await app.values("SELECT session_key FROM django_session")
    assert left == ["anonymous", "bystander", "damaged"]
    await app.admin.execute("INSERT INTO django_session VALUES ('late', $1)", rows["plain"])
    assert (await app.store.readback(job))["django_session"] == 1
    said = {(s.kind, s.count) for s in job.statements if s.subject == "django_session"}
    assert said == {("weaker", None), ("uncovered", 1)}


async def test_a_decoded_rule_that_could_do_more_than_delete_its_rows_is_refused(host):
    app = await host(
        TABLE + "CREATE TABLE carts (s text REFERENCES django_session ON DELETE CASCADE)"
    )
    for more in (
        'clear = ["session_data"]',
        '[tables.carts]\nvia = { table = "django_session", on = { s = "session_key" } }',
    ):
        with pytest.raises(ConfigError, match="decode"):
            await app.configure(RULE + more)
    with pytest.raises(StoreBlocked, match="carts"):
        await app.configure(RULE)
        await app.delete("1")
