import pytest

from support.chat import Chat


@pytest.fixture
async def idle_chat(idle_system, connect):
    """A host's table beside the ledger, with no worker yet."""
    return await Chat.create(idle_system, await connect(idle_system.url))


@pytest.fixture
async def chat(idle_chat):
    await idle_chat.system.start_worker()
    return idle_chat
