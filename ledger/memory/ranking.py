"""Which of a search's candidates answer the query, and in what order.

A candidate's *relevance* is the share of the query's word weight that it holds, plus part of its
cosine. Relevance admits, and trust orders:

1. Nothing is known unless some candidate is convincing by itself.
2. Candidates far less relevant than the best are dropped.
3. Those about as relevant as the best *lead*. The most trusted of them is the answer, and of
   equally trusted ones the last said, since people correct themselves.
4. The other seats go by *score*, which adds some of the neighbouring turns' relevance: what
   answers a question often shares few words with it.

The constants were fitted on LoCoMo; benchmarks/recall_quality.py measures them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from delenda.ledger.memory.capture.questions import is_bare_question
from delenda.model.memory import TRUST, Origin

COSINE_WEIGHT = 0.7

LIGHT_WORDS = (
    "also call came come could current day ever find gave get give go goes got know like likely "
    "kind look made make many may mention might much name need often one please recent remember "
    "said say see sort take tell thing think time told took type use usual want way went would"
)
"""Common in questions on any subject, so they weigh less however rare they are in one memory."""

_CONVINCING_WORDS = 0.35
_CONVINCING_WORDS_BESIDE_COSINE = 0.5
_CONVINCING_SUM = 0.72
_USUAL_WORDS = 16
_LENGTH_PENALTY = 0.1
_LEADING = 0.85
_ADMITTED = 0.4
_ADMITTED_ALONE = 0.25
_FROM_QUESTION = 0.7
_FROM_NEIGHBOUR = 0.2
_REPLY_WITHIN = timedelta(minutes=30)


@dataclass(slots=True)
class Candidate:
    scope: int
    number: int
    origin: Origin
    content: str = field(repr=False)
    source_key: str
    likeness: int
    """Equal for contents that differ only in case and spacing."""
    size: int
    """How many distinct words it has."""
    ingested: bool
    created_at: datetime
    said_at: datetime
    coverage: float
    """The share of the query's word weight that it holds."""
    cosine: float | None
    relevance: float = 0
    score: float = 0
    convincing: bool = False

    @property
    def only_asks(self) -> bool:
        return self.ingested and self.origin != "observed" and is_bare_question(self.content)


def rank(
    candidates: Sequence[Candidate], *, top_k: int, per_source: int, min_similarity: float
) -> list[Candidate]:
    """The hits, the answer first. None if nothing is convincing."""
    for candidate in candidates:
        _measure(candidate, min_similarity)
    turns = {(each.scope, each.number): each for each in candidates}
    for candidate in candidates:
        candidate.score = candidate.relevance + _from_neighbours(candidate, turns)
    answers = [each for each in candidates if not each.only_asks]
    for reply in answers:
        question = turns.get((reply.scope, reply.number - 1))
        if question and _replies(reply, question):
            reply.convincing |= question.convincing
            reply.relevance = max(reply.relevance, _FROM_QUESTION * question.relevance)
    if not any(each.convincing for each in answers):
        return []

    best = max(each.relevance for each in answers)

    def standing(hit: Candidate) -> tuple[bool, float, float, int]:
        leads = hit.relevance >= _LEADING * best
        within_trust = hit.said_at.timestamp() if leads else hit.score
        return leads, TRUST[hit.origin], within_trust, hit.number

    # Of equal contents the last one stays, which stands highest.
    answer_last = sorted(answers, key=standing)
    distinct = {each.likeness: each for each in answer_last}.values()
    answer = answer_last[-1]
    admitted = sorted(
        (
            each
            for each in distinct
            if each is answer or (each.score >= _ADMITTED * best and _matches(each, best, turns))
        ),
        key=lambda each: (each is answer, each.score, standing(each)),
        reverse=True,
    )
    return sorted(_seat(admitted, per_source)[:top_k], key=standing, reverse=True)


def _measure(candidate: Candidate, min_similarity: float) -> None:
    coverage, cosine = candidate.coverage, candidate.cosine
    length = min(candidate.size / _USUAL_WORDS, 4)
    candidate.relevance = coverage / (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * length)
    if cosine is None:
        candidate.convincing = coverage >= _CONVINCING_WORDS
        return
    candidate.relevance += COSINE_WEIGHT * max(cosine, 0)
    candidate.convincing = (
        cosine >= min_similarity
        or coverage >= _CONVINCING_WORDS_BESIDE_COSINE
        or coverage + cosine >= _CONVINCING_SUM
    )


def _from_neighbours(candidate: Candidate, turns: Mapping[tuple[int, int], Candidate]) -> float:
    total = 0.0
    for step in (-2, -1, 1, 2):
        if neighbour := turns.get((candidate.scope, candidate.number + step)):
            asked = step == -1 and _asks(neighbour, candidate)
            total += neighbour.relevance * (_FROM_QUESTION if asked else _FROM_NEIGHBOUR)
    return total


def _matches(candidate: Candidate, best: float, turns: Mapping[tuple[int, int], Candidate]) -> bool:
    """Whether it has more to show than having been written near a hit."""
    before = turns.get((candidate.scope, candidate.number - 1))
    asked = before is not None and before.convincing and _asks(before, candidate)
    return asked or candidate.relevance >= _ADMITTED_ALONE * best


def _asks(turn: Candidate, following: Candidate) -> bool:
    return (
        {turn.origin, following.origin} == {"user", "assistant"}
        and following.created_at - turn.created_at <= _REPLY_WITHIN
        and ("?" in turn.content or turn.only_asks)
    )


def _replies(reply: Candidate, question: Candidate) -> bool:
    """A question that is no hit itself hands its relevance to the turn that replied to it."""
    return reply.ingested and question.only_asks and _asks(question, reply)


def _seat(best_first: Sequence[Candidate], per_source: int) -> list[Candidate]:
    """Each source's best before any source's second, so that one long source cannot take all."""
    taken: Counter[tuple[int, str]] = Counter()
    rounds: list[list[Candidate]] = [[] for _ in range(per_source)]
    for candidate in best_first:
        source = (candidate.scope, candidate.source_key)
        if taken[source] < per_source:
            rounds[taken[source]].append(candidate)
        taken[source] += 1
    return [candidate for seats in rounds for candidate in seats]
