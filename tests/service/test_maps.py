"""`map` shows every table once, with its fate, and treats names as text."""

import asyncio
import html
import re

from typer.testing import CliRunner

from delenda.model.data_map import MapRule, MapTable, StoreMap
from delenda.service.cli import app
from delenda.service.maps.mermaid import mermaid
from delenda.service.maps.page import page


async def test_each_table_is_drawn_under_its_parent_with_its_fate(database_url, connect, tmp_path):
    await (await connect(database_url)).execute("""
        CREATE TABLE users (id int PRIMARY KEY, email text);
        CREATE TABLE chats (id int PRIMARY KEY, user_id int, closed_by int, edited_by int);
        CREATE TABLE lines (chat int NOT NULL REFERENCES chats ON DELETE CASCADE);
        CREATE TABLE ratings (chat int REFERENCES chats);
        CREATE TABLE orders (user_id int, note text); CREATE TABLE countries (name text);
    """)
    (tmp_path / "draft.toml").write_text(f"""
        person = {{ store = "app", table = "users" }}
        [stores.app]
        kind = "postgres"
        url = "{database_url}"
        tables.users.user = "id"
        tables.chats.user = "user_id"
        tables.chats.also = [{{ user = "edited_by", clear = ["edited_by"] }}]
        tables.orders = {{ user = "user_id", clear = ["note"] }}
        [stores.helpdesk]
        kind = "manual"
        instructions = "Close the tickets."
    """)

    arguments = ["map", "--config", str(tmp_path / "draft.toml")]
    result = await asyncio.to_thread(CliRunner().invoke, app, arguments)

    boxes = re.findall(r'(n\d+) -\.?->\S* (n\d+)\["<b>(.*?)</b>: (.*?)"\]:::(\w+)', result.output)
    names = {node: name for _, node, name, *_ in boxes}
    assert {name: (names.get(above), text, fate) for above, _, name, text, fate in boxes} == {
        "users": (None, "deleted", "deleted"),
        "chats": (None, "deleted<br/>edited_by: anonymised<br/>closed_by: undecided", "undecided"),
        "lines": ("chats", "deleted", "deleted"),
        "ratings": ("chats", "undecided", "undecided"),
        "orders": (None, "anonymised", "anonymised"),
        "helpdesk": (None, "deleted", "deleted"),
    }


def test_no_table_is_lost_to_a_cycle_or_a_shared_box_and_names_stay_text():
    hostile = '"]-->x["<script>`%%'

    def table(name, parent=None):
        return MapTable(name=name, rules=[MapRule(fate="deleted", parent=parent, by=hostile)])

    tables = [table("loop1", "loop2"), table("loop2", "loop1"), table("below", "loop1")]
    tables += [table(f"leaf{n:03}", "below") for n in range(150)]
    stores = [StoreMap(name="app", tables=[*tables, table("orphan", "gone"), table(hostile)])]

    chart, document = mermaid(stores), page(stores)

    assert chart.count("-->") == 4  # loop1, below, its leaves, and the other roots
    assert "<script" not in chart + document
    assert hostile in html.unescape(document)
    for each in [*tables, table("orphan")]:
        assert chart.count(each.name) == document.count(f"<strong>{each.name}<") == 1
