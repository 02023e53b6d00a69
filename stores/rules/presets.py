"""The tables of agent frameworks, as mappings.

A preset is a section such as `[stores.app.presets.langgraph]`. It knows its framework's tables, so
the host says only where it puts the owner: under which JSON keys, or in what pattern of ID.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from typing import Self

from pydantic import Field, StrictBool, model_validator

from delenda.model.config_file import Section
from delenda.model.owners import OWNER_FIELDS, OwnerField
from delenda.stores.rules.id_patterns import IdPattern
from delenda.stores.rules.mapping import (
    ColumnPath,
    Name,
    TableMapping,
    TableName,
    TableSettings,
    Via,
    map_table,
)

Tables = Mapping[TableName, TableMapping]

_MEM0_IDS = ("user_id", "agent_id", "run_id")
_NAME_BYTES = 63


class _Preset(Section):
    in_schema: Name = Field(default="public", alias="schema")
    any_tenant: StrictBool = False

    def mappings(self, tables: Tables) -> list[TableMapping]:
        """Map the framework's tables. `tables` are the host's own, which may be their parents."""
        raise NotImplementedError

    def _table(self, table: str) -> TableMapping:
        relation = TableName(self.in_schema, table)
        return TableMapping(str(relation), relation, any_tenant=self.any_tenant)

    def _by_keys(self, table: str, column: str) -> TableMapping:
        """Map a table whose owner is in a JSON column, under the keys that the preset names."""
        keys = {name: key for name in OWNER_FIELDS if (key := getattr(self, name, None))}
        if len(set(keys.values())) < len(keys):
            raise ValueError("two of the owner's fields name the same key")
        places = {name: ColumnPath(column=column, key=(key,)) for name, key in keys.items()}
        return replace(self._table(table), places=places)

    def _by_pattern(self, table: str, column: str, pattern: IdPattern) -> TableMapping:
        """Map a table whose owner is spelled inside one text column."""
        places = dict.fromkeys(pattern.fields, ColumnPath(column=column))
        return replace(self._table(table), places=places, pattern=pattern)

    def _by_parent(self, table: str, parent: TableMapping, **on: str) -> TableMapping:
        """Map a table whose rows belong to the owner of their parent row."""
        return replace(self._table(table), parent=parent, on=on)


class _Keyed(_Preset):
    """The owner is in a JSON column, under these keys."""

    tenant: Name | None = None
    user: Name | None = None
    thread: Name | None = None
    source: Name | None = None


class LangGraph(_Preset):
    tenant: Name | None = None
    user: Name | None = None
    namespaces: tuple[Name, ...] = ()
    """Of the long-term store, such as "memories.{user}". Each covers all beneath it."""

    def mappings(self, tables: Tables) -> list[TableMapping]:
        if not (self.user or self.tenant or self.namespaces):
            raise ValueError("give the user's key in the checkpoints' metadata, or namespaces")
        return [*self._checkpointer(), *self._store()]

    def _checkpointer(self) -> list[TableMapping]:
        if not (self.user or self.tenant):
            return []
        root = self._by_keys("checkpoints", "metadata")
        thread: dict[OwnerField, ColumnPath] = (
            {"thread": ColumnPath(column="thread_id")} if self.user else {}
        )
        root = replace(root, places={**root.places, **thread}, action="lookup")
        # Checkpoints too go by thread: a run that is resumed without the user's ID names no owner.
        checkpoints, *parts = (
            self._by_parent(table, root, thread_id="thread_id")
            for table in ("checkpoints", "checkpoint_blobs", "checkpoint_writes")
        )
        return [root, checkpoints, *(replace(part, may_precede_parent=True) for part in parts)]

    def _store(self) -> list[TableMapping]:
        for first, second in combinations(self.namespaces, 2):
            if not any(
                one != other and not set("{*") & set(one + other)
                for one, other in zip(first.split("."), second.split("."), strict=False)
            ):
                raise ValueError(
                    f"one item could lie in both {first} and {second}, with two owners; "
                    "namespaces must differ in a fixed label"
                )
        # store_vectors follows by the library's own foreign key.
        found = []
        for namespace in self.namespaces:
            mapping = self._by_pattern("store", "prefix", IdPattern.of_namespace(namespace))
            found.append(replace(mapping, name=f"{mapping.name} {namespace}"))
        return found


class Mem0(_Keyed):
    collection: Name = "mem0"
    user: Name | None = "user_id"

    def mappings(self, tables: Tables) -> list[TableMapping]:
        memories = self._by_keys(self.collection, "payload")
        # PostgreSQL cuts a longer name short, and this table is not missed if it is not found.
        table = f"{self.collection}_entities".encode()[:_NAME_BYTES].decode(errors="ignore")
        entities = self._by_keys(table, "payload")
        if entities.relation in (*tables, memories.relation):
            return [memories]
        # An entity is shared by all memories with the same IDs of mem0's, and has no other key.
        omitted = {name for name, place in entities.places.items() if place.key[0] not in _MEM0_IDS}
        narrower = omitted & {"thread", "source"}
        places = {name: place for name, place in entities.places.items() if name not in narrower}
        may_omit = frozenset(omitted)
        return [memories, replace(entities, places=places, may_omit=may_omit, optional=True)]


class LangChain(_Keyed):
    def mappings(self, tables: Tables) -> list[TableMapping]:
        return [self._by_keys("langchain_pg_embedding", "cmetadata")]


class LlamaIndex(_Keyed):
    table_names: tuple[Name, ...] = Field(default=("llamaindex",), min_length=1)
    """As given to PGVectorStore, which lowers them and puts `data_` in front."""

    def mappings(self, tables: Tables) -> list[TableMapping]:
        return [self._by_keys(f"data_{name.lower()}", "metadata_") for name in self.table_names]


class OpenAIAgents(_Preset):
    session_id: Name | None = None
    """A pattern such as "{user}:{thread}"."""
    via: Via | None = None
    sessions_table: Name = "agent_sessions"
    messages_table: Name = "agent_messages"

    @model_validator(mode="after")
    def _one_owner(self) -> Self:
        if (self.session_id is None) == (self.via is None):
            raise ValueError("give either a session_id pattern or via")
        return self

    def mappings(self, tables: Tables) -> list[TableMapping]:
        both = (self.sessions_table, self.messages_table)
        if self.via is None:
            pattern = IdPattern.of_id(self.session_id or "")
            sessions = self._by_pattern(self.sessions_table, "session_id", pattern)
            return [sessions, self._by_parent(both[1], sessions, session_id="session_id")]
        parent = tables.get(TableName.parse(self.via.table))
        if parent is None:
            raise ValueError(f"via names {self.via.table}, which is not mapped")
        settings = TableSettings(via=self.via, any_tenant=self.any_tenant)
        sessions = map_table(self._table(both[0]).name, settings, parent)
        return [sessions, self._by_parent(both[1], sessions, session_id="session_id")]


class Presets(Section):
    langgraph: LangGraph | None = None
    mem0: Mem0 | None = None
    langchain: LangChain | None = None
    llamaindex: LlamaIndex | None = None
    openai_agents: OpenAIAgents | None = None

    def mappings(self, tables: Tables) -> list[TableMapping]:
        """Map every configured preset. Raises ValueError, for a validator to report."""
        found: list[TableMapping] = []
        for name, preset in self:
            try:
                mappings = preset.mappings(tables) if preset else []
                for mapping in mappings:
                    mapping.owners  # noqa: B018 - raises if the fields name nobody
                    if mapping.relation in (*tables, *(other.relation for other in found)):
                        raise ValueError(f"{mapping.relation} is mapped twice; remove one")
            except ValueError as error:
                raise ValueError(f"presets.{name}: {error}") from None
            found += mappings
        return found

    def listed(self) -> dict[str, TableMapping]:
        """By preset, the table whose column `id` is all that ties another store's items to it."""
        return {"mem0": self.mem0.mappings({})[0]} if self.mem0 else {}
