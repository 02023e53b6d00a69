"""A step is first tried quickly, unless the pass has shown that to be a waste."""

import pytest

from delenda.activities import deletion
from support.chat import BYSTANDERS, OWNERS, U1, Chat


@pytest.mark.parametrize(
    ("seconds", "expected"), [(20, ["fence", "drain", "purge", "reconcile"]), (0, ["fence"])]
)
async def test_quick_attempts_end_with_the_first_slow_step(
    idle_system, connect, monkeypatch, seconds, expected
):
    tried, quickly = [], deletion.DeletionActivities._quickly

    async def noted(self, name, ids):
        tried.append(name)
        return await quickly(self, name, ids)

    monkeypatch.setattr(deletion.DeletionActivities, "_quickly", noted)
    monkeypatch.setattr(deletion, "QUICK_SECONDS", seconds)
    chat = await Chat.create(idle_system, await connect(idle_system.url))
    await idle_system.start_worker()
    assert (await idle_system.delete(U1)).state == "completed"
    assert tried[: len(expected)] == expected
    assert ("drain" in tried) == ("drain" in expected)
    left = {tuple(row)[:3] for row in await chat.db.fetch("SELECT * FROM messages")}
    assert [owner for owner in OWNERS if owner in left] == BYSTANDERS
