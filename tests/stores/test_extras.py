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
        ("protoprompt", "protoprompt.api"),
    ],
)
async def test_a_missing_client_names_the_extra(make_store, monkeypatch, kind, library):
    for module in list(sys.modules):
        if module.startswith((f"delenda.stores.{kind}", f"delenda.stores.kit.{kind}")):
            monkeypatch.delitem(sys.modules, module)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ConfigError, match=rf"needs {library}; install Delenda with its \[{kind}\]"):
        make_store(kind)


async def test_a_package_adds_a_kind_through_an_entry_point(make_store, monkeypatch, tmp_path):
    (tmp_path / "their_store.py").write_text(
        "from delenda.stores.manual import ManualStore\nclass Shredder(ManualStore): pass\n"
    )
    metadata = tmp_path / "their_store-1.dist-info"
    metadata.mkdir()
    (metadata / "entry_points.txt").write_text("[delenda.stores]\nshredder = their_store:Shredder")
    with pytest.raises(ConfigError, match="kind must be one of"):
        make_store("shredder")
    monkeypatch.syspath_prepend(tmp_path)
    store = make_store("shredder", instructions="Feed it.")
    assert (type(store).__name__, store.instructions) == ("Shredder", "Feed it.")
