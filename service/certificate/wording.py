"""What a receipt's fields mean to someone who has never heard of Delenda."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime

from delenda.model.progress import Decision
from delenda.model.receipt import Receipt, StoreReceipt
from delenda.model.statement import StatementKind

SUBJECTS = {
    "user": "one person's data",
    "identifier": "the data of one person who has no account",
    "thread": "one conversation",
    "scope": "one part of an account's data",
    "source": "one source of an assistant's memory, and what was derived from it",
    "tenant": "a whole account's data",
}
FENCES = {
    "enforced": "refused by the database",
    "cooperative": "refused if the writing program asks first",
    "none": "not prevented",
}
_NOT_PROMISED = {
    "erasure from WAL, dead tuples, replicas, snapshots, backups, logs or disks": (
        "erasure from backups, snapshots, replicas, logs (the database's own too), "
        "or space on disks that has yet to be overwritten"
    ),
    "copies that model providers or people's screens hold": (
        "erasure of copies that providers of AI models, or people's own devices, hold"
    ),
    "stores that are not configured": "anything about systems that are not named here",
}


@dataclass(frozen=True)
class Line:
    """One thing about one place."""

    store: str
    place: str
    text: str = ""
    count: int | None = None
    at: datetime | None = None
    until: date | None = None


def verdict(receipt: Receipt) -> str:
    """The one sentence that a reader in a hurry takes away, so it must not overstate."""
    if receipt.outcome == "partial" or any(waivers(receipt)):
        return "Partly deleted: some systems were passed over, and may still hold the data."
    limited = any(kept(receipt)) or any(doubts(receipt))
    if receipt.outcome == "not_found":
        return "Nothing was found to delete" + (", within the limits below." if limited else ".")
    return "Deleted, with the exceptions and limits below." if limited else "Deleted."


def cause(later: Receipt) -> str:
    """Why the request ran again. A recheck may have found no data, and only a fence gone."""
    if later.cause == "replay":
        return "The deletion was repeated after a restore from a backup"
    if later.outcome == "erased":
        return "A later check found data again, and the deletion was repeated"
    return "The deletion was repeated after a later check"


def proof(store: StoreReceipt) -> str:
    if store.state == "waived":
        return "Not confirmed: passed over"
    if store.state == "not_applicable":
        return "Not asked: it does not store data by this kind of subject"
    if store.evidence == "readback":
        return "Read again afterwards, and nothing was left"
    if store.evidence == "attested":
        return "A person's word; not read again"
    return "The system's own word; not read again"


def deleted(receipt: Receipt) -> list[Line]:
    return [
        Line(store.name, place, count=count)
        for store in receipt.stores
        for place, count in store.counts.items()
        if count and store.evidence == "readback"
    ]


def anonymised(receipt: Receipt) -> list[Line]:
    return [
        Line(store.name, place, count=count)
        for store in receipt.stores
        for place, count in store.anonymised.items()
        if count
    ]


def kept(receipt: Receipt) -> Iterator[Line]:
    for store in receipt.stores:
        yield from (Line(store.name, place, why) for place, why in store.kept.items())
    yield from statements(receipt, "kept", "allowed")


def doubts(receipt: Receipt) -> Iterator[Line]:
    """Where data may remain although nobody chose to keep it."""
    yield from statements(receipt, "dropped", "uncovered", "not_searched", "weaker")
    for store in receipt.stores:
        for place in store.not_applicable:
            yield Line(
                store.name, place, "Not asked: it does not store data by this kind of subject"
            )


def statements(receipt: Receipt, *kinds: StatementKind) -> Iterator[Line]:
    leads = {
        "uncovered": "Not covered: ",
        "not_searched": "Not searched: ",
        "weaker": "Weaker: ",
        "dropped": "Given up: ",
    }
    for store in receipt.stores:
        for said in store.statements:
            if said.kind in kinds:
                text = leads.get(said.kind, "") + said.text
                yield Line(store.name, said.subject, text, said.count, said.at, said.until)


def waivers(receipt: Receipt) -> Iterator[tuple[str, Decision]]:
    for store in receipt.stores:
        if store.waived:
            yield store.name, store.waived
        for place, decision in store.waived_mappings.items():
            yield f"{store.name}: {place}", decision


def not_promised(receipt: Receipt) -> list[str]:
    return [_NOT_PROMISED.get(limit, limit) for limit in receipt.not_promised]
