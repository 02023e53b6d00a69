"""Random tables, keys and look-alike IDs, against a model that knows each row's owner."""

import json
import random
from dataclasses import dataclass, field

import pytest

from delenda.model.target import MemoryScope, Target
from delenda.stores.base import StoreBlocked

TENANTS = ["a", "A"]
USERS = ["u1", "u10", "u_1", "U1", "u1.x", "*", "%", "7", "007", "o'neil"]
THREADS = [None, "", "h", "h%"]
ACTIONS = [None, "NO ACTION", "RESTRICT", "CASCADE", "SET NULL"]
KEYS = {"int": lambda n: n, "text": lambda n: f"'k\\{n}'", "date": lambda n: f"date 'epoch' + {n}"}


@dataclass(eq=False)
class Row:
    id: int
    owner: tuple
    parent: "Row | None" = None
    mentions: "Row | None" = None


@dataclass
class Table:
    name: str
    key: str
    threads: bool
    rows: list = field(default_factory=list)


def quote(value):
    return "NULL" if value is None else "'" + value.replace("'", "''") + "'"


def invent(rng):
    """Each table names its owner or has a parent, and may also mention another table's rows."""
    tables, sql, toml = [], [], []
    for number in range(rng.randint(3, 6)):
        parent = rng.choice(tables) if tables and rng.random() < 0.6 else None
        mentioned = rng.choice(tables) if tables and rng.random() < 0.4 else None
        threads = parent.threads if parent else rng.random() < 0.6
        table = Table(f"t{number}", rng.choice(list(KEYS)), threads)
        columns = [f"id int, part {table.key}, PRIMARY KEY (id, part)"]
        lines = [f"[tables.{table.name}]"]
        in_json = rng.choice([None, "json", "jsonb"])
        if parent:
            columns.append(f"up int, up_part {parent.key}")
            if action := rng.choice(ACTIONS):
                columns.append(
                    f"FOREIGN KEY (up, up_part) REFERENCES {parent.name} ON DELETE {action}"
                )
            lines.append(
                f'via = {{ table = "{parent.name}", on = {{ up = "id", up_part = "part" }} }}'
            )
        else:
            columns.append(
                f"meta {in_json}" if in_json else 'tenant text, "user" varchar, thread text'
            )
            for name in ("tenant", "user", "thread")[: 2 + threads]:
                place = f'{{ column = "meta", key = "{name}" }}' if in_json else f'"{name}"'
                lines.append(f"{name} = {place}")
        if mentioned:
            columns.append(
                f"seen int, seen_part {mentioned.key}, "
                f"FOREIGN KEY (seen, seen_part) REFERENCES {mentioned.name} ON DELETE CASCADE"
            )
        partitioned = rng.random() < 0.3
        sql.append(f"CREATE TABLE {table.name} ({', '.join(columns)})")
        if partitioned:
            sql[-1] += " PARTITION BY HASH (id)"
            sql += [
                f"CREATE TABLE {table.name}_{n} PARTITION OF {table.name} "
                f"FOR VALUES WITH (MODULUS 2, REMAINDER {n})"
                for n in range(2)
            ]
        for id in range(40):
            values = [id, KEYS[table.key](id)]
            if parent:
                above = rng.choice(parent.rows)
                row = Row(id, above.owner, above)
                values += [above.id, KEYS[parent.key](above.id)]
            else:
                thread = rng.choice(THREADS) if threads else None
                row = Row(id, (rng.choice(TENANTS), rng.choice(USERS), thread or None))
                owner = {"tenant": row.owner[0], "user": row.owner[1], "thread": thread}
                values += map(quote, [json.dumps(owner)] if in_json else owner.values())
            if mentioned:
                row.mentions = rng.choice(mentioned.rows) if rng.random() < 0.15 else None
                seen = row.mentions and row.mentions.id
                values += ["NULL"] * 2 if seen is None else [seen, KEYS[mentioned.key](seen)]
            table.rows.append(row)
            sql.append(f"INSERT INTO {table.name} VALUES ({', '.join(map(str, values))})")
        tables.append(table)
        toml.append("\n".join(lines))
    rng.shuffle(toml)
    return tables, ";\n".join(sql), "\n".join(toml)


def meant(target, table, row):
    if target.kind == "thread" and not table.threads:
        return False
    depth = {"tenant": 1, "user": 2}.get(target.kind, 2 + table.threads)
    return row.owner[:depth] == (target.tenant, target.user, target.thread)[:depth]


def choose(rng):
    tenant, user = rng.choice(TENANTS), rng.choice(USERS)
    return rng.choice(
        [
            Target.for_user(user, tenant),
            Target.for_user(user, tenant),
            Target.for_thread(user, "h", tenant),
            Target.for_scope(MemoryScope(tenant, user)),
        ]
    )


@pytest.mark.parametrize("seed", range(12))
async def test_exactly_the_targets_rows_go(host, seed, request):
    rng = random.Random(seed)
    tables, sql, toml = invent(rng)
    app = await host(sql, toml, server=request.getfixturevalue("postgres15") if seed % 2 else None)
    for target in [*(choose(rng) for _ in range(5)), Target.for_tenant("a")]:
        if not app.store.applies(target):
            continue
        doomed = {row for table in tables for row in table.rows if meant(target, table, row)}
        taken = set(doomed)
        for table in tables:
            for row in table.rows:
                if row not in doomed and (row.mentions in taken or row.parent in taken):
                    taken.add(row)
        if taken != doomed and target.kind in ("thread", "scope"):
            continue  # Whether the same user's other rows may go is not this model's question.
        harmed = taken != doomed
        preview = await app.store.preview(target)
        if harmed:
            with pytest.raises(StoreBlocked, match="would delete rows"):
                await app.delete(target)
        else:
            counts = {t.name: sum(row in doomed for row in t.rows) for t in tables}
            assert await app.delete(target) == {name: n for name, n in counts.items() if n}
            assert sum(preview.counts.values()) == len(doomed)
            for table in tables:
                table.rows = [row for row in table.rows if row not in doomed]
        assert bool(preview.blocked) == harmed
        for table in tables:
            left = await app.admin.fetch(f"SELECT id FROM {table.name} ORDER BY id")
            assert [id for (id,) in left] == [row.id for row in table.rows]
