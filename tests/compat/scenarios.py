"""The hosts that `pin` gives to a release. The tests read only what it recorded of them.

There are two, since a whole tenant cannot be deleted beside a mapping that has no tenant. Each
table starts with a `persona` column, which no mapping names. No unique key stops a persona's row
from being offered again, to see whether a fence refuses it.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scenario:
    name: str
    prelude: str
    tables: dict[str, tuple[str, str]]
    """Each table's columns, and the values of one persona's row."""
    configuration: str
    people: dict[str, dict[str, object]]
    parents: list[str]
    """The host deletes these rows after the drain, so that only notes lead to their children."""
    staying: list[str]
    """The tables in which a deleted user's row stays."""
    postlude: str = ""


def _people(*people, **common):
    """Give each persona a number, and IDs of their own where none are given."""
    return {
        name: {"n": n, "user": str(100 + n), "thread": f"t{n}", "source": f"s{n}"} | common | given
        for n, (name, given) in enumerate(people, 1)
    }


_OWNER = """'{"tenant": "$tenant", "user_id": "$user", "run_id": "$thread", "source": "$source"}'"""
_UUID = "md5('$n')::uuid"

TENANTS = Scenario(
    name="tenants",
    prelude="CREATE SCHEMA search; CREATE EXTENSION citext",
    tables={
        "accounts": ("org text, login text, id bigint", "'$tenant', '$user', $n"),
        "conversations": ("org text, login text, id text", "'$tenant', '$user', '$thread'"),
        "messages": ("conversation_id text, id uuid", f"'$thread', {_UUID}"),
        "reactions": ("message_id uuid", _UUID),
        "attachments": ("conversation_id text, file text, id int", "'$thread', '$source', $n"),
        "thumbnails": ("attachment_id int", "$n"),
        "chunks": (
            "org text, login text, thread text, file text",
            "'$tenant', '$user', '$thread', '$source'",
        ),
        "nicknames": ("org citext, login citext, thread text", "'$tenant', '$user', '$thread'"),
        "branding": ("org text", "'$tenant'"),
        "search.embeddings": (
            "meta jsonb, id bigint",
            """'{"tenant": "$tenant", "owner": {"id": "$user"}}', $n""",
        ),
        "search.hits": ("embedding_id bigint", "$n"),
        "events": ("org text, login text, n int", "'$tenant', '$user', $n"),
        "invoices": ("org text, login text, email text", "'$tenant', '$user', 'a@example.com'"),
        "tax_records": ("org text, login text, id bigint", "'$tenant', '$user', $n"),
        "tax_drafts": ("record_id bigint", "$n"),
        "orders": ("org text, login text, id serial UNIQUE", "'$tenant', '$user', DEFAULT"),
        # Before `checkpoints`, so that a thread begun after the fence is known from the dump alone.
        "checkpoint_blobs": ("thread_id text", "'$thread'"),
        "checkpoint_writes": ("thread_id text", "'$thread'"),
        "checkpoints": ("thread_id text, metadata jsonb", f"'$thread', {_OWNER}"),
        "store": ("prefix text", "'memories.$tenant.$user.facts'"),
        "mem0": ("payload jsonb", _OWNER),
        "mem0_entities": ("payload jsonb", _OWNER),
        "langchain_pg_embedding": ("cmetadata jsonb", _OWNER),
        "data_notes": ("metadata_ json", _OWNER),
        "agent_sessions": ("session_id text", "'$tenant:$user:$thread'"),
        "agent_messages": ("session_id text", "'$tenant:$user:$thread'"),
    },
    postlude="""
        DROP TABLE events;
        CREATE TABLE events (persona text, org text, login text, n int) PARTITION BY RANGE (n);
        CREATE TABLE events_early PARTITION OF events FOR VALUES FROM (0) TO (8);
        CREATE TABLE events_late PARTITION OF events DEFAULT;
        CREATE TABLE disputes (order_id int REFERENCES orders (id));
    """,
    configuration="""\
journal = "./journal"

[retry]
blocked_after_seconds = 0

[stores.app]
kind = "postgres"
url = "postgresql://"

[stores.app.tables]
accounts = { tenant = "org", user = "login" }
conversations = { tenant = "org", user = "login", thread = "id" }
messages = { via = { table = "conversations", on = { conversation_id = "id" } } }
reactions = { via = { table = "messages", on = { message_id = "id" } } }
attachments = { via = { table = "conversations", on = { conversation_id = "id" } }, source = "file" }
thumbnails = { via = { table = "attachments", on = { attachment_id = "id" } } }
chunks = { tenant = "org", user = "login", thread = "thread", source = "file" }
nicknames = { tenant = "org", user = "login", thread = "thread" }
branding = { tenant = "org" }
"search.hits" = { via = { table = "search.embeddings", on = { embedding_id = "id" } } }
events = { tenant = "org", user = "login", allow_cascade = true }
invoices = { tenant = "org", user = "login", clear = ["login", "email"] }
tax_records = { tenant = "org", user = "login", keep = "retained under tax law" }
tax_drafts = { via = { table = "tax_records", on = { record_id = "id" } } }
orders = { tenant = "org", user = "login" }
disputes = { keep = "the bank's" }

[stores.app.tables."search.embeddings"]
tenant = { column = "meta", key = "tenant" }
user = { column = "meta", key = ["owner", "id"] }

[stores.app.presets]
mem0 = { tenant = "tenant", thread = "run_id" }
langchain = { tenant = "tenant", user = "user_id", thread = "run_id", source = "source" }
llamaindex = { table_names = ["Notes"], tenant = "tenant", user = "user_id" }
openai_agents = { session_id = "{tenant}:{user}:{thread}" }

[stores.app.presets.langgraph]
tenant = "tenant"
user = "user_id"
namespaces = ["memories.{tenant}.{user}", "agents.*.{tenant}.{user}"]
""",  # noqa: E501
    people=_people(
        ("bystander", {}),
        ("completed", {"user": "Zoë"}),
        ("newcomer", {"user": "Zoë", "absent": True}),
        ("respelled", {"user": "ZOë", "tenant": "ACME", "absent": True}),
        ("namesake", {"user": "Zoë", "tenant": "globex"}),
        ("thread", {"target": "thread", "user": "chatty"}),
        ("other-thread", {"user": "chatty"}),
        ("source", {"target": "source", "user": "reader", "thread": "library"}),
        ("other-source", {"user": "reader", "thread": "library"}),
        (
            "scope",
            {"target": "scope", "thread": "", "not_in": ["agent_sessions", "agent_messages"]},
        ),
        ("tenant", {"target": "tenant", "tenant": "initech"}),
        ("reopened", {}),
        ("rechecked", {}),
        ("imported", {}),
        ("cancelled", {}),
        ("in-grace", {}),
        ("grace-over", {}),
        ("held", {}),
        ("blocked", {}),
        ("accepted", {}),
        tenant="acme",
    ),
    parents=["conversations", "messages", "search.embeddings", "agent_sessions"],
    staying=["branding", "invoices", "tax_records"],
)

