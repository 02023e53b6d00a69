"""Tries a store's rules on a few sampled people, as `preview --search` does. It changes nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from delenda.model.config_file import PersonSettings
from delenda.model.errors import ConfigError
from delenda.model.person import Identifier
from delenda.model.target import Target, with_identifiers
from delenda.stores.base import StoreBlocked, StoreContext
from delenda.stores.postgres.discovery.inference.inferring import Inference
from delenda.stores.postgres.search.traces import NAME
from delenda.stores.postgres.settings import PostgresSettings
from delenda.stores.postgres.store import PostgresStore
from delenda.stores.rules.mapping import TableName

PEOPLE = 5
PAGES = 16
"""Of each table, so that the trial takes no longer on a large database."""


@dataclass
class Trial:
    people: int = 0
    traces: dict[tuple[str, str], set[str]] = field(default_factory=lambda: defaultdict(set))
    """By table and column, what a deletion would leave there and block on."""
    names: set[tuple[str, str]] = field(default_factory=set)
    """Where a person's name would be left, which may be someone else's too."""
    obstacle: str | None = None
    """Why the rules could not be tried."""

    @property
    def questions(self) -> list[str]:
        found = [f"The rules could not be tried: {self.obstacle}."] if self.obstacle else []
        found += [
            f"{table}.{column} would keep a sampled person's {' and '.join(sorted(what))}, which "
            "blocks their request. Give it a rule, or allow it with a reason."
            for (table, column), what in sorted(self.traces.items())
        ]
        return found + [
            f"{table}.{column} would keep a sampled person's name. If it is theirs, add a rule."
            for table, column in sorted(self.names)
        ]


async def try_rules(
    store_name: str, section: Mapping[str, Any], person: Mapping[str, Any], inference: Inference
) -> Trial:
    """`section` and `person` are the store's and `[person]`, as a file gives them."""
    settings = PostgresSettings.model_validate({k: v for k, v in section.items() if k != "kind"})
    context = StoreContext(person=PersonSettings.model_validate(person))
    assert context.person is not None
    targets = _targets(inference, settings, context.person)
    try:
        trial, store = Trial(len(targets)), PostgresStore(store_name, settings, context)
    except ConfigError as error:
        return Trial(obstacle=str(error))
    try:
        for traces in await store.preview_search(targets, pages=PAGES) if targets else ():
            for trace in traces:
                if trace.verdict == "blocks":
                    trial.traces[trace.table, trace.column].update(trace.found)
                elif trace.verdict == "possible" and NAME in trace.found:
                    trial.names.add((trace.table, trace.column))
    except StoreBlocked as blocked:
        return Trial(obstacle=blocked.hint)
    finally:
        await store.close()
    return trial


def _targets(
    inference: Inference, settings: PostgresSettings, person: PersonSettings
) -> list[Target]:
    """People from across the sample, since the first of all are often the staff."""
    people = inference.people
    if people is None or people.table.relation != TableName.parse(person.table):
        return []
    own = next((m for m in settings.mappings() if m.relation == people.table.relation), None)
    tenant = own.places.get("tenant") if own else None
    rows = inference.evidence.rows[people.table.oid]
    targets = []
    for row in rows[:: max(1, len(rows) // PEOPLE)][:PEOPLE]:
        if people.key in row and (tenant is None or tenant.column in row):
            identifiers = [
                Identifier(name, row[column])
                for name, table, column in person.columns
                if table == person.table and row.get(column, "").strip()
            ]
            target = Target.for_user(row[people.key], *([row[tenant.column]] if tenant else []))
            targets.append(with_identifiers(target, identifiers))
    return targets
