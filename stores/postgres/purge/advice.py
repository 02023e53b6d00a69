"""What to tell an operator about rows that stand in a purge's way, with a rule to paste.

A rule is offered only where it is safe as it stands. Rows that may be the person's own are never
offered `clear`, which would keep their content and cut the only link to it.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

from delenda.stores.base import StoreBlocked, StoreError
from delenda.stores.postgres.schema.catalog import ForeignKey, Table
from delenda.stores.postgres.schema.naming import plain
from delenda.stores.postgres.schema.plan import Plan

_MENTION = re.compile(r"(.+(ed|en)by|assign(ee|edto)|owner|creator|approver|reviewer)(user)?(id)?")


def together(problems: Iterable[StoreError]) -> StoreBlocked:
    """Make one block of several, with the first one's code and each one's hint."""
    reasons = {problem.hint: problem.reason for problem in problems}
    first = next(iter(reasons.values()))
    hints = [hint if reason == first else f"{reason}: {hint}" for hint, reason in reasons.items()]
    opening = [f"{len(hints)} things are in the way."] if len(hints) > 1 else []
    return StoreBlocked(first, "\n\n".join([*opening, *hints]))


def amount(rows: int) -> str:
    return f"{rows:,} {'row' if rows == 1 else 'rows'}"


def columns_of(child: Table, columns: Iterable[str]) -> str:
    return ", ".join(f"{child.relation}.{name}" for name in columns)


def remedy(plan: Plan, child: Table, key: ForeignKey) -> str:
    """Say how to decide the rows that refer by this key, ending with the rule's lines.

    [[stores.app.tables.comments.also]]
    via = { table = "comments", on = { parent_id = "id" } }
    clear = ["parent_id"]
    """
    parent = plan.catalog.tables[key.parent]
    if not (selector := _selector(plan, key)):
        return f"give {parent.relation} a rule that says whose its rows are, and look again"
    mapped = plan.sharing(child.oid)
    name = str((mapped[0].table if mapped else child).relation)
    section = f"stores.{_key(plan.store)}.tables.{_key(name)}"
    owners = plan.owning(child.oid)
    if not owners and not _is_mention(key):
        # A table has one section, so its other keys go under `also`.
        first = next(k for k in child.references if _selector(plan, k) and not _is_mention(k))
        header = f"[{section}]" if key is first and not mapped else f"[[{section}.also]]"
        return f"if they are the target's own, this rule deletes them:\n{header}\n{selector}"
    rule = f"[[{section}.also]]\n{selector}"
    # A row that a later deletion must find keeps its owner.
    needed = {name for b in owners if b.mapping.action == "delete" for name in b.owner_columns}
    needed |= {b.fields["tenant"].name for b in owners if "tenant" in b.fields}
    if free := [name for name in key.nullable if name not in needed]:
        return (
            "this rule keeps them and cuts the link (add any column that describes the target):\n"
            f"{rule}\nclear = [{', '.join(map(_text, free))}]"
        )
    return (
        f"move them, or anonymise {parent.relation} with set instead of deleting from it. "
        f"This rule waits for the move, and without its last line deletes them:\n{rule}\n"
        f"block = {_text(f'Hand these rows of {child.relation} to someone else first.')}"
    )


def _is_mention(key: ForeignKey) -> bool:
    return any(_MENTION.fullmatch(plain(name)) for name in key.on)


def _selector(plan: Plan, key: ForeignKey) -> str | None:
    """Write `user = "…"` or `via = {…}` for the key, or None if its parent's rows have no owner."""
    parents = [bound.mapping for bound in plan.owning(key.parent) if bound.mapping.fields]
    if not parents:
        return None
    (own, other), *composite = key.on.items()
    parent, *several = parents
    simple = not (composite or several or parent.where or parent.lineage[-1].any_tenant)
    if simple and parent.fields == ["user"] and parent.holds("user", other):
        return f"user = {_text(own)}"
    on = ", ".join(f"{_key(own)} = {_text(other)}" for own, other in key.on.items())
    return f"via = {{ table = {_text(str(parent.relation))}, on = {{ {on} }} }}"


def _text(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def _key(name: str) -> str:
    return name if re.fullmatch("[A-Za-z0-9_-]+", name) else _text(name)
