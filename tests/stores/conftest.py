import pytest

from delenda.stores.base import StoreContext
from delenda.stores.registry import build_store
from support.store_servers import (  # noqa: F401
    opensearch_server,
    redis_cluster,
    redis_server,
    s3_server,
)


@pytest.fixture
async def make_store(tmp_path):
    """`make_store(kind, **section)` builds a store as the configuration file would."""
    stores = []

    def make(kind, **section):
        stores.append(build_store(kind, {"kind": kind, **section}, StoreContext(tmp_path)))
        return stores[-1]

    yield make
    for store in stores:
        await store.close()
