"""A table's section of the configuration, as it is written: its rules' selectors and actions."""

from __future__ import annotations

from collections import Counter
from datetime import date, datetime, time
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    StrictBool,
    StrictInt,
    StrictStr,
    StringConstraints,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from delenda.model.config_file import Section
from delenda.model.owners import OWNER_FIELDS, OwnerField

UNIQUE = "{unique}"
"""In a value of `set`, stands for a random token that differs by row."""


def _printable(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise ValueError("must not be blank, or contain an invisible character")
    return text


Name = Annotated[str, AfterValidator(_printable)]
Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
Constant = (
    StrictStr | StrictBool | StrictInt | float | datetime | date | time | list[Any] | dict[str, Any]
)
Label = StrictStr | StrictBool | StrictInt


class ColumnPath(Section):
    """A column, or a key inside a JSON column. A list of keys is a path."""

    column: Name
    key: tuple[Name, ...] = Field(default=(), min_length=1)
    identifier: Name | None = Field(default=None, alias="as")
    """The column holds this identifier of the person's, such as `email`, and not their ID."""
    each: StrictBool = False
    """The column is a list, and any of its elements may name the person."""
    decode: Literal["django"] | None = None
    """The column holds a session as Django encodes it, and `key` is inside that."""

    @model_validator(mode="before")
    @classmethod
    def _column_alone(cls, value: object) -> object:
        if isinstance(value, str):
            return {"column": value}
        if not isinstance(value, dict | ColumnPath):
            raise ValueError('give a column\'s name, or { column = "…", key = "…" }')
        return value

    @field_validator("key", mode="before")
    @classmethod
    def _key_alone(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value


class Via(Section):
    """The parent table whose row says whose a row of this one is."""

    table: Name
    on: dict[Name, Name] = Field(min_length=1)
    """This table's columns, each with the parent's column that it equals."""


class Objects(Section):
    """The column that names a row's object."""

    column: Name
    store: Name | None = None
    """The store whose bucket holds them. Without one, they are the database's own large objects."""


class Lookup(Section):
    """In `where`: the keys of another table's rows, for keys that differ between databases."""

    table: Name
    column: Name
    where: dict[Name, StrictStr] = Field(min_length=1)

    def __str__(self) -> str:
        return ".".join(self.where.values())


class Rule(Section):
    """Some rows of a table, and the one thing that is done to them. With no action, they go."""

    tenant: ColumnPath | None = None
    user: ColumnPath | tuple[ColumnPath, ...] | None = None
    thread: ColumnPath | None = None
    source: ColumnPath | None = None
    via: Via | None = None
    where: dict[Name, Label | list[Label] | Lookup] = Field(default={}, min_length=1)
    shared: Literal["keep"] | None = None
    any_tenant: StrictBool = False

    clear: tuple[Name, ...] = Field(default=(), min_length=1)
    set: dict[Name, Constant] = Field(default={}, min_length=1)
    remove: tuple[Name, ...] = Field(default=(), min_length=1)
    redact: tuple[Name, ...] = Field(default=(), min_length=1)
    distinctive_only: StrictBool | None = None
    """`redact` leaves names and short values, which may be anyone's words. Unless this is given,
    it does so where it has no selector."""
    block: Reason | None = None
    objects: Objects | None = None
    reason: Reason | None = None
    until: date | None = None

    @field_validator("user", mode="wrap")
    @classmethod
    def _one_or_several(cls, value: object, _: ValidatorFunctionWrapHandler) -> object:
        """Choose the form here, so that a mistake is not reported once for each."""
        if not isinstance(value, list | tuple):
            return None if value is None else ColumnPath.model_validate(value)
        if not value:
            raise ValueError("name at least one column")
        return tuple(dict.fromkeys(map(ColumnPath.model_validate, value)))

    @property
    def users(self) -> tuple[ColumnPath, ...]:
        """The places of which any one may name the user. `remove` alone selects by its lists."""
        if self.user is None:
            return () if self.via else tuple(ColumnPath(column=c, each=True) for c in self.remove)
        return self.user if isinstance(self.user, tuple) else (self.user,)

    @property
    def lists(self) -> tuple[ColumnPath, ...]:
        """The lists of `remove`, each read as its selector reads it, or else as a list of IDs."""
        return tuple(
            place
            for column in dict.fromkeys(self.remove)
            for place in [user for user in self.users if user.each and user.column == column]
            or [ColumnPath(column=column, each=True)]
        )

    @property
    def updates(self) -> bool:
        return bool(self.clear or self.set or self.remove or self.redact)

    @property
    def spelled_where(self) -> dict[str, tuple[str | Lookup, ...]]:
        return {
            column: (values,)
            if isinstance(values, Lookup)
            else tuple(
                str(value).lower() if isinstance(value, bool) else str(value)
                for value in (values if isinstance(values, list) else [values])
            )
            for column, values in self.where.items()
        }

    @property
    def label(self) -> str:
        """What tells this rule from its table's others: the columns by which it selects."""
        columns = [".".join([user.column, *user.key]) for user in self.users]
        columns = columns or list(self.via.on if self.via else self.redact)
        wheres = [
            f"{column} = {'|'.join(map(str, values))}"
            for column, values in self.spelled_where.items()
        ]
        return ", ".join(dict.fromkeys([*columns, *wheres]))

    def places(self, user: ColumnPath | None) -> dict[OwnerField, ColumnPath]:
        """Where each of the owner's fields is, given one of `users`."""
        found = {name: user if name == "user" else getattr(self, name) for name in OWNER_FIELDS}
        return {name: place for name, place in found.items() if place}

    @model_validator(mode="after")
    def _selects_soundly(self) -> Self:
        for user in self.users or [None]:
            if len({*self.places(user).values()}) < len(self.places(user)):
                raise ValueError("two of the owner's fields name the same column")
        if any(place.identifier or place.each for place in self.places(None).values()):
            raise ValueError("only user takes as or each")
        if any(place.decode for place in (*self.users, *self.places(None).values())):
            (user, *others) = self.users or [ColumnPath(column="none")]
            alone = self.model_fields_set <= {"user", "any_tenant"} and not isinstance(
                self, Mention
            )
            if not (alone and user.key) or others or user.identifier or user.each:
                raise ValueError("decode goes with one user column and its key, and nothing else")
        if self.shared and not self.via:
            raise ValueError("shared goes with a via to the table whose rows point here")
        if [] in self.where.values():
            raise ValueError("where needs at least one value for each column")
        return self

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if self.block and (self.updates or self.objects or self.reason or self.until):
            raise ValueError("block changes nothing, so it takes no other action, reason or until")
        lists = (self.clear, self.set, self.remove, self.redact)
        for column, times in Counter(c for each in lists for c in dict.fromkeys(each)).items():
            if times > 1:
                raise ValueError(f"{column} is under two of clear, set, remove and redact")
        others = self.clear or self.set or self.objects or self.thread or self.source
        if self.redact and others and not (self.users or self.via):
            raise ValueError("only redact needs no selector; give user or via for the rest")
        if self.distinctive_only is not None and not self.redact:
            raise ValueError("distinctive_only goes with redact")
        if self.objects and self.updates and self.objects.column not in (*self.clear, *self.set):
            raise ValueError(f"the row stays, so clear or set {self.objects.column} as well")
        if (self.reason or self.until) and not self._keeps_rows():
            raise ValueError("reason and until say why rows stay, but this rule deletes them")
        return self

    def _keeps_rows(self) -> bool:
        return self.updates or bool(self.shared)


class Mention(Rule):
    """A rule under `also`."""

    owns: StrictBool = False
    """Its rows are the person's own too, so that a `via` to this table follows them."""

    @model_validator(mode="after")
    def _names_someone(self) -> Self:
        if not (self.users or self.via or self.redact):
            raise ValueError("give user or via, to say how these rows mention the person")
        if self.owns and (self.block or self.remove or not (self.users or self.via)):
            raise ValueError("owns needs user or via, and goes with neither block nor remove")
        return self


class TableSettings(Rule):
    """One table's section of the configuration: the rule for its rows' owner, and `also`."""

    keep: Reason | None = None
    refresh: StrictBool = False
    allow_cascade: StrictBool = False
    """A foreign key may take this table's rows although they are someone else's."""
    allow_updates: StrictBool | None = None
    """A fenced owner's rows may be updated. If not given, the store's setting decides."""
    late_rows: Literal["refuse", "drop"] = "refuse"
    """What becomes of a fenced owner's new row: its statement fails, or goes on without it."""
    also: tuple[Mention, ...] = Field(default=(), min_length=1)

    @property
    def only_also(self) -> bool:
        """Whether the section gives its rows no owner, and so only lists mentions."""
        options = {"any_tenant", "allow_cascade", "allow_updates", "late_rows"}
        return bool(self.also) and self.model_fields_set <= {"also", *options}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        acts = self.updates or self.block or self.objects or self.shared or self.allow_cascade
        if self.keep and (acts or self.refresh or self.reason):
            raise ValueError(
                "keep leaves the table alone, so it takes no clear or allow_cascade, nor any other "
                "action; put those under also"
            )
        if self.late_rows == "drop" and (self.keep or self.refresh or self.block or self.only_also):
            raise ValueError("late_rows drops the person's own rows, and this table purges none")
        if self.refresh and (acts or self.also or self.via):
            raise ValueError("refresh rebuilds the whole view, so it takes no via or other action")
        return self

    def _keeps_rows(self) -> bool:
        return bool(self.keep) or super()._keeps_rows()
