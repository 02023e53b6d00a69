"""What may be a person's although neither the rules nor the search can reach it.

These are guesses from names, with no remedy that always exists. So they go on the receipt, and do
not block as a gap in coverage does.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator

from delenda.model.statement import Statement
from delenda.stores.postgres.discovery.inference import vocabulary as words
from delenda.stores.postgres.discovery.inference.evidence import TEXT
from delenda.stores.postgres.discovery.inference.vocabulary import Kind
from delenda.stores.postgres.discovery.schema_survey import Survey
from delenda.stores.postgres.schema.catalog import Table
from delenda.stores.postgres.schema.plan import Plan
from delenda.stores.rules.allowances import Allowances, place_name
from delenda.stores.rules.mapping import TableName

_PLACES = "key path url uri location"
_FILES = "s3 storage object blob file upload attachment avatar photo picture image"
_FILE_COLUMNS = " ".join(
    ["avatar photo picture", *(a + b for a in _FILES.split() for b in _PLACES.split())]
)


def file_columns(table: Table) -> list[str]:
    """The columns that seem to say where a file is kept."""
    names = f"{_FILE_COLUMNS} {_PLACES * (words.kind_of(table.name) is Kind.FILE)}"
    return [n for n, c in table.columns.items() if c.type in TEXT and words.ends_in(n, names)]


def opaque_session(table: Table) -> str | None:
    """The column of a web session's encoded state, as Rails, Flask and PHP frameworks store it."""
    if not words.noun(table.name).endswith("session"):
        return None
    encoded = (n for n, c in table.columns.items() if c.type in (*TEXT, "bytea"))
    return next((n for n in encoded if words.is_one_of(n, "data payload sessdata")), None)


def blind_spots(
    survey: Survey,
    plan: Plan,
    allowances: Allowances,
    elsewhere: Collection[TableName],
    followers: Collection[int],
) -> Iterator[Statement]:
    """`followers` are the unmapped tables whose rows a cascade takes."""
    for table in survey.tables:
        if table.parents or table.relation in elsewhere:
            continue
        found = {}
        rules = [b.mapping for b in (*plan.tables, *plan.decoded) if b.table.oid == table.oid]
        own = [rule for rule in rules if not rule.mention]
        taken = {rule.objects.column for rule in rules if rule.objects}
        goes = table.oid in followers or any(rule.action == "delete" for rule in own)
        for name in file_columns(table) if own or goes else ():
            if name not in taken and (goes or any(name in rule.changed for rule in own)):
                found[name] = "it may name files, and no objects rule deletes them"
        if not (own or goes) and (state := opaque_session(table)):
            found[state] = "it may hold the person's sessions, encoded so that no search sees them"
        for name, text in found.items():
            if not allowances.reason(table.relation, name):
                yield Statement(
                    kind="uncovered", subject=place_name(table.relation, name), text=text
                )
