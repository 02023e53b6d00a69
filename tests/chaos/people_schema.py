"""The tables of the scenario `people`, their rules, and what each rule must come to.

`PLACES` is the oracle, written apart from the rules. A statement writes one item of one person's,
and `look` says whether that item still shows. What else the statement wrote is in `brings`.
"""

from typing import NamedTuple

HAND_OVER = "Hand the club to another member first."

SCHEMA = """
CREATE TABLE addresses (id text PRIMARY KEY);
CREATE TABLE homes (id bigint PRIMARY KEY, item text UNIQUE);
CREATE TABLE users (
    item text UNIQUE, id bigint PRIMARY KEY, email text,
    address_id text REFERENCES addresses, home_id bigint REFERENCES homes ON DELETE SET NULL
);
CREATE UNIQUE INDEX ON users (lower(email));
CREATE INDEX ON users (home_id);
CREATE TABLE posts (item text PRIMARY KEY, author_id bigint);
CREATE TABLE follows (
    item text PRIMARY KEY, follower_id bigint REFERENCES users, followee_id bigint
);
CREATE TABLE invitations (item text PRIMARY KEY, sent_to text);
CREATE TABLE alerts (item text PRIMARY KEY, recipient_ids bigint[]);
CREATE TABLE teams (item text PRIMARY KEY, manager_ids bigint[], watchers jsonb, notes text[]);
CREATE TABLE versions (item text PRIMARY KEY, item_type text, item_id bigint);
CREATE TABLE comments (
    item text PRIMARY KEY, author_id bigint, edited_by bigint REFERENCES users,
    parent text REFERENCES comments, notes text[]
);
CREATE TABLE orders (
    item text PRIMARY KEY, user_id bigint, name text NOT NULL, email text NOT NULL, phone text,
    notes text[]
);
CREATE TABLE events (item text PRIMARY KEY, actor_id bigint, payload jsonb);
CREATE TABLE logs (item text PRIMARY KEY, line text);
CREATE TABLE files (item text PRIMARY KEY, user_id bigint, s3_key text);
CREATE TABLE scans (item text PRIMARY KEY, user_id bigint, content oid);
CREATE TABLE clubs (item text PRIMARY KEY, owner_id bigint);
CREATE MATERIALIZED VIEW directory AS SELECT item, id, email FROM users;
CREATE UNIQUE INDEX ON directory (id);
"""

CONFIG = """
[person]
store = "app"
table = "users"
identifiers.email = "email"

[stores.cache]
kind = "redis"
url = "{redis}"
keys = ["digest:{{email}}"]

[stores.bucket]
kind = "s3"
bucket = "files"
prefixes = []
endpoint_url = "{third.settings[endpoint_url]}"
region = "{third.settings[region]}"
access_key_id = "{third.settings[access_key_id]}"
secret_access_key = "{third.settings[secret_access_key]}"

[stores.app]
kind = "postgres"
url = "{app}"

[stores.app.tables]
users.user = "id"
addresses.via = {{ table = "users", on = {{ id = "address_id" }} }}
homes = {{ via = {{ table = "users", on = {{ id = "home_id" }} }}, shared = "keep" }}
posts.user = "author_id"
follows.user = ["follower_id", "followee_id"]
invitations.user = {{ column = "sent_to", as = "email" }}
alerts.user = {{ column = "recipient_ids", each = true }}
teams.also = [
    {{ remove = ["manager_ids"] }},
    {{ user = {{ column = "watchers", key = "id", each = true }}, remove = ["watchers"] }},
]
versions = {{ user = "item_id", where = {{ item_type = "User" }} }}
comments.user = "author_id"
comments.also = [
    {{ user = "edited_by", clear = ["edited_by"] }},
    {{ via = {{ table = "comments", on = {{ parent = "item" }} }}, clear = ["parent"] }},
]
orders.user = "user_id"
orders.clear = ["phone"]
orders.set = {{ name = "Deleted", email = "{{unique}}@deleted.invalid" }}
events.also = [{{ user = "actor_id", redact = ["payload"], clear = ["actor_id"] }}]
logs.redact = ["line"]
files = {{ user = "user_id", objects = {{ column = "s3_key", store = "bucket" }} }}
scans = {{ user = "user_id", objects = {{ column = "content" }} }}
clubs = {{ user = "owner_id", block = "HAND_OVER" }}
directory = {{ user = "id", refresh = true }}
""".replace("HAND_OVER", HAND_OVER)

