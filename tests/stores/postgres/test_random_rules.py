"""Random tables, rules and people who mention each other, against a model in plain Python.

The model reads only the rows and its own account of the rules. It says what every table holds
after a deletion, or that the deletion must block and change nothing.
"""

import copy
import random
import re
from dataclasses import dataclass, field, replace

import pytest

from delenda.model.person import Identifier
from delenda.model.target import Target, with_identifiers
from delenda.stores.base import StoreBlocked

GHOST = 0
# Each address ends with the next, and 1 is in 10 and 11.
EMAILS = {
    1: "ann@x.test",
    10: "joann@x.test",
    11: "jo.ann@x.test",
    2: "n@x.test",
    3: "ann@x.test.uk",
}
TOKEN = "<token>"


@dataclass
class Rule:
    toml: str
    selects: object
    """(the database, a row, a person) -> bool"""
    change: object = None
    """(a row, a person) -> its new values. With none, the row is deleted."""


@dataclass
class Table:
    name: str
    own: Rule | None = None
    also: list = field(default_factory=list)
    keys: dict = field(default_factory=dict)
    """By column, the parent table and its ON DELETE."""
    parent: "Table | None" = None

    @property
    def rules(self):
        return [self.own, *self.also] if self.own else self.also


def by_id(*columns):
    names = ", ".join(f'"{column}"' for column in columns)
    return Rule(f"user = [{names}]", lambda db, row, who: any(row[c] == who for c in columns))


def by_parent(parent, column):
    def selects(db, row, who):
        above = db[parent.name].get(row[column])
        return above is not None and parent.own.selects(db, above, who)

    return Rule(f'via = {{ table = "{parent.name}", on = {{ {column} = "id" }} }}', selects)


def doing(rule, toml, change):
    return Rule(f"{rule.toml}, {toml}", rule.selects, change)


def redacted(row, who):
    words = ("[deleted]" if word.lower() == EMAILS[who] else word for word in row["body"].split())
    return {"body": " ".join(words)}


def invent_table(rng, name, users, earlier):
    table, owned = Table(name), [other for other in earlier if other.own]
    kind = rng.choice(["one", "two", "email", "list", "typed", "via", "via", "nobody"])
    strict = [None, "NO ACTION", "CASCADE"]
    if kind == "via" and owned:
        table.parent = rng.choice(owned)
        table.own = by_parent(table.parent, "up")
        table.keys["up"] = table.parent, rng.choice(strict)
    elif kind == "email":
        toml = 'user = { column = "email", as = "email" }'
        table.own = Rule(toml, lambda db, row, who: row["email"].lower() == EMAILS[who])
    elif kind == "list":
        toml = 'user = { column = "owners", each = true }'
        table.own = Rule(toml, lambda db, row, who: who in row["owners"])
    elif kind == "typed":
        toml = 'user = "a", where = { type = "User" }'
        table.own = Rule(toml, lambda db, row, who: (row["a"], row["type"]) == (who, "User"))
    elif kind != "nobody":
        columns = "ab" if kind == "two" else "a"
        table.own = by_id(*columns)
        table.keys |= {column: (users, rng.choice(strict)) for column in columns}
    if table.own and rng.random() < 0.3:
        toml = 'clear = ["phone"], set = { secret = "{unique}" }'
        table.own = doing(table.own, toml, lambda *_: {"phone": None, "secret": TOKEN})
        table.keys = {c: (p, rng.choice([None] * 5 + [how])) for c, (p, how) in table.keys.items()}
    mentions = {"editor": (users, by_id("editor"))}
    if quoted := rng.choice([None, *owned, table if table.own else None]):
        mentions["quote"] = quoted, by_parent(quoted, "quote")
    for column, (parent, rule) in mentions.items():
        table.keys[column] = parent, rng.choice([*strict, "SET NULL"])
        cleared = doing(rule, f'clear = ["{column}"]', lambda *_, c=column: {c: None})
        handed = doing(rule, f"set = {{ editor = {GHOST} }}", lambda *_: {"editor": GHOST})
        choices = [[cleared]] * 8 + [[rule], []] + [[handed]] * 3 * (column == "editor")
        table.also += rng.choice(choices)
    if rng.random() < 0.4:
        named = doing(by_id("editor"), 'set = { byline = "-" }', lambda *_: {"byline": "-"})
        table.also.append(named)
    if rng.random() < 0.4:
        table.also.append(
            Rule(
                'remove = ["fans"]',
                lambda *_: True,
                lambda row, who: {"fans": [fan for fan in row["fans"] if fan != who]},
            )
        )
    if rng.random() < 0.4 or not table.rules:
        table.also.append(Rule('redact = ["body"]', lambda *_: True, redacted))
    rng.shuffle(table.also)
    return table


def invent_row(rng, db, table, id):
    def someone():
        return rng.choice(list(EMAILS))

    def address():
        return rng.choice([str, str.upper])(EMAILS[someone()])

    def sometimes(value):
        return value if rng.random() < 0.3 else None

    rows = {c: list(db[parent.name]) for c, (parent, _) in table.keys.items()}
    return {
        "id": id,
        "a": someone(),
        "b": someone(),
        "up": rng.choice(rows.get("up", [None])),
        "quote": sometimes(rng.choice(rows.get("quote") or [None])),
        "editor": sometimes(someone()),
        "owners": [someone(), someone()],
        "fans": [someone() for _ in range(rng.randrange(3))],
        "email": address(),
        "type": rng.choice(["User", "Page"]),
        "body": f"from {sometimes(address())} to {sometimes(address())}",
        "byline": "by",
        "phone": sometimes("555"),
        "secret": f"s{id}",
    }


