"""How the configuration says whose a table's rows are. Nothing here asks the database.

`TableSettings` is a `[stores.NAME.tables.TABLE]` section as it was written: one `Rule` for the
rows' owner, and under `also` more for rows that only mention a person. A rule selects rows, and
does one thing to them.

`map_tables` checks the sections against each other and makes `TableMapping`s of them. A mapping
selects in just one way, so a rule with several `user` columns becomes several mappings of one name,
and so does a rule whose `via` leads to such a rule. A row's owner is the mapping's own fields
together with its parents'.

Presets make `TableMapping`s too, so nothing after this treats a framework's table specially.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Literal

from delenda.model.owners import OwnerField, Owners
from delenda.model.target import Target
from delenda.stores.rules.id_patterns import IdPattern
from delenda.stores.rules.sections import (
    UNIQUE,
    ColumnPath,
    Constant,
    Lookup,
    Name,
    Objects,
    Rule,
    TableSettings,
    Via,
)

__all__ = [
    "UNIQUE",
    "Action",
    "ColumnPath",
    "Name",
    "TableMapping",
    "TableName",
    "TableSettings",
    "Via",
    "map_table",
    "map_tables",
]

Action = Literal["delete", "update", "block", "refresh", "keep", "lookup"]
"""`update` is any of clear, set, remove and redact. `lookup` is guarded and names owners; its rows
go through another mapping of the table."""

MOST_WAYS = 64
"""Several columns at each level of `via` multiply."""


@dataclass(frozen=True, order=True)
class TableName:
    schema: str
    table: str

    @classmethod
    def parse(cls, name: str) -> TableName:
        """Split `schema.table` at its first dot. A bare name is in `public`."""
        schema, dot, table = name.partition(".")
        return cls(schema, table) if dot else cls("public", name)

    def __str__(self) -> str:
        plain = self.schema == "public" and "." not in self.table
        return self.table if plain else f"{self.schema}.{self.table}"


@dataclass(frozen=True, eq=False)
class TableMapping:
    """One way of selecting a table's rows, and what becomes of them. A table may have several."""

    name: str
    """What counts and receipts call the rule. All mappings of one rule share it."""
    relation: TableName
    places: Mapping[OwnerField, ColumnPath] = field(default_factory=dict)
    pattern: IdPattern | None = None
    """If given, every place is the one column that holds this pattern."""
    parent: TableMapping | None = None
    on: Mapping[str, str] = field(default_factory=dict)
    where: Mapping[str, tuple[str | Lookup, ...]] = field(default_factory=dict)
    """Columns, each with the spellings of which it must have one."""
    keep_shared: bool = False
    """A row is left alone while anyone else's row points to it."""
    mention: bool = False
    """The rows are not the target's own. No `via` follows them."""

    action: Action = "delete"
    clear: tuple[str, ...] = ()
    set: Mapping[str, Constant] = field(default_factory=dict)
    remove: tuple[ColumnPath, ...] = ()
    redact: tuple[str, ...] = ()
    distinctive_only: bool = False
    objects: Objects | None = None
    reason: str = ""
    """Why rows stay; or for `block`, what a person must do."""
    until: date | None = None

    any_tenant: bool = False
    allow_cascade: bool = False
    optional: bool = False
    """The framework creates this table only when it is first needed."""
    may_omit: frozenset[OwnerField] = frozenset()
    """Fields that the framework can leave out of a row that does have an owner."""
    may_precede_parent: bool = False
    """The framework may write a row here before the first row of its parent."""

    @property
    def purged(self) -> bool:
        return self.action in ("delete", "update")

    @property
    def changed(self) -> tuple[str, ...]:
        """The columns that an `update` writes."""
        removed = (place.column for place in self.remove)
        return tuple(dict.fromkeys([*self.clear, *self.set, *removed, *self.redact]))

    @property
    def selects_by(self) -> tuple[str, ...]:
        """The table's own columns that decide whether a row is selected."""
        own = (place.column for place in self.places.values())
        return tuple(dict.fromkeys([*own, *self.on, *self.where]))

    @property
    def lookups(self) -> list[Lookup]:
        return [
            each for values in self.where.values() for each in values if isinstance(each, Lookup)
        ]

    @property
    def identifier(self) -> str | None:
        """The identifier that its own `user` column holds, if that is not the user's ID."""
        return self.places["user"].identifier if "user" in self.places else None

    @property
    def decoded(self) -> bool:
        """Whether its user is inside an encoded value."""
        return any(place.decode for place in self.places.values())

    @property
    def everywhere(self) -> bool:
        """Whether it redacts with no selector, so that it concerns any row."""
        return bool(self.redact) and "user" not in self.fields and self.parent is None

    @property
    def lineage(self) -> list[TableMapping]:
        """This mapping, then each of its parents."""
        return [self, *(self.parent.lineage if self.parent else ())]

    def holds(self, name: OwnerField, column: str) -> bool:
        """Say whether the column holds that field's ID, here or by way of a parent's key."""
        if self.parent and column in self.on and self.parent.holds(name, self.on[column]):
            return True
        return self.pattern is None and self.places.get(name) == ColumnPath(column=column)

    @property
    def fields(self) -> list[OwnerField]:
        """The owner's fields that it and its parents name. A kept table may have none."""
        return [name for mapping in self.lineage for name in mapping.places]

    @cached_property
    def owners(self) -> Owners:
        names = [mapping.identifier for mapping in self.lineage if mapping.identifier]
        fields = [name for name in self.fields if name != "user" or not names]
        fields += ["user"] if self.everywhere else []
        return Owners.of(fields, any_tenant=self.lineage[-1].any_tenant, identifiers=names)

    @property
    def has_many_owners(self) -> bool:
        """Whether it can select one row for two people."""
        return any(
            each.identifier or each.keep_shared or any(place.each for place in each.places.values())
            for each in self.lineage
        )

    def selects(self, target: Target) -> bool:
        """Say whether it can tell some rows as the target's, whatever becomes of them.

        A rule about one person does not select for a whole tenant, whose every row it would take.
        """
        if not (self.fields or self.everywhere):
            return False
        if target.is_person:
            return self.everywhere or self.owners.applies(target)
        if self.everywhere or self.owners.select(target) is None:
            return False
        listed = any(place.each for mapping in self.lineage for place in mapping.places.values())
        if (listed or self.owners.identifiers) and target.kind != "tenant":
            return False
        return target.user is not None or not (self.mention and "user" in self.places)

    def applies(self, target: Target) -> bool:
        """Say whether the target has rows here to delete, to change or to wait for."""
        # Only a whole person is taken out of a list or a text.
        idle = self.action == "update" and not (self.clear or self.set or target.is_person)
        return self.action not in ("keep", "refresh") and not idle and self.selects(target)

    @property
    def why_kept(self) -> str | None:
        """What a receipt says of the rows that stay, or None if none do."""
        done = [
            f"{', '.join(columns)} {verb}"
            for columns, verb in (
                (self.clear, "cleared"),
                (tuple(self.set), "replaced"),
                (dict.fromkeys(place.column for place in self.remove), "rid of the person"),
                (self.redact, "redacted"),
            )
            if columns
        ]
        plainly = [f"rows kept, with {' and '.join(done)}"] if done else []
        plainly += ["rows kept as they are while another's row points to them"] * self.keep_shared
        why = "" if self.action == "block" else self.reason or "; ".join(plainly)
        return f"{why} (until {self.until})" if self.until else why or None


