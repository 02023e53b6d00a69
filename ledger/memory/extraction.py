"""From a source's text to records, through the host's functions or the plain default."""

from __future__ import annotations

import asyncio
import inspect
import re
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any

from delenda.ledger.memory import checks
from delenda.ledger.memory.jobs import Attempt
from delenda.ledger.memory.records import RecordBatch, is_recallable
from delenda.ledger.memory.sources import BETWEEN_PASSAGES
from delenda.model.errors import ConfigError, InvalidInput
from delenda.model.memory import MAX_BATCH_RECORDS, Fact, Origin, Proposal

# Small enough that the longest contents and embeddings fit in a batch.
_CHUNK = 200

# The longest start of the text that fits, ending with the text, a paragraph, a sentence or a word.
_PIECE = re.compile(
    r"(?=\S)(?:.{1,1000}\Z|.{200,1000}(?=\n\r?\n)|.{200,1000}(?<=[.!?\n])(?=\s)"
    r"|.{200,1000}(?=\s)|.{1000})",
    re.DOTALL,
)


def pieces(text: str, origin: Origin) -> Iterator[Fact]:
    """The default extraction: the text verbatim, in pieces of at most 1,000 characters."""
    for match in _PIECE.finditer(text):
        content = match[0].rstrip()
        yield Fact(content, match.start(), match.start() + len(content))


@dataclass(frozen=True)
class Extractor:
    threads: Executor
    extract: Callable[[str, Origin], Any] = pieces
    embed: Callable[[list[str]], Any] | None = None

    async def batches(self, attempt: Attempt) -> list[RecordBatch]:
        found: list[tuple[Proposal, tuple[int, int], bool]] = []
        offset = 0
        for origin, text in attempt.passages:
            recallable = is_recallable(origin, text)
            for item in await call(self.threads, self.extract, text, origin):
                fact = _locate(item, text)
                proposal = Proposal(
                    content=fact.content, source_id=attempt.source_id, origin=origin
                )
                found.append((proposal, (offset + fact.start, offset + fact.end), recallable))
            if len(found) > MAX_BATCH_RECORDS:
                raise InvalidInput(f"a source gives at most {MAX_BATCH_RECORDS:,} records")
            offset += len(text) + len(BETWEEN_PASSAGES)

        batches = []
        for start in range(0, len(found), _CHUNK):
            chunk = found[start : start + _CHUNK]
            embeddings: list[Any] = [None] * len(chunk)
            if self.embed:
                embeddings = await call(
                    self.threads, self.embed, [item[0].content for item in chunk]
                )
            batches.append(RecordBatch(attempt.place))
            for (proposal, span, recallable), embedding in zip(chunk, embeddings, strict=True):
                batches[-1].add(replace(proposal, embedding=embedding), span, recallable)
                await asyncio.sleep(0)
        return batches


async def call(
    threads: Executor | None, function: Callable[..., Any], *arguments: object
) -> list[Any]:
    """What a host's function gives. It may block, be a generator or be async."""
    run = asyncio.get_running_loop().run_in_executor
    result = await run(threads, function, *arguments)
    if inspect.isawaitable(result):
        result = await result
    return await run(threads, checks.listed, "result", result, MAX_BATCH_RECORDS)


async def embed_all(function: Callable[..., Any], texts: list[str]) -> list[Any]:
    vectors: list[Any] = []
    for start in range(0, len(texts), _CHUNK):
        vectors += await call(None, function, texts[start : start + _CHUNK])
    if len(vectors) != len(texts):
        raise ConfigError("memory.embed must return one vector for each text")
    return vectors


def _locate(item: object, text: str) -> Fact:
    if isinstance(item, str):
        start = text.find(item)
        return Fact(item, 0, len(text)) if start < 0 else Fact(item, start, start + len(item))
    if isinstance(item, Fact) and 0 <= item.start < item.end <= len(text):
        return item
    raise InvalidInput("an extraction function returns strings, or facts that lie within the text")
