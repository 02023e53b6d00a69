"""All that a release offered is still offered. Additions are fine, unless they are demands."""

import json
import re

import pytest

from compat import surface
from compat.installation import Installation


@pytest.fixture
def released(release):
    return json.loads((release / "surface.json").read_bytes())


def named(part):
    return part.__name__


@pytest.mark.parametrize("part", surface.OF_THE_CODE, ids=named)
def test_the_code_offers_what_it_did(released, part):
    assert surface.broken(released[part.__name__], part()) == []


@pytest.mark.parametrize("part", surface.OF_AN_INSTALLATION, ids=named)
async def test_an_installation_offers_what_it_did(released, part, database_url, temporal, tmp_path):
    (tmp_path / "delenda.toml").write_text('journal = "./journal"\n')
    site = Installation(tmp_path, database_url, database_url, temporal.address, {})
    with site.environment():
        await site.must("setup")
        assert surface.broken(released[part.__name__], await part(site)) == []


def test_no_code_is_renamed(released):
    assert set(released["codes"]) - set(re.findall(r"\w+", surface.source())) == set()


def test_a_loss_or_a_new_demand_breaks_a_user_and_nothing_else_does():
    old = {"f": ["takes a", "needs a", "takes b"], "g": []}
    assert surface.broken(old, {"f": ["takes a", "takes b", "takes c"], "g": [], "h": []}) == []
    assert surface.broken(old, {"f": ["takes a", "takes c", "needs c"]}) == [
        "f: no longer takes b",
        "f: now needs c",
        "g: is gone",
    ]
