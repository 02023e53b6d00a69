"""Random chains whose tables each add a field, keep or clear, against a model of their owners."""

import random
from dataclasses import dataclass, field

import pytest

from delenda.model.target import MemoryScope, Target

IDS = {"tenant": ["a", "b"], "user": ["u", "v"], "thread": ["h", "i"], "source": ["s", "t"]}
ACTIONS = ["", "", "", 'keep = "by law"', 'clear = ["body"]']


@dataclass(eq=False)
class Row:
    id: int
    parent: "Row | None"
    owner: dict
    purged: bool = False


@dataclass
class Table:
    name: str
    fields: list
    action: str
    rows: list = field(default_factory=list)

    def insert(self, row, id):
        values = [id, row.parent and row.parent.id, *map(row.owner.get, IDS), "text"]
        listed = ", ".join("NULL" if value is None else repr(value) for value in values)
        return f"INSERT INTO {self.name} VALUES ({listed})"


def invent(rng):
    tables, sql, toml = [], [], []
    for number in range(rng.randint(3, 5)):
        parent = rng.choice(tables[-2:]) if tables else None
        above, own = (parent.fields, []) if parent else ([], ["tenant"])
        for name in ("user", "thread", "source"):
            possible = name not in above and (name != "thread" or "user" in above + own)
            own += [name] if possible and rng.random() < 0.45 else []
        table = Table(f"t{number}", above + own, rng.choice(ACTIONS))
        lines = [f"[tables.{table.name}]", table.action, *(f'{name} = "{name}_id"' for name in own)]
        lines += [f'via = {{ table = "{parent.name}", on = {{ up = "id" }} }}'] if parent else []
        columns = ", ".join(f"{name}_id text" for name in IDS)
        sql.append(f"CREATE TABLE {table.name} (id int, up int, {columns}, body text)")
        for id in range(16):
            up = parent and rng.choice(parent.rows)
            owner = {name: rng.choice(IDS[name] + [None] * (name != "tenant")) for name in own}
            table.rows.append(Row(id, up, {**(up.owner if up else {}), **owner}))
            sql.append(table.insert(table.rows[-1], id))
        tables.append(table)
        toml.append("\n".join(lines))
    rng.shuffle(toml)
    return tables, ";".join(sql), "\n".join(toml)


def choose(rng):
    tenant, user, thread, source = map(rng.choice, IDS.values())
    scope = MemoryScope(*(tenant, user, thread)[: rng.randint(1, 3)])
    wide = [Target.for_user(user, tenant), Target.for_thread(user, thread, tenant)]
    return rng.choice([*wide, Target.for_scope(scope), Target.for_source(scope, source)])


def meant(target, row):
    depth = {"tenant": 1, "user": 2, "source": 4}.get(target.kind, 3)
    return all(row.owner.get(name) == getattr(target, name) for name in list(IDS)[:depth])


async def take_steps(store, jobs):
    """The jobs that were not blocked in the drain."""
    assert await store.fence_many(jobs) == [None] * len(jobs)
    drained = await store.drain_many(jobs)
    assert {trouble.reason for trouble in drained if trouble} <= {"FOREIGN_KEY"}
    jobs = [job for job, trouble in zip(jobs, drained, strict=True) if not trouble]
    assert not any(isinstance(result, Exception) for result in await store.purge_many(jobs))
    assert not any(any(counts.values()) for counts in await store.readback_many(jobs))
    return jobs


@pytest.mark.parametrize("seed", range(8))
async def test_exactly_the_targets_rows_go_and_are_refused(host, seed):
    rng = random.Random(seed)
    tables, sql, toml = invent(rng)
    app = await host(sql, toml)
    rows = [(table, row) for table in tables if "keep" not in table.action for row in table.rows]
    for targets in [*([choose(rng), choose(rng)] for _ in range(3)), [Target.for_tenant("a")]]:
        jobs = [app.job(target) for target in targets if app.store.applies(target)]
        done = await take_steps(app.store, jobs)
        await app.store.lift_many([job for job in jobs if job not in done])
        for table, row in rows:
            if not row.purged:
                row.purged = any(meant(job.target, row) for job in done)
                await app.admin.execute("BEGIN")
                assert await app.refuses(table.insert(row, 99)) == row.purged
                await app.admin.execute("ROLLBACK")
        for table in tables:
            left = await app.admin.fetch(f"SELECT id FROM {table.name} WHERE body > '' ORDER BY 1")
            assert [id for (id,) in left] == [row.id for row in table.rows if not row.purged]
        await app.store.lift_many(done)
