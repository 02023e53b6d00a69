"""An outcome says no more than is known. A request that has deleted nothing can be cancelled."""

import pytest

from delenda import MemoryScope, Target, TargetRefused, TooLate
from support.chat import OWNERS, U1, section

NO_MEMORIES = Target.for_user("u2", tenant="acme")
STUBBORN = """
CREATE FUNCTION complain() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no'; END $$;
CREATE TRIGGER complain BEFORE DELETE ON messages FOR EACH ROW EXECUTE FUNCTION complain()
"""


async def rows(chat, user):
    return await chat.db.fetchval("SELECT count(*) FROM messages WHERE user_id = $1", user)


async def test_waived_store_is_not_said_to_have_had_nothing(chat):
    await chat.write("acme", "u2")
    await chat.db.execute(STUBBORN)
    assert (await chat.system.delete(NO_MEMORIES, operation_id="op")).state == "blocked"
    await chat.client.waive("op", "app")
    status = await chat.system.until("op", "completed")
    receipt = await chat.system.receipt("op")
    assert (status.outcome, receipt.outcome, await rows(chat, "u2")) == ("partial", "partial", 1)


async def test_rows_that_were_only_cleared_are_erased_and_not_counted_as_deleted(chat):
    await chat.db.execute("CREATE TABLE orders (usr text); INSERT INTO orders VALUES ('a'), ('b')")
    rule = 'tables.orders = { user = "usr", clear = ["usr"] }'
    await chat.system.configure(section(chat.system.url, tables=()) + rule)
    await chat.system.delete(Target.for_user("a"), operation_id="op")
    receipt = await chat.system.receipt("op")
    app = receipt.stores[-1]
    assert (receipt.outcome, app.deleted, app.anonymised) == ("erased", 0, {"orders": 1})
    assert await chat.db.fetchval("SELECT string_agg(usr, '') FROM orders") == "b"


async def test_acknowledgement_with_no_count_signs_none(chat):
    await chat.system.configure(chat.toml + '[stores.a]\nkind="manual"\n[stores.b]\nkind="manual"')
    await chat.client.delete(NO_MEMORIES, operation_id="op")
    await chat.system.until("op", lambda status: status.stores[-1].state == "waiting")
    with pytest.raises(TooLate):
        await chat.client.cancel("op")
    await chat.client.ack("op", "a")
    await chat.client.ack("op", "b", deleted=0)
    status = await chat.system.until("op", "completed")
    signed = {store.name: store.deleted for store in (await chat.system.receipt("op")).stores}
    assert (signed["a"], signed["b"]) == (None, 0)
    assert [store.name for store in status.stores if not store.counted] == ["a"]


async def test_refused_purge_can_be_cancelled_unless_another_store_has_deleted(chat):
    await chat.write("acme", "u2")
    await chat.db.execute(STUBBORN)
    for target, operation_id in ((NO_MEMORIES, "intact"), (U1, "half")):
        assert (await chat.system.delete(target, operation_id=operation_id)).state == "blocked"
    assert "purge_started" in [event.kind for event in await chat.client.timeline("intact")]
    with pytest.raises(TooLate):
        await chat.client.cancel("half")
    assert (await chat.client.cancel("intact")).state == "cancelled"
    await chat.db.execute("DROP TRIGGER complain ON messages")
    await chat.client.retry_all()
    await chat.system.until("half", "completed")
    await chat.system.until("intact", lambda status: not status.lifting)
    assert (await rows(chat, "u2"), await chat.is_fenced("acme", "u2")) == (1, False)


async def test_purge_whose_reply_was_lost_cannot_be_cancelled(idle_chat):
    chat, system = idle_chat, idle_chat.system
    await chat.write("acme", "u2")
    await chat.client.delete(NO_MEMORIES, operation_id="op")
    await (await system.spawn_worker(die_at="purge:before_commit")).wait()
    assert await rows(chat, "u2") == 0
    with pytest.raises(TooLate):
        await chat.client.cancel("op")


async def test_refused_purge_cannot_be_cancelled_while_an_earlier_call_is_unanswered(idle_chat):
    chat, system = idle_chat, idle_chat.system
    await chat.write("acme", "u2")
    await chat.client.delete(NO_MEMORIES, operation_id="op")
    # Nothing tells a worker that died in its purge from one that has stalled there.
    await (await system.spawn_worker(die_at="store_purge:before_commit")).wait()
    await chat.db.execute(STUBBORN)
    await system.start_worker()
    await system.until("op", "blocked")
    with pytest.raises(TooLate):
        await chat.client.cancel("op")
    assert await rows(chat, "u2") == 1


async def test_impossible_id_is_refused_without_a_people_table_unless_it_has_data(chat):
    await chat.db.execute("""
        CREATE TABLE members (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY);
        CREATE TABLE posts (author bigint REFERENCES members);
        INSERT INTO members DEFAULT VALUES
    """)
    header = section(chat.system.url, tables=())
    await chat.system.configure(header + 'tables.posts.user = "author"')
    for user, advice in (("ann@example.test", "--identifier"), ("2", "lock out")):
        for act in (chat.client.delete, chat.client.hold):
            with pytest.raises(TargetRefused, match=advice):
                await act(Target.for_user(user))
    assert await chat.client.holds() == []
    assert (await chat.system.delete(Target.for_user("1"))).outcome == "not_found"

    writer = await chat.client.writer(MemoryScope(user="ann@example.test"))
    await writer.remember(content="likes tea", source_id="s1", origin="user")
    for outcome in ("erased", "not_found"):
        assert (await chat.system.delete(Target.for_user("ann@example.test"))).outcome == outcome
    assert await chat.db.fetchval("SELECT count(*) FROM messages") == len(OWNERS)