_RENAME = "ALTER TABLE posts RENAME {} TO {}"
EDITS = [
    ('kind = "postgres"\n', 'kind = "postgres"\nallow_updates = true\n', None),
    ('posts.user = "author_id"', 'posts.user = "user_id"', _RENAME.format("author_id", "user_id")),
    ("allow_updates = true\n", "", None),
    ('posts.user = "user_id"', 'posts.user = "author_id"', _RENAME.format("user_id", "author_id")),
]

ARGUMENTS = """WITH w (id, person, email, other, bystander_email, target, parent) AS (
    VALUES ($1::text, $2::bigint, $3::text, $4::bigint, $5::text, $6::bigint, $7::text)
) """
"""Comes before each statement. `other` is a second person, who may be a target as well."""


class Place(NamedTuple):
    look: str
    statements: tuple[str, ...] = ()
    """Those of one transaction. With none, the item only comes with another."""
    brings: tuple[tuple[str, str], ...] = ()
    """Each further item's place, and whose it is: `own`, `other` or `bystander`."""
    shows: str = "user"
    """Which of the owner's fields, or `parent`, the look has as `w.value`."""
    parent: str | None = None
    """The place of the owner's row, or for `bystanders` the target's, that it needs."""
    writers: str = "accounts"
    """Who writes here during the run: `accounts`, `everyone`, `bystanders` or `nobody`."""
    flags: tuple[str, ...] = ()
    """Those of a `Write`."""


def _row(table, condition="true"):
    return f"EXISTS (SELECT FROM {table} AS r WHERE r.item = w.id AND {condition})"


def _insert(table, values):
    return f"INSERT INTO {table} SELECT id, {values} FROM w"


def _update(table, change, row="id"):
    return f"UPDATE {table} AS r SET {change} FROM w WHERE r.item = w.{row}"


def _note(table, parent):
    """Someone else's change to a row that stays: the fence must let it through."""
    look = f"EXISTS (SELECT FROM {table} AS r WHERE r.item = w.value AND w.id = ANY (r.notes))"
    change = _update(table, "notes = r.notes || w.id", "parent")
    return Place(look, (change,), shows="parent", parent=parent, writers="bystanders")


_TEAM = _insert(
    "teams", "ARRAY[{0}], (SELECT jsonb_agg(jsonb_build_object('id', p)) FROM unnest(ARRAY[{1}]) p)"
)
_MANAGER = _row("teams", "w.value::bigint = ANY (r.manager_ids)")
_WATCHER = _row("teams", "r.watchers @> format('[{\"id\": %s}]', w.value)::jsonb")
_EDITOR = _row("comments", "r.edited_by = w.value::bigint")

