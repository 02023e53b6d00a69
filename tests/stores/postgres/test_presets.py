"""Each preset on the tables that its real library makes. No model is called."""

import hashlib

import pytest

from delenda.model.errors import TargetRefused
from delenda.model.target import MemoryScope, Target
from delenda.stores.postgres.discovery.config_draft import write_starter

USERS = ["7", "007", "*", "u2"]


def vector(text):
    return [byte - 128.0 for byte in hashlib.sha256(text.encode()).digest()[:8]]


def driver(url, name):
    return url.replace("postgresql://", f"postgresql+{name}://")


async def guessed(app):
    return (await write_starter(app.url, app.url)).presets


async def test_mem0_loses_memories_and_entities(host, tmp_path, monkeypatch):
    monkeypatch.setenv("MEM0_DIR", str(tmp_path))
    from mem0 import Memory

    app = await host()
    unused = {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"}
    store = {"connection_string": app.url, "embedding_model_dims": 8}
    memory = Memory.from_config(
        {
            "vector_store": {"provider": "pgvector", "config": store},
            "embedder": {"provider": "openai", "config": unused},
            "llm": {"provider": "openai", "config": unused},
            "history_db_path": str(tmp_path / "history.db"),
        }
    )
    monkeypatch.setattr(memory.embedding_model, "embed", lambda text, *_: vector(text))

    def remember(user, run):
        (added,) = memory.add(f"{user} likes tea", user_id=user, run_id=run, infer=False)["results"]
        return added["id"]

    ids = {(user, run): remember(user, run) for user in USERS for run in ("r1", "r2")}
    await app.configure('presets.mem0.thread = "run_id"')
    assert "TABLE_AWAITED" in [finding.code for finding in await app.store.check()]
    for (user, run), id in ids.items():
        # mem0 finds entities with a language model; this is how it then stores one.
        memory._upsert_entity("tea", "NOUN", id, {"user_id": user, "run_id": run})
    assert (await app.blocked("7")).reason == "GUARD_MISSING"
    await app.store.setup()
    assert await guessed(app) == ["mem0"]

    (listing,) = app.store.listings().values()
    assert listing.keys == {"user": "user_id", "thread": "run_id"}
    assert listing.owners.fields == {"user", "thread"}
    pages = [page async for page in listing.ids(Target.for_user("7"))]
    assert pages == [sorted([ids["7", "r1"], ids["7", "r2"]])]
    assert await app.delete(Target.for_thread("7", "r1")) == {"mem0": 1, "mem0_entities": 1}
    assert (await app.delete("*"))["mem0"] == 2
    with pytest.raises(Exception, match="fenced"):
        remember("*", "r3")
    assert await app.values("SELECT payload ->> 'user_id' FROM mem0") == [
        *("007", "007", "7", "u2", "u2")
    ]

    memory.add("tea", user_id="u2", metadata={"org": "a"}, infer=False)
    await app.configure('presets.mem0.tenant = "org"')
    assert (await app.blocked(Target.for_user("u2", "a"))).reason == "OWNER_INCOMPLETE"
    await app.configure("""presets.mem0.tenant = "org"
        [tables.mem0_entities]
        any_tenant = true
        user = { column = "payload", key = "user_id" }""")
    assert (await app.delete(Target.for_user("u2", "a"))).keys() == {"mem0", "mem0_entities"}
    memory.close()


@pytest.mark.parametrize(
    ("keys", "scope", "wider"),
    [
        ('thread = "chat"', MemoryScope(user="u1"), Target.for_user("u1")),
        ('tenant = "agent_id", user = "person"', MemoryScope(tenant="a"), Target.for_tenant("a")),
    ],
)
async def test_an_exact_scope_does_not_take_the_mem0_entities_under_it(host, keys, scope, wider):
    app = await host(
        """CREATE TABLE mem0 (payload jsonb); CREATE TABLE mem0_entities (payload jsonb);
        INSERT INTO mem0_entities VALUES
            ('{"user_id": "u1", "agent_id": "a"}'), ('{"user_id": "u2", "agent_id": "b"}');
        INSERT INTO mem0 SELECT payload || '{"chat": "1", "person": "p"}' FROM mem0_entities""",
        f"presets.mem0 = {{ {keys} }}",
    )
    assert (await app.blocked(Target.for_scope(scope))).reason == "OWNER_INCOMPLETE"
    assert await app.delete(wider) == {"mem0": 1, "mem0_entities": 1}
    assert await app.values("SELECT payload ->> 'user_id' FROM mem0_entities") == ["u2"]


async def test_mem0s_entities_are_found_under_a_name_that_was_cut_short(host):
    name = "m" * 58
    app = await host(
        f"""CREATE TABLE {name} (payload jsonb); CREATE TABLE {name}_entities (payload jsonb);
        INSERT INTO {name}_entities VALUES ('{{"user_id": "u1"}}'), ('{{"user_id": "u2"}}')""",
        f'presets.mem0.collection = "{name}"',
    )
    await app.delete("u1")
    assert await app.values(f"SELECT payload ->> 'user_id' FROM {name}_entities") == ["u2"]


async def test_langchain_loses_one_users_documents_or_one_source(host):
    from langchain_core.embeddings import DeterministicFakeEmbedding
    from langchain_postgres import PGVector

    app = await host()
    store = PGVector(DeterministicFakeEmbedding(size=8), connection=driver(app.url, "psycopg"))
    owners = [{"user_id": user, "source": source} for user in (7, *USERS) for source in "ab"]
    store.add_texts(["hello"] * len(owners), owners)
    await app.configure('presets.langchain = { user = "user_id", source = "source" }')
    assert await guessed(app) == ["langchain"]
    assert await app.store.check() == []
    assert await app.delete("7") == {"langchain_pg_embedding": 4}
    await app.delete(Target.for_source(MemoryScope(user="u2"), "a"))
    with pytest.raises(Exception, match="fenced"):
        store.add_texts(["late"], [{"user_id": 7}])
    left = sorted("".join(d.metadata.values()) for d in store.similarity_search("hello", k=20))
    assert left == ["a*", "a007", "b*", "b007", "bu2"]
    store._engine.dispose()


@pytest.mark.parametrize("use_jsonb", [False, True])
async def test_llamaindex_tells_7_from_007(host, use_jsonb):
    from llama_index.core.schema import TextNode
    from llama_index.vector_stores.postgres import PGVectorStore

    app = await host()
    store = PGVectorStore(
        driver(app.url, "psycopg2"),
        driver(app.url, "asyncpg"),
        table_name="Notes",
        embed_dim=8,
        use_jsonb=use_jsonb,
    )

    def add(*users):
        store.add(
            [TextNode(text="hi", metadata={"user_id": u}, embedding=vector(u)) for u in users]
        )

    add(*USERS)
    await app.configure('presets.llamaindex = { user = "user_id", table_names = ["Notes"] }')
    assert await guessed(app) == ["llamaindex"]
    assert await app.delete("7") == {"data_notes": 1}
    with pytest.raises(Exception, match="fenced"):
        add("7")
    assert await app.values("SELECT metadata_ ->> 'user_id' FROM data_notes") == ["*", "007", "u2"]
    await store.close()


@pytest.fixture
async def agents(host):
    from agents.extensions.memory.sqlalchemy_session import SQLAlchemySession
    from sqlalchemy.ext.asyncio import create_async_engine

    app = await host()
    engine = create_async_engine(driver(app.url, "asyncpg"))

    async def say(*sessions):
        for session_id in sessions:
            session = SQLAlchemySession(session_id, engine=engine, create_tables=True)
            await session.add_items([{"role": "user", "content": "hello"}] * 2)

    yield app, say
    await engine.dispose()


async def test_agent_sessions_are_owned_through_a_hosts_table(agents):
    app, say = agents
    await app.admin.execute(
        "CREATE TABLE chats (id int, usr text);"
        "INSERT INTO chats VALUES (1, 'u1'), (2, 'u1'), (3, 'u2')"
    )
    await say("1", "3", "01")
    await app.configure("""tables.chats.user = "usr"
        presets.openai_agents.via = { table = "chats", on = { session_id = "id" } }""")
    assert await app.delete("u1") == {"chats": 2, "agent_sessions": 1, "agent_messages": 2}
    for session in ("1", "2"):
        with pytest.raises(Exception, match="fenced"):
            await say(session)
    assert await app.values("SELECT DISTINCT session_id FROM agent_messages") == ["01", "3"]


async def test_agent_sessions_are_owned_through_their_ids(agents):
    app, say = agents
    await say("s/a:1", "s/a:2", "s/ab:1", "s/%:1", "s/b:c:1", "a:1")
    await app.configure('presets.openai_agents.session_id = "s/{user}:{thread}"')
    assert await app.delete(Target.for_thread("a", "2")) == {
        "agent_sessions": 1,
        "agent_messages": 2,
    }
    assert (
        (await app.delete("a"))["agent_sessions"] == (await app.delete("%"))["agent_sessions"] == 1
    )
    with pytest.raises(Exception, match="fenced"):
        await say("s/a:new")
    assert (await app.blocked("b")).reason == "ID_AMBIGUOUS"
    with pytest.raises(TargetRefused):
        app.store.validate(Target.for_user("b:c"))
    assert await app.values("SELECT session_id FROM agent_sessions") == ["a:1", "s/ab:1", "s/b:c:1"]


async def test_a_session_with_an_empty_thread_blocks_its_exact_scope(agents):
    app, say = agents
    await say("a:", "a:1", "b:1")
    await app.configure('presets.openai_agents.session_id = "{user}:{thread}"')
    assert (await app.blocked(Target.for_scope(MemoryScope(user="a")))).reason == "ID_AMBIGUOUS"
    assert await app.delete(Target.for_scope(MemoryScope(user="b"))) == {}
    assert await app.values("SELECT session_id FROM agent_sessions") == ["a:", "a:1", "b:1"]