_KEYS = "day date, flag boolean, raw bytea, at timestamp, moment timestamptz"
_KEY = (
    "date '2020-01-01' + $n, true, int4send($n), "
    "'2020-01-01 10:00:00.5', '2020-01-01 10:00:00+05:30'"
)

PLAIN = Scenario(
    name="plain",
    prelude="""
        CREATE EXTENSION citext;
        CREATE COLLATION caseless
            (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
        CREATE DOMAIN handle AS varchar(40);
        CREATE TYPE seat AS ENUM ('101', '102', 'Ada', '107', '108', '109', '110')
    """,
    tables={
        "users": ("id text, number bigint", "'$user', $n"),
        "by_smallint": ("owner smallint", "'$user'"),
        "by_bigint": ("owner bigint", "'$user'"),
        "by_numeric": ("owner numeric(12, 2), id numeric(8, 2)", "'$user', $n.5"),
        "by_uuid": ("owner uuid", "'$user'"),
        "by_char": ("owner char(40), id char(8)", "'$user', 'k$n'"),
        "by_domain": ("owner handle", "'$user'"),
        "by_enum": ("owner seat", "'$user'"),
        "by_citext": ("owner citext, id citext", "'$user', 'Key$n'"),
        "collated": ("owner text COLLATE caseless, id text COLLATE caseless", "'$user', 'Key$n'"),
        "by_json_number": ("doc jsonb", "jsonb_build_object('user', '$user'::numeric(12, 1))"),
        "visits": (f"owner text, {_KEYS}", f"'$user', {_KEY}"),
        "chats": ("owner text, id text", "'$user', '$thread'"),
        "devices": ("login text, id bigint", "'$user', $n"),
        "pings": ("device_id bigint", "$n"),
        "under_integer": ("parent integer", "$n"),
        "under_integer_as_text": ("parent text", "'$n'"),
        "under_numeric": ("parent numeric", "$n.500"),
        "under_uuid_as_text": ("parent text", "'$user'::uuid::text"),
        "under_char": ("parent char(12)", "'k$n'"),
        "under_enum": ("parent seat", "'$user'"),
        "under_citext": ("parent citext", "'KEY$n'"),
        "collated_child": ("parent text COLLATE caseless", "'KEY$n'"),
        "under_visit": (_KEYS, _KEY),
        "agent_sessions": ("session_id text", "'$thread'"),
        "agent_messages": ("session_id text", "'$thread'"),
    },
    configuration="""\
journal = "./journal"

[stores.archive]
kind = "manual"
instructions = "Shred the paper file."

[stores.app]
kind = "postgres"
url = "postgresql://"

[stores.app.tables]
users = { user = "id" }
by_smallint = { user = "owner" }
by_bigint = { user = "owner" }
by_numeric = { user = "owner" }
by_uuid = { user = "owner" }
by_char = { user = "owner" }
by_domain = { user = "owner" }
by_enum = { user = "owner" }
by_citext = { user = "owner" }
collated = { user = "owner" }
by_json_number = { user = { column = "doc", key = "user" } }
visits = { user = "owner" }
chats = { user = "owner", thread = "id" }
devices = { user = "login", any_tenant = true }
pings = { via = { table = "devices", on = { device_id = "id" } } }
under_integer = { via = { table = "users", on = { parent = "number" } } }
under_integer_as_text = { via = { table = "users", on = { parent = "number" } } }
under_numeric = { via = { table = "by_numeric", on = { parent = "id" } } }
under_uuid_as_text = { via = { table = "by_uuid", on = { parent = "owner" } } }
under_char = { via = { table = "by_char", on = { parent = "id" } } }
under_enum = { via = { table = "by_enum", on = { parent = "owner" } } }
under_citext = { via = { table = "by_citext", on = { parent = "id" } } }
collated_child = { via = { table = "collated", on = { parent = "id" } } }

[stores.app.tables.under_visit.via]
table = "visits"
on = { moment = "moment", day = "day", raw = "raw", flag = "flag", at = "at" }

[stores.app.presets.openai_agents]
via = { table = "chats", on = { session_id = "id" } }
""",
    people=_people(
        ("bystander", {}),
        ("completed", {}),
        ("named", {"user": "Ada"}),
        ("respelled", {"user": "ADA", "absent": True}),
        ("uuid", {"user": "7c9e6679-7425-40de-944b-e07fc1f90ae7"}),
        ("uuid-bystander", {"user": "16fd2706-8baf-433b-82eb-8c7fada847da"}),
        ("waived", {}),
        ("waiting", {}),
        ("grace-over", {}),
        ("held", {}),
    ),
    # Not `collated`: the release's notes of its keys hold only under the same version of ICU.
    parents=[
        "users",
        "by_numeric",
        "by_char",
        "by_enum",
        "by_citext",
        "visits",
        "chats",
        "devices",
    ],
    staying=[],
)