PLACES = {
    # A home is left over once nobody lives there. `lodgers` says when it has to stay.
    "homes": Place(
        _row("homes", "NOT EXISTS (SELECT FROM users WHERE home_id = r.id)"),
        writers="nobody",
        flags=("may_go",),
    ),
    "addresses": Place("EXISTS (SELECT FROM addresses AS r WHERE r.id = w.id)", writers="nobody"),
    "users": Place(_row("users"), (_insert("users", "person, email"),), writers="nobody"),
    "directory": Place(_row("directory"), writers="nobody"),
    "lodgers": Place(
        _row("users", "r.home_id IS NOT NULL"),
        (_insert("users", "-abs(hashtextextended(id, 0)), NULL, NULL, target"),),
        writers="bystanders",
    ),
    "posts": Place(_row("posts"), (_insert("posts", "person"),)),
    "following": Place(_row("follows"), (_insert("follows", "person, other"),)),
    "followed": Place(_row("follows"), (_insert("follows", "other, person"),)),
    "invitations": Place(
        _row("invitations"),
        (_insert("invitations", "upper(email)"),),
        writers="everyone",
        flags=("by_identifier",),
    ),
    "alerts": Place(_row("alerts"), (_insert("alerts", "ARRAY[other, person]"),)),
    "managers": Place(
        _MANAGER, (_TEAM.format("person, other", "other"),), (("managers", "other"),)
    ),
    "new managers": Place(
        _MANAGER,
        (
            _TEAM.format("other", "other"),
            _update("teams", "manager_ids = r.manager_ids || w.person"),
        ),
        (("managers", "other"), ("watchers", "other")),
    ),
    "watchers": Place(
        _WATCHER, (_TEAM.format("other", "other, person"),), (("watchers", "other"),)
    ),
    "team notes": _note("teams", "managers"),
    "versions": Place(_row("versions"), (_insert("versions", "'User', person"),)),
    "versions of a team": Place(
        _row("versions"), (_insert("versions", "'Team', target"),), writers="bystanders"
    ),
    "comments": Place(_row("comments"), (_insert("comments", "person"),)),
    "edits": Place(
        _EDITOR,
        (_insert("comments", "other"), _update("comments", "edited_by = w.person")),
        (("comments", "other"),),
    ),
    "replies": Place(
        _row("comments", "r.parent IS NOT NULL"),
        (_insert("comments", "other, NULL, parent"),),
        (("comments", "other"),),
        parent="comments",
    ),
    "comment notes": _note("comments", "edits"),
    "orders": Place(
        _row("orders", "r.email NOT LIKE '%@deleted.invalid'"),
        (_insert("orders", "person, 'Ann', email, '555'"),),
        (("order names", "own"), ("order phones", "own"), ("order rows", "bystander")),
    ),
    "order names": Place(_row("orders", "r.name <> 'Deleted'")),
    "order phones": Place(_row("orders", "r.phone IS NOT NULL")),
    "order rows": Place(_row("orders")),
    "order notes": _note("orders", "orders"),
    "names put back": Place(
        "EXISTS (SELECT FROM orders AS r WHERE r.item = w.value AND r.name = w.id)",
        (_update("orders", "name = w.id", "parent"),),
        shows="parent",
        parent="orders",
        flags=("may_go", "rewrite"),
    ),
    "events": Place(
        _row("events", "strpos(r.payload::text, '\"' || w.value) > 0"),
        (_insert("events", "person, jsonb_build_object('from', email, 'to', bystander_email)"),),
        (("events", "bystander"), ("event actors", "own")),
        shows="email",
    ),
    "event actors": Place(_row("events", "r.actor_id IS NOT NULL")),
    # No fence is promised where a rule has no selector, so targets' lines are all there at first.
    "logs": Place(
        _row("logs", "strpos(r.line, '<' || w.value) > 0"),
        (_insert("logs", "format('from <%s> to <%s>', email, bystander_email)"),),
        (("logs", "bystander"),),
        shows="email",
        writers="bystanders",
    ),
    "files": Place(_row("files"), (_insert("files", "person, id"),), (("objects", "own"),)),
    "scans": Place(
        _row("scans"),
        (_insert("scans", "person, lo_from_bytea(0, id::bytea)"),),
        (("large objects", "own"),),
    ),
    "large objects": Place("w.id::bytea IN (SELECT data FROM pg_largeobject)"),
    "clubs": Place(
        _row("clubs", "r.owner_id = w.value::bigint"),
        (_insert("clubs", "person"),),
        (("club rows", "bystander"),),
        flags=("may_go",),
    ),
    "club rows": Place(_row("clubs")),
}

LOOKS = {name: place.look for name, place in PLACES.items()}
# Once a restore has taken its row away, nothing says whose an object is.
BACKED_UP = LOOKS | {"objects": LOOKS["files"]}
