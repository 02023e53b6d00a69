"""The scan finds a value wherever PostgreSQL can keep it, and holds nobody up."""

import asyncio
import base64
import json
import pickle
import random
import zlib
from collections import Counter

import pytest

from delenda.database.pool import Database
from delenda.stores.postgres.search import scan as scanning
from delenda.stores.postgres.search.scan import Scan
from delenda.stores.rules.tokens import Token

ANN = "ann.quill@example.test"
ID = "5f0c9a1e-7b2d-4c3e-9a41-0d5e6f7a8b9c"

TEXTS = [
    (ANN, "email", ["<Ann.Quill@Example.TEST>", f"to {ANN}.", rf"hi\n{ANN}", f"请联系{ANN}谢谢",
                    "?to=ann.quill%40example.test&x", rf"\u003c{ANN}\u003e", f"u'{ANN}'"],
     [f"jo{ANN}", f"jo.{ANN}", f"jo+{ANN}", f"{ANN}.uk", f"{ANN}s", f"é{ANN}",
      "annxquill@example.test"]),
    ("josé+a@example.test", "email",
     ["JOSÉ+A@EXAMPLE.TEST", r"jos\u00e9+a@example.test", "jos%C3%A9%2Ba%40example.test"],
     ["jose+a@example.test", "joséa@example.test"]),
    (ID, "id", [f"user_{ID}", ID.upper(), ID.replace("-", ""), f"/{ID}.png"], [ID[:-1] + "d"]),
    ("+1 (555) 010-1234", "phone", ["+15550101234", "call 1-555-010-1234."],
     ["+155501012345", "0.15550101234", "215550101234"]),
    ("quill_99", "username", ["@Quill_99:", "/u/quill_99", "hi @quill_99@social.test"],
     ["quill_990", "quill_99_b", "quill_99@other.test", "a.quill_99"]),
    ("a%b\\c.*[d]", "username", ["x a%b\\c.*[d] y", json.dumps("a%b\\c.*[d]")], ["axb\\cd"]),
]  # fmt: skip


@pytest.fixture
async def scan():
    databases = []

    def build(app, *tokens, url=None):
        databases.append(Database(url or app.url, label="the host"))
        return Scan(databases[-1], [Token.of(t) if isinstance(t, str) else t for t in tokens])

    yield build
    for database in databases:
        await database.close()


async def places(scan):
    return Counter([f"{hit.table}.{hit.column}" async for hit in scan.hits()])


async def test_python_postgres_and_the_scan_agree_on_what_a_whole_token_is(host, scan):
    app = await host("CREATE TABLE notes (body text)")
    texts = [text for *_, some, others in TEXTS for text in some + others]
    await app.admin.execute("INSERT INTO notes SELECT unnest($1::text[])", texts)
    tokens = [Token.of(value, name) for value, name, *_ in TEXTS]
    together = [hit async for hit in scan(app, *tokens).hits()]
    for token, (*_, matching, _) in zip(tokens, TEXTS, strict=True):
        expected = sorted(matching)
        assert token.distinctive
        assert sorted(filter(token.found_in, texts)) == expected
        assert await app.values("SELECT body FROM notes WHERE body ~ $1", token.pattern) == expected
        assert sorted([hit.text async for hit in scan(app, token).hits()]) == expected
        assert sorted(hit.text for hit in together if hit.token == token) == expected


@pytest.mark.parametrize("value", ["Ann Quillfeather", "ann", "developer", "1700000000", "u10"])
def test_names_and_small_numbers_are_not_distinctive(value):
    assert not Token.of(value).distinctive