COLUMNS = """id int PRIMARY KEY, a int, b int, up int, quote int, editor int, owners int[],
fans bigint[], email text, type text, body text, byline text, phone text, secret text NOT NULL"""


async def invent(rng, host, server):
    users = Table("users", by_id("id"))
    if rng.random() < 0.3:
        users.own = doing(users.own, 'clear = ["phone"]', lambda *_: {"phone": None})
    db = {"users": {id: {"id": id, "phone": "555"} for id in (GHOST, *EMAILS)}}
    tables, sql = [users], ["CREATE TABLE users (id int PRIMARY KEY, phone text)"]
    for number in range(rng.randint(2, 4)):
        table = invent_table(rng, f"t{number}", users, tables[1:])
        db[table.name] = {}
        for id in range(1, 13):
            db[table.name][id] = invent_row(rng, db, table, id)
        keys = [
            f"FOREIGN KEY ({column}) REFERENCES {parent.name} ON DELETE {how}"
            for column, (parent, how) in table.keys.items()
            if how
        ]
        sql.append(f"CREATE TABLE {table.name} ({', '.join([COLUMNS, *keys])})")
        if rng.random() < 0.2:
            sql[-1] += " PARTITION BY HASH (id)"
            sql += [
                f"CREATE TABLE {table.name}_{n} PARTITION OF {table.name} "
                f"FOR VALUES WITH (MODULUS 2, REMAINDER {n})"
                for n in range(2)
            ]
        tables.append(table)
    app = await host(";\n".join(sql), server=server)
    lines = []
    for table in tables:
        records = [tuple(row.values()) for row in db[table.name].values()]
        await app.admin.copy_records_to_table(table.name, records=records)
        parts = [table.own.toml] if table.own else []
        also = ", ".join(f"{{ {rule.toml} }}" for rule in table.also)
        parts += [f"also = [{also}]"] if also else []
        lines.append(f"tables.{table.name} = {{ {', '.join(parts)} }}")
    rng.shuffle(lines)
    await app.configure("\n".join(lines))
    return app, tables, db


def by_rules(tables, db, people):
    """Return the database as the rules alone leave it."""
    after = copy.deepcopy(db)
    for table in tables:
        for id, row in db[table.name].items():
            hits = [(r, who) for r in table.rules for who in people if r.selects(db, row, who)]
            if any(rule.change is None for rule, _ in hits):
                del after[table.name][id]
                continue
            for rule, who in hits:
                after[table.name][id] |= rule.change(after[table.name][id], who)
    return after


def outcome(tables, db, people, held):
    """Return the database after the deletion, or None if it must block."""
    after = by_rules(tables, db, people)
    for table in tables:
        for row in after[table.name].values():
            for column, (parent, how) in table.keys.items():
                if row[column] in db[parent.name] and row[column] not in after[parent.name]:
                    if how == "SET NULL":
                        row[column] = None
                    elif how:
                        return None
                    elif column == "up" and row["secret"] != TOKEN:
                        return None  # No later deletion could find it.
    for table in tables:
        theirs = [rule for rule in table.rules if rule is table.own or rule.change is None]
        for id, row in db[table.name].items():
            on_hold = any(rule.selects(db, row, who) for rule in theirs for who in held)
            if on_hold and after[table.name].get(id) != row:
                return None
    return after


def target(who):
    return with_identifiers(Target.for_user(str(who)), [Identifier("email", EMAILS[who])])


async def contents(app, tables):
    db = {}
    for table in tables:
        db[table.name] = {
            row["id"]: dict(row) for row in await app.admin.fetch(f"TABLE {table.name}")
        }
        for row in db[table.name].values():
            if re.fullmatch("[0-9a-f]{20}", row.get("secret", "")):
                row["secret"] = TOKEN
    return db


def total(counts):
    return sum(counts.values())


@pytest.mark.parametrize("seed", range(16))
async def test_exactly_the_right_rows_go_or_change(host, seed, request):
    rng = random.Random(seed)
    app, tables, db = await invent(
        rng, host, request.getfixturevalue("postgres15") if seed % 2 else None
    )
    waiting = rng.sample(list(EMAILS), len(EMAILS))
    while waiting:
        people = [waiting.pop() for _ in range(min(len(waiting), rng.choice([1, 1, 2])))]
        held = waiting[:1] if rng.random() < 0.2 else []

        async def on_hold(held=held):
            return [target(who) for who in held]

        jobs = [replace(app.job(target(who)), held=on_hold) for who in people]
        alone = [outcome(tables, db, [who], held) for who in people]
        for job, expected in zip(jobs, alone, strict=True):
            preview = await app.store.preview_job(job)
            assert bool(preview.blocked) == (expected is None), preview.blocked
            if expected:
                assert total(preview.counts) == sum(len(db[t]) - len(expected[t]) for t in db)
        assert await app.store.fence_many(jobs) == [None] * len(jobs)
        drained = await app.store.drain_many(jobs)
        assert [isinstance(each, StoreBlocked) for each in drained] == [a is None for a in alone]
        await app.store.lift_many([job for job, a in zip(jobs, alone, strict=True) if a is None])
        jobs = [job for job, expected in zip(jobs, alone, strict=True) if expected]
        expected = outcome(tables, db, [int(job.target.user) for job in jobs], held)
        deleted = sum(total(purged.counts) for purged in await app.store.purge_many(jobs))
        assert deleted == sum(len(db[name]) - len(expected[name]) for name in db)
        assert await contents(app, tables) == expected
        assert not any(map(total, await app.store.readback_many(jobs)))
        db = expected
