"""Recall, and the short-lived tokens that lead from an answer to its evidence."""

from __future__ import annotations

import base64
import json
import time
from collections.abc import Iterable
from contextlib import suppress

import asyncpg

from delenda.ledger.database import Connection
from delenda.ledger.memory import checks, jobs, records
from delenda.ledger.memory.place import Place, transaction
from delenda.ledger.memory.sources import BETWEEN_PASSAGES
from delenda.ledger.sql import identifier, queries
from delenda.model.errors import ConfigError, InvalidInput, InvalidToken, StaleGeneration
from delenda.model.memory import MAX_QUERY_CHARS, MAX_TOKEN_SECONDS, MAX_TOP_K, TRUST, Recalled

SQL = queries(__file__)

_BY_TRUST = sorted(TRUST, key=TRUST.__getitem__, reverse=True)
_SEARCHES = 5
_LONGEST_TOKEN = 256


async def recall(
    place: Place,
    query: str,
    embedding: Iterable[float] | None,
    top_k: int,
    per_source: int,
    min_similarity: float,
    token_seconds: float,
) -> Recalled:
    vector = None if embedding is None else checks.unit_vector(embedding)
    if query != "" or vector is None:
        checks.text("query", query, MAX_QUERY_CHARS)
    checks.whole("top_k", top_k, 1, MAX_TOP_K)
    checks.whole("cap per source", per_source, 1, MAX_TOP_K)
    if not (isinstance(min_similarity, int | float) and -1 <= min_similarity <= 1):
        raise InvalidInput("the least similarity is a cosine, from -1 to 1")
    if not (isinstance(token_seconds, int | float) and 0 < token_seconds <= MAX_TOKEN_SECONDS):
        raise InvalidInput(f"a token lasts more than 0 and at most {MAX_TOKEN_SECONDS} seconds")

    found: list[asyncpg.Record] = []
    async with transaction(place.ledger) as db:
        await db.execute(SQL["settings"])
        scope = await db.fetchrow(SQL["scope"], place.path, place.generation)
        if scope and (withheld := scope["withheld"]) is not None:
            search = SQL["search"].format(similarity=_similarity(scope["pgvector"]))
            # A record that fails its signature must not take a seat, so search again without it.
            for _ in range(_SEARCHES):
                rows = await db.fetch(
                    search,
                    *(scope["id"], place.generation, query, vector, min_similarity),
                    *(withheld, scope["records"], _BY_TRUST, per_source, top_k),
                )
                forged = [row["number"] for row in rows if not records.decode(place, row).verified]
                found = [row for row in rows if row["number"] not in forged]
                if not forged:
                    break
                withheld += forged
    expires = time.time() + token_seconds
    return Recalled(
        known=bool(found),
        answer=found[0]["content"] if found else None,
        evidence_count=len(found),
        evidence_refs=[_mint(place, row["number"], expires) for row in found],
    )


async def read(place: Place, token: str, whole_source: bool) -> str:
    number = _open(place, token)
    async with transaction(place.ledger) as db:
        await db.execute(jobs.SQL["admit"], place.path, place.generation, [])
        scope = await db.fetchrow(SQL["scope"], place.path, place.generation)
        if scope and scope["withheld"] is not None and number not in scope["withheld"]:
            text = await _text(db, place, scope["id"], number, scope["withheld"], whole_source)
            if text is not None:
                return text
    raise InvalidToken("this token's record is no longer active, or was deleted; recall again")


async def _text(
    db: Connection, place: Place, scope: int, number: int, withheld: list[int], whole_source: bool
) -> str | None:
    row = await db.fetchrow(SQL["record"], scope, number, withheld)
    if row is None or not records.decode(place, row).verified:
        return None
    if row["spans"] is not None:
        source = BETWEEN_PASSAGES.join(text for _, text in row["spans"])
        return source if whole_source else source[row["span_start"] : row["span_end"]]
    if not whole_source:
        return str(row["content"])
    siblings = await db.fetch(SQL["siblings"], scope, row["source_key"], place.generation, withheld)
    decoded = (records.decode(place, sibling) for sibling in siblings)
    return BETWEEN_PASSAGES.join(record.content for record in decoded if record.verified)


def _similarity(pgvector_schema: str | None) -> str:
    if pgvector_schema is None:
        return SQL["similarity_in_sql"]
    return SQL["similarity_by_pgvector"].format(schema=identifier(pgvector_schema))


def _mint(place: Place, number: int, expires: float) -> str:
    claims = json.dumps([number, place.generation, expires]).encode()
    return _spell(place.ledger.keys.seal(claims, f"read/{place.path}"))


def _open(place: Place, token: str) -> int:
    claims = None
    if isinstance(token, str) and len(token) <= _LONGEST_TOKEN:
        with suppress(ValueError, ConfigError):
            sealed = base64.urlsafe_b64decode(token + "==")
            # The decoder overlooks some changes, such as to the last character's spare bits.
            if _spell(sealed) == token:
                claims = json.loads(place.ledger.keys.unseal(sealed, f"read/{place.path}"))
    if claims is None:
        raise InvalidToken("this token was altered, or is for another scope; recall again")
    number, generation, expires = claims
    if generation != place.generation:
        raise StaleGeneration("this scope was deleted meanwhile; recall again with a new writer")
    if time.time() >= expires:
        raise InvalidToken("this token has expired; recall again")
    return int(number)


def _spell(sealed: bytes) -> str:
    return base64.urlsafe_b64encode(sealed).rstrip(b"=").decode()
