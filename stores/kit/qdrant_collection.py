"""What one Qdrant collection lets a client ask, and whether its answers are whole.

Strict mode is the default in Qdrant's cloud. It can limit pages, forbid exact counts, and refuse a
filter that no payload index of the right type serves.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from uuid import UUID

from qdrant_client import models

from delenda.model.codes import Code
from delenda.model.statement import Statement
from delenda.stores.base import StoreBlocked, StoreUnavailable

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")
_TYPES = models.PayloadSchemaType


@dataclass(frozen=True)
class Collection:
    name: str
    info: models.CollectionInfo

    @property
    def _strict(self) -> models.StrictModeConfigOutput:
        strict = self.info.config.strict_mode_config
        return strict if strict and strict.enabled else models.StrictModeConfigOutput()

    @property
    def counts_exactly(self) -> bool:
        return self._strict.search_allow_exact is not False

    def page(self, size: int) -> int:
        """A page's IDs become one condition of its deletion, so that limit applies too."""
        limits = (size, self._strict.max_query_limit, self._strict.condition_max_size)
        return min(limit for limit in limits if limit)

    def require_all_visible(self) -> None:
        """Raise while `prevent_unoptimized` may be keeping stored points out of every read."""
        if not self.info.config.optimizer_config.prevent_unoptimized:
            return
        deferred = getattr(self.info.update_queue, "deferred_points", None)
        if deferred or (deferred is None and self.info.status != models.CollectionStatus.GREEN):
            raise StoreUnavailable(
                f"{self.name} hides points until they are optimised (prevent_unoptimized); wait "
                "until it is green or, if it is grey, start its optimisers"
            )

    def require_index(self, path: str) -> None:
        strict = self._strict
        needed = False in (strict.unindexed_filtering_retrieve, strict.unindexed_filtering_update)
        if needed and path not in self.info.payload_schema:
            raise self._needs_index(path)

    def condition(self, path: str, id_: str | None, *, deleting: bool = False) -> models.Condition:
        """Match an ID or, for None, the lack of one. Blocks if strict mode would refuse that."""
        self.require_index(path)
        spellings, strict = _spellings(id_ or ""), self._strict
        if strict.unindexed_filtering_retrieve is False or (
            deleting and strict.unindexed_filtering_update is False
        ):
            index = self.info.payload_schema[path].data_type
            spellings = [value for value in spellings if _serves(index, value)]
            if id_ and not spellings:
                raise self._needs_index(path)
        either: list[models.Condition] = [
            models.FieldCondition(key=path, match=models.MatchValue(value=v)) for v in spellings
        ]
        if not id_:
            either.append(empty(path))
        # `require_tenant_filter` does not look inside a nested filter.
        return either[0] if len(either) == 1 else models.Filter(should=either)

    def unmatched(self, path: str, id_: str | None) -> list[Statement]:
        """Say which type of this ID strict mode lets no filter look for."""
        if not id_ or self._strict.unindexed_filtering_retrieve is not False:
            return []
        index = self.info.payload_schema[path].data_type
        return [
            Statement(
                kind="not_searched",
                subject=f"{self.name}.{path}",
                text=f"points that have the ID as {'a number' if isinstance(v, int) else 'text'}, "
                f"since strict mode lets filters match only the field's {index.value} index",
            )
            for v in _spellings(id_)
            if not _serves(index, v)
        ]

    def _needs_index(self, path: str) -> StoreBlocked:
        return StoreBlocked(
            Code.QDRANT_REJECTED,
            f"{self.name} is in strict mode, which needs a payload index on {path} that suits "
            "this ID; create one, of the type keyword for text",
        )


def empty(path: str) -> models.IsEmptyCondition:
    return models.IsEmptyCondition(is_empty=models.PayloadField(key=path))


def _spellings(id_: str) -> list[str | int]:
    """Qdrant tells 7 from "7", and the host may have stored either. "007" is only ever text."""
    is_number = _INTEGER.fullmatch(id_) and -(2**63) <= int(id_) < 2**63
    return [id_, int(id_)] if is_number else [id_]


def _serves(index: models.PayloadSchemaType, value: str | int) -> bool:
    if isinstance(value, int):
        return index == _TYPES.INTEGER
    if index != _TYPES.UUID:
        return index == _TYPES.KEYWORD
    try:
        UUID(value)
    except ValueError:
        return False
    return True