async def test_every_kind_of_column_and_table_is_read(host, scan):
    app = await host("""
        CREATE EXTENSION hstore; CREATE EXTENSION citext; CREATE SCHEMA "Odd""Schema";
        CREATE TYPE contact AS (n int, address text); CREATE DOMAIN addresses AS varchar(99)[];
        CREATE TABLE "Odd""Schema".all_types (
            n int, t text, ch char(40), ci citext, j json, jb jsonb, a text[], d addresses,
            h hstore, x xml, ts tsvector, c contact, b bytea, ba bytea[], u uuid, ua uuid[],
            session_data text, long text
        );
        CREATE TABLE events (n int, body text) PARTITION BY LIST (n);
        CREATE TABLE events_1 PARTITION OF events DEFAULT;
        CREATE TABLE base (body text); CREATE TABLE heir (more text) INHERITS (base);
        CREATE MATERIALIZED VIEW latest AS SELECT body FROM events;
        CREATE MATERIALIZED VIEW never AS SELECT body FROM events WITH NO DATA;
    """)
    for email, id in [(ANN, ID), (f"jo{ANN}", ID[:-1] + "d")]:
        packed = zlib.compress(json.dumps({"email": email}).encode())
        await app.admin.execute(
            """
            INSERT INTO "Odd""Schema".all_types SELECT 1, e, e, e, to_json(E'\\n' || e),
                jsonb_build_object(e, 1), ARRAY['a b', e], ARRAY[e], hstore('k', e),
                xmlelement(name a, e), to_tsvector(e), ROW(1, e)::contact, $2, ARRAY[$2::bytea],
                $3, ARRAY[$3::uuid], $4, repeat('words ', 500000) || e
            FROM (SELECT $1::text) AS given (e)
            """,
            email,
            pickle.dumps([email], protocol=2),
            id,
            f".{base64.urlsafe_b64encode(packed).decode().rstrip('=')}:1xhXEf:signature",
        )
        await app.admin.execute("INSERT INTO events VALUES (1, $1)", email)
        await app.admin.execute("INSERT INTO heir VALUES (NULL, $1)", email)
        across_pieces = b"\xff" * (2**20 - 9) + email.encode()
        await app.admin.execute("SELECT lo_from_bytea(0, $1)", across_pieces)
    await app.admin.execute("REFRESH MATERIALIZED VIEW latest")

    found = await places(scan(app, ANN, ID))

    await app.admin.execute("SELECT lo_unlink(oid) FROM pg_largeobject_metadata")
    columns = "t ch ci j jb a d h x ts c b ba u ua session_data long"
    expected = [f'Odd"Schema.all_types.{column}' for column in columns.split()]
    expected += ["events.body", "heir.more", "latest.body", "pg_largeobject.data"]
    assert found == Counter(expected)


async def test_many_people_are_each_found_in_exactly_their_rows(host, scan, monkeypatch):
    monkeypatch.setattr(scanning, "SLICE_BYTES", 300_000)
    chance = random.Random(7)
    people = [f"p{n}@example.test" for n in range(600)]
    rows = [chance.sample(people, chance.choice([0, 0, 1, 3])) for _ in range(6000)]
    app = await host("CREATE TABLE notes (empty text, body text)")
    await app.admin.execute(
        "INSERT INTO notes (body) SELECT unnest($1::text[])",
        [" ".join([*row, "x" * chance.randrange(300)]).strip() for row in rows],
    )
    found = Counter([hit.token.value async for hit in scan(app, *people[:300]).hits()])
    assert found == Counter(p for row in rows for p in row if p in people[:300])


@pytest.mark.parametrize(
    "meanwhile",
    [
        f"DELETE FROM b WHERE body = '{ANN}'; INSERT INTO a VALUES ('{ANN}')",
        "VACUUM FULL b",
        "ALTER TABLE b ALTER body TYPE varchar(500) USING body || ''",
        "ALTER TABLE b RENAME body TO text",
        "CREATE TABLE c AS TABLE b; DROP TABLE b",
    ],
)
async def test_a_migration_need_not_wait_and_hides_nothing(host, scan, monkeypatch, meanwhile):
    monkeypatch.setattr(scanning, "SLICE_BYTES", 8192)
    app = await host(f"""
        CREATE TABLE a (body text); INSERT INTO a VALUES ('x');
        CREATE TABLE b (body text); INSERT INTO b VALUES ('first@example.test');
        INSERT INTO b SELECT repeat('x', 200) FROM generate_series(1, 200);
        INSERT INTO b VALUES ('{ANN}');
    """)
    found = []
    async for hit in scan(app, ANN, "first@example.test").hits():
        if not found:
            await asyncio.wait_for(app.admin.execute(meanwhile), 30)
        found.append(hit.token.value)
    assert ANN in found


async def test_what_the_role_cannot_read_is_listed(host, scan):
    role = f"reader_{random.getrandbits(60)}"
    app = await host(f"""
        CREATE ROLE {role} LOGIN PASSWORD 'p';
        CREATE TABLE secret (body text); CREATE TABLE numbers (n int);
        CREATE TABLE policed (body text); ALTER TABLE policed ENABLE ROW LEVEL SECURITY;
        CREATE TABLE events (n int, body text) PARTITION BY LIST (n);
        CREATE TABLE events_1 PARTITION OF events FOR VALUES IN (1);
        CREATE TABLE events_2 PARTITION OF events FOR VALUES IN (2);
        INSERT INTO events VALUES (1, '{ANN}'), (2, '{ANN}');
        GRANT SELECT ON policed, events TO {role}; SELECT lo_from_bytea(0, 'x');
    """)
    search = scan(app, ANN, url=f"postgresql://{role}:p@{app.url.rpartition('@')[2]}")

    found = await places(search)

    await app.admin.execute("SELECT lo_unlink(oid) FROM pg_largeobject_metadata")
    assert found == {"events.body": 2}
    assert sorted(map(str, search.skipped)) == ["pg_largeobject", "policed", "secret"]