def map_tables(tables: Mapping[str, TableSettings]) -> list[TableMapping]:
    """Make every rule's mappings, linked to their parents'.

    Raises ValueError, for a validator to report, if a parent is unmapped or `via` forms a cycle.
    """
    names: dict[TableName, str] = {}
    for name in tables:
        if (other := names.setdefault(TableName.parse(name), name)) != name:
            raise ValueError(f"tables.{other} and tables.{name} are the same table")
    owned: dict[TableName, list[TableMapping]] = {}

    def ways(name: str, rule: Rule, key: str, below: tuple[TableName, ...]) -> list[TableMapping]:
        parents: Sequence[TableMapping | None] = [None]
        if rule.via:
            above = TableName.parse(rule.via.table)
            if above not in names:
                raise ValueError(f"{key}.via names {above}, which is not mapped")
            if above in below:
                raise ValueError(f"{key}.via leads in a circle, never to an owner")
            if not (parents := own(above, below)):
                raise ValueError(f"{key}: its parent {above} does not say whose its rows are")
        if len(parents) * len(rule.users) > MOST_WAYS:
            raise ValueError(f"{key} finds its owner in more than {MOST_WAYS} ways")
        try:
            return [
                map_table(name, rule, parent, user)
                for parent in parents
                for user in rule.users or [None]
            ]
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from None

    def own(relation: TableName, below: tuple[TableName, ...]) -> list[TableMapping]:
        if relation not in owned:
            name = names[relation]
            table, key = tables[name], f"tables.{name}"
            first = [] if table.only_also else ways(name, table, key, (*below, relation))
            owned[relation] = [*first, *also(name, first, (*below, relation), owns=True)]
        return owned[relation]

    def also(
        name: str, first: list[TableMapping], below: tuple[TableName, ...], *, owns: bool
    ) -> list[TableMapping]:
        table, labels, mappings = tables[name], [name], []
        any_tenant = table.any_tenant or any(m.lineage[-1].any_tenant for m in first)
        for number, rule in enumerate(table.also, 1):
            if not (rule.via or rule.tenant or rule.any_tenant):
                rule = rule.model_copy(update={"tenant": table.tenant, "any_tenant": any_tenant})
            if not (rule.updates or rule.block or rule.objects):
                rule = rule.model_copy(update={"objects": table.objects})
            label = f"{name} ({rule.label})"
            labels.append(f"{label} {number}" if label in labels else label)
            if rule.owns != owns:
                continue
            mappings += [
                replace(
                    mapping, name=labels[-1], mention=not owns, allow_cascade=table.allow_cascade
                )
                for mapping in ways(name, rule, f"tables.{name}.also (rule {number})", below)
            ]
        return mappings

    return [
        mapping
        for relation, name in names.items()
        for mapping in (*own(relation, ()), *also(name, own(relation, ()), (), owns=False))
    ]


