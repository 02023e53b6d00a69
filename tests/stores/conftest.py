from functools import cache
from pkgutil import resolve_name

import pytest

from delenda.stores.base import StoreContext
from delenda.stores.registry import build_store


@pytest.fixture(scope="module", autouse=True)
def read_constants_once():
    """Each new client would read these again, which takes longer than most tests do."""
    with pytest.MonkeyPatch.context() as patch:
        for name in (
            "botocore.session.create_loader",
            "qdrant_client.embed.type_inspector.ModelSchemaParser",
        ):
            patch.setattr(name, cache(resolve_name(name)))
        yield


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
