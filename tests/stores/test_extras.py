import sys

import pytest

from delenda.model.errors import ConfigError


@pytest.mark.parametrize(
    ("kind", "library"),
    [
        ("redis", "redis"),
        ("s3", "botocore"),
        ("opensearch", "opensearchpy"),
        ("opensearch", "aiohttp"),
        ("qdrant", "qdrant_client"),
    ],
)
async def test_a_missing_client_names_the_extra(make_store, monkeypatch, kind, library):
    monkeypatch.delitem(sys.modules, f"delenda.stores.{kind}", raising=False)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ConfigError, match=rf"needs {library}; install Delenda with its \[{kind}\]"):
        make_store(kind)