def map_table(
    name: str, rule: Rule, parent: TableMapping | None, user: ColumnPath | None = None
) -> TableMapping:
    """Make one mapping of a rule, with one of its `user` columns.

    Raises ValueError if it names no owner, or contradicts its parent. Each field has one source: a
    child may add a field that its parents lack, but never the tenant.
    """
    places, on = rule.places(user), rule.via.on if rule.via else {}
    if parent:
        places = _beneath(parent, rule, places)
    keep = rule.keep if isinstance(rule, TableSettings) else None
    mapping = TableMapping(
        name=name,
        relation=TableName.parse(name),
        places=places,
        parent=parent,
        on=on,
        where=rule.spelled_where,
        keep_shared=rule.shared == "keep",
        action=_action(rule, keep),
        clear=tuple(dict.fromkeys(rule.clear)),
        set=rule.set,
        remove=rule.lists,
        redact=tuple(dict.fromkeys(rule.redact)),
        distinctive_only=bool(rule.distinctive_only),
        objects=rule.objects,
        reason=keep or rule.block or rule.reason or "",
        until=rule.until,
        any_tenant=rule.any_tenant,
        allow_cascade=isinstance(rule, TableSettings) and rule.allow_cascade,
    )
    if mapping.action not in ("keep", "refresh") or places or parent:
        mapping.owners  # noqa: B018 - raises if the fields name nobody
    if mapping.everywhere and rule.distinctive_only is None:
        mapping = replace(mapping, distinctive_only=True)
    listed = bool(rule.remove and user and user.each)
    return replace(mapping, mention=mapping.everywhere or listed or bool(rule.block))


def _action(rule: Rule, keep: str | None) -> Action:
    if keep:
        return "keep"
    if rule.block:
        return "block"
    if isinstance(rule, TableSettings) and rule.refresh:
        return "refresh"
    return "update" if rule.updates else "delete"


def _beneath(
    parent: TableMapping, rule: Rule, places: dict[OwnerField, ColumnPath]
) -> dict[OwnerField, ColumnPath]:
    """Return the fields that a child adds to its parent's. Raises ValueError if they disagree."""
    on = rule.via.on if rule.via else {}
    if parent.decoded:
        raise ValueError(f"no via can follow {parent.name}, whose rule uses decode")
    if not (parent.places or parent.parent) or parent.mention or parent.action == "refresh":
        raise ValueError(f"its parent {parent.name} does not say whose its rows are")
    if parent.identifier and parent.places["user"].column in on.values():
        # The key would stay noted and fenced, although the identifier may pass to someone else.
        raise ValueError(
            f'its key is an identifier; give it as user, with as = "{parent.identifier}"'
        )
    own = dict(places)
    for name, place in places.items():
        if (
            place.column in on
            and not (place.identifier or place.each)
            and parent.places.get(name) == ColumnPath(column=on[place.column])
        ):
            del own[name]  # The key says the same.
        elif name in parent.fields:
            raise ValueError(f"its {name} comes from {parent.name}; remove it here")
    if "tenant" in own or (rule.any_tenant and not parent.owners.any_tenant):
        raise ValueError(f"set the tenant or any_tenant on {parent.lineage[-1].name}, not here")
    return own
