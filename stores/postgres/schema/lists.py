"""Lists of IDs, in an array or in JSON: reading their elements, and taking some out.

In JSON, the list is the first array on the way along the key's path, and the rest of the path is
read in each element. So the key `id` reads `[{"id": 7}]`, and `managers` reads `{"managers": [7]}`.
"""

from __future__ import annotations

from collections.abc import Callable

from delenda.database.sql import identifier, literal
from delenda.stores.postgres.schema.catalog import Column
from delenda.stores.postgres.schema.id_types import JsonReader, Reader, Type

Test = Callable[[str], str]
"""From the spelling of an element to a condition."""


class ListReader(Reader):
    """Reads the IDs in a list. It has no one `text`: use `elements`, or `any`."""

    def elements(self, row: str, name: str) -> str:
        """Build a FROM item `name (id)`, with each element's spelling. It fails on no row."""
        raise NotImplementedError

    def without(self, value: str, unwanted: Test) -> str:
        """Build the list `value`, less the unwanted elements, with the others in their order."""
        raise NotImplementedError

    def any(self, row: str, test: Test) -> str:
        """Build `EXISTS (SELECT FROM <elements> AS e WHERE <test of e.id>)`."""
        return f"EXISTS (SELECT FROM {self.elements(row, 'e')} WHERE {test('e.id')})"

    def has_twins(self, value: str) -> bool:
        return False

    def near(self, row: str, text: str) -> str:
        return self.any(row, lambda id: f"{id} = {text}")

    def _spell(self, row: str) -> str:
        raise TypeError("a list has no one spelling")


class ArrayReader(ListReader):
    def __init__(self, name: str, column: Column, type_: Type) -> None:
        super().__init__(name, column, type_)
        self.exact = True

    def elements(self, row: str, name: str) -> str:
        """Build `LATERAL (SELECT item::text FROM unnest(r.ids) AS item) AS name (id)`."""
        found = f"SELECT {self._spelling('u.item')} FROM unnest({self.value(row)}) AS u (item)"
        return f"LATERAL ({found}) AS {name} (id)"

    def near(self, row: str, text: str) -> str:
        """Build a condition that a GIN index serves: `r.ids @> ARRAY[<text>::bigint] AND …`."""
        exact = super().near(row, text)
        if self.column.type not in ("_int8", "_text", "_varchar", "_uuid", "_int4"):
            return exact
        value = self.type.parse(text)
        if self.column.type == "_int4":
            value = f"CASE WHEN {value} BETWEEN {-(2**31)} AND {2**31 - 1} THEN {value} END"
        wanted = f"ARRAY[{value}]::{identifier(self.column.type_schema, self.column.type)}"
        if self.column.collation:
            wanted += f" COLLATE {self.column.collation}"
        return f"{self.value(row)} @> {wanted} AND {exact}"

    def without(self, value: str, unwanted: Test) -> str:
        """Build `ARRAY(SELECT item FROM unnest(<value>) … WHERE NOT <unwanted> ORDER BY n)`."""
        items = f"unnest({value}) WITH ORDINALITY AS u (item, n)"
        test = unwanted(self._spelling("u.item"))
        rest = f"ARRAY(SELECT u.item FROM {items} WHERE ({test}) IS NOT TRUE ORDER BY u.n)"
        found = f"EXISTS (SELECT FROM {items} WHERE {test})"
        return f"CASE WHEN {found} THEN {rest} ELSE {value} END"

    def _spelling(self, item: str) -> str:
        return f'({self.type.spell(item)} COLLATE "C")'


class JsonListReader(ListReader):
    def __init__(self, name: str, column: Column, path: tuple[str, ...]) -> None:
        super().__init__(name, column)
        self.path = path

    def elements(self, row: str, name: str) -> str:
        """Build `LATERAL (SELECT item ->> 'id' FROM jsonb_array_elements(r.members) …) AS name`."""
        document = JsonReader(self.name, self.column, ()).readable(row)
        found = " UNION ALL ".join(
            f"SELECT {self._spelling('u.item', n)} FROM {self._items(document, n)}"
            for n in self._depths
        )
        return f"LATERAL ({found}) AS {name} (id)"

    def without(self, value: str, unwanted: Test) -> str:
        """Build `CASE WHEN <it has one> THEN (SELECT jsonb_agg(item ORDER BY n) …) ELSE … END`."""
        kind, branches = self.column.type, []
        for n in self._depths:
            items, test = self._items(value, n), unwanted(self._spelling("u.item", n))
            rest = (
                f"(SELECT coalesce({kind}_agg(u.item ORDER BY u.n), '[]') "
                f"FROM {items} WHERE ({test}) IS NOT TRUE)"
            )
            if n:
                path = ", ".join(map(literal, self.path[:n]))
                rest = f"jsonb_set(({value})::jsonb, ARRAY[{path}], {rest}::jsonb)::{kind}"
            branches.append(f"WHEN EXISTS (SELECT FROM {items} WHERE {test}) THEN {rest}")
        return f"CASE {' '.join(branches)} ELSE {value} END"

    @property
    def _depths(self) -> range:
        """How many of the path's keys may lie before the list."""
        return range(len(self.path) + 1)

    def _items(self, document: str, depth: int) -> str:
        kind, found = self.column.type, _follow(document, self.path[:depth])
        listed = f"CASE WHEN {kind}_typeof({found}) = 'array' THEN {found} END"
        return f"{kind}_array_elements({listed}) WITH ORDINALITY AS u (item, n)"

    def _spelling(self, item: str, depth: int) -> str:
        """Build an element's spelling. As under a key, `"7"`, `7` and `7.0` are one ID."""
        found = _follow(item, self.path[depth:])
        text, zeros = f"({found} #>> '{{}}')", literal(r"\.0+$")
        return (
            f"((CASE {self.column.type}_typeof({found}) WHEN 'string' THEN {text} "
            f"WHEN 'number' THEN regexp_replace({text}, {zeros}, '') END) COLLATE \"C\")"
        )


def _follow(document: str, path: tuple[str, ...]) -> str:
    return f"(({document}){''.join(f' -> {literal(key)}' for key in path)})"
