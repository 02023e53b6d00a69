"""The map as a Mermaid flowchart."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

from delenda.model.data_map import Fate, StoreMap
from delenda.service.maps.tree import Branch, branches

_NAMES_IN_A_LINE = 3
_STYLES: dict[Fate, str] = {
    "undecided": "fill:#fde8e8,stroke:#b42318,stroke-width:3px,stroke-dasharray:6 3",
    "blocks": "fill:#fef0c7,stroke:#93610a",
    "deleted": "fill:#e3f0fc,stroke:#175cd3",
    "anonymised": "fill:#dff5e8,stroke:#067647",
    "refreshed": "fill:#efe9fc,stroke:#6938c9",
    "kept": "fill:#eceef1,stroke:#535d6b",
}


def mermaid(stores: Sequence[StoreMap]) -> str:
    """Draw each store's tree. Sibling leaves that are reached and treated alike share a box.

    person -->|"user_id"| n1["<b>chats</b>: deleted"]:::deleted
    """
    ids = (f"n{number}" for number in count(1))
    lines = ['person(["the person"])']
    for store in stores:
        root = "person"
        if len(stores) > 1:
            lines.append(f'person --- {(root := next(ids))}[("{_text(store.name)}")]')
        lines += _draw(root, branches(store), ids, store.people)
    lines += [f"classDef {fate} {style},color:#111" for fate, style in _STYLES.items()]
    start = '%%{init: {"flowchart": {"wrappingWidth": 900, "nodeSpacing": 14}}}%%\nflowchart LR\n'
    return start + "".join(f"    {line}\n" for line in lines)


def _draw(
    parent: str, below: Sequence[Branch], ids: Iterator[str], people: str | None
) -> Iterator[str]:
    boxes: dict[object, list[Branch]] = defaultdict(list)
    for branch in below:
        first, *others = branch.table.rules
        alone = branch.children or others or branch.table.name == people
        boxes[branch.table.name if alone else (first.fate, first.by, first.mention)].append(branch)
    for box in boxes.values():
        table, node = box[0].table, next(ids)
        first, *others = table.rules
        names = [f"<b>{_text(branch.table.name)}</b>" for branch in box]
        starts = range(0, len(names), _NAMES_IN_A_LINE)
        label = [", ".join(names[start : start + _NAMES_IN_A_LINE]) for start in starts]
        label[-1] += f": {first.fate}"
        label += [_text(f"{rule.by or 'also'}: {rule.fate}") for rule in others]
        arrow = "-.->" if first.mention or first.fate == "undecided" else "-->"
        by = f'|"{_text(first.by)}"|' if first.by else ""
        yield f'{parent} {arrow}{by} {node}["{"<br/>".join(label)}"]:::{table.fate}'
        yield from _draw(node, box[0].children, ids, people)


def _text(text: str) -> str:
    """Write as an entity whatever Mermaid, Markdown or HTML could take for markup."""
    return re.sub(r"[^\w ,.:=()]|(?<![^\W_])_|_(?![^\W_])", lambda m: f"#{ord(m[0])};", text)
