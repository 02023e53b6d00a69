import pytest

from delenda.model.errors import ConfigError

TABLES = """
CREATE TABLE types (id int PRIMARY KEY, model text);
CREATE TABLE posts (id int PRIMARY KEY, user_id int);
CREATE TABLE flags (id int PRIMARY KEY, type_id int REFERENCES types, object_id int);
CREATE TABLE remarks (flag_id int, body text);
INSERT INTO types VALUES (1, 'post'), (2, 'user'), (3, 'page');
INSERT INTO posts VALUES (2, 1), (1, 2);
INSERT INTO flags VALUES (1, 2, 1), (2, 1, 2), (3, 1, 1), (4, 2, 2), (5, 3, 1);
INSERT INTO remarks SELECT id FROM flags
"""
RULES = """
tables.posts.user = "user_id"
tables.remarks.via = { table = "flags", on = { flag_id = "id" } }
[tables.flags]
user = "object_id"
where.type_id = { table = "types", column = "id", where = { model = "user" } }
[[tables.flags.also]]
via = { table = "posts", on = { object_id = "id" } }
where.type_id = { table = "types", column = "id", where = { model = "post" } }
owns = true
"""


async def test_a_type_is_named_by_its_row_and_via_follows_each_owned_type(host):
    app = await host(TABLES, RULES)
    await app.delete("1")
    assert await app.values("SELECT id FROM flags") == [3, 4, 5]
    assert await app.values("SELECT flag_id FROM remarks") == [3, 4, 5]
    assert await app.refuses("INSERT INTO flags VALUES (6, 2, 1)")
    assert not await app.refuses("INSERT INTO flags VALUES (6, 3, 1)")


async def test_a_type_that_is_not_there_blocks(host):
    app = await host(TABLES, RULES)
    await app.admin.execute("UPDATE types SET model = 'member' WHERE model = 'user'")
    assert "types has no row user" in (await app.blocked("1")).hint
    assert len(await app.values("TABLE flags")) == 5


async def test_an_owning_rule_cannot_lead_in_a_circle(host):
    with pytest.raises(ConfigError, match="circle"):
        await host(TABLES, RULES.replace('table = "posts"', 'table = "remarks"'))
