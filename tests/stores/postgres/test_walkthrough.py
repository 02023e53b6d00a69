import re
from pathlib import Path

import asyncpg

PAGE = (Path(__file__).parents[3] / "docs" / "mapping-to-delete.md").read_text()


def squeezed(sql):
    return "".join(sql.split())


async def test_the_walkthrough_shows_the_statements_that_a_purge_runs(host, monkeypatch):
    tables, *shown = re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL)
    (mappings,) = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)
    app = await host(tables, mappings.replace("stores.app.", ""))
    await app.admin.execute("""
        INSERT INTO conversations VALUES (gen_random_uuid(), 'u1'), (gen_random_uuid(), 'u2');
        INSERT INTO messages SELECT id, user_id FROM conversations
    """)
    run, fetch = [], asyncpg.Connection.fetch

    async def recorded(connection, sql, *arguments):
        run.append(sql)
        return await fetch(connection, sql, *arguments)

    monkeypatch.setattr(asyncpg.Connection, "fetch", recorded)
    assert await app.delete("u1") == {"conversations": 1, "messages": 1}
    assert await app.values("SELECT body FROM messages") == ["u2"]
    assert [squeezed(s) for s in run if 'DELETE FROM "public"' in s] == list(map(squeezed, shown))
