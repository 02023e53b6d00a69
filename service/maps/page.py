"""The map as one HTML page, with no script and nothing to fetch."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from delenda.model.data_map import StoreMap
from delenda.service.maps.tree import FATES, branches

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def page(stores: Sequence[StoreMap]) -> str:
    fates = Counter(table.fate for store in stores for table in store.tables)
    return _TEMPLATES.get_template("map.html").render(
        stores=stores,
        branches=branches,
        counts=[(fate, fates[fate]) for fate in FATES if fates[fate] and fate != "unrelated"],
    )
