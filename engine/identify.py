"""Noting a person's identifiers, and making sure that they are nobody else's.

They are read before any fence is raised, so that they can be fenced. They are read again just
before the purge begins, since they may have changed until the drain; a new one sends every store
back to its fence. From then on the account may be gone, so what was noted stands.

A request that runs again has only their hashes. See `recovery.identifiers`.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from delenda.engine.batch import RequestBatch
from delenda.engine.recovery import identifiers as recovery
from delenda.engine.sole_use import require_unshared, shared_among
from delenda.ledger.requests import identifiers
from delenda.model.codes import Code
from delenda.model.person import Identifier
from delenda.model.request import Request
from delenda.model.statement import Statement
from delenda.stores.base import Job, Results, Store, StoreBlocked

_NO_ACCOUNT = Statement(
    kind="not_searched",
    subject="identifiers",
    text="no account had this ID, so its identifiers were not known, and nothing was found by them",
)


def needs_identifying(batch: RequestBatch, request: Request) -> bool:
    """Whether a fence is to be raised, an earlier attempt failed, or the ledger lost a value."""
    if any(store.stage == "pending" or store.holds_up for store in request.stores.values()):
        return True
    return request.run == 1 and bool(identifiers.lost(batch.ledger.keys, request))


async def identify(batch: RequestBatch, requests: Sequence[Request]) -> set[tuple[Request, str]]:
    """Bring the requests' identifiers up to date, and return each request and store that failed."""
    person = batch.configuration.config.person
    if person is None:
        return set()
    name = person.store
    people = [
        request
        for request in requests
        if batch.targets[request].is_person and not (request.undecided or _has_none(request))
    ]
    failed = await recovery.find_restored(batch, people)
    unhindered = set(people) - {request for request, _ in failed}
    wanted = [r for r in people if r in unhindered and not r.stores[name].waived]
    wanted = [r for r in wanted if r.run == 1 or recovery.was_restored(r)]
    failed |= {(request, name) for request in wanted}

    def note(request: Request, name: str, found: Collection[Identifier]) -> None:
        failed.remove((request, name))
        before = identifiers.noted(batch.ledger.keys, request)
        identifiers.note(batch.ledger.keys, request, found)
        if set(found) - before:
            for store in request.stores.values():
                if store.stage != "pending" and not (store.exempt or store.acknowledged):
                    store.go_back("pending")

    due = batch.due(lambda request, store, _: store == name, wanted, held_up=True)
    await batch.run("identify", due, partial(_look_up, batch, due.get(name, [])), note)
    return failed


def _has_none(request: Request) -> bool:
    """Whether its purge began with none noted. What the account has now, the purge put there."""
    noted = request.sealed_identifiers is not None
    return bool(request.purge_started_at) and noted and not request.identifier_keys


async def _look_up(
    batch: RequestBatch, requests: Sequence[Request], store: Store[Any], jobs: list[Job]
) -> Results[Collection[Identifier]]:
    keys, directory = batch.ledger.keys, batch.configuration.directory
    assert directory is not None
    targets = {request: batch.targets[request] for request in requests}
    known = {request: identifiers.noted(keys, request) for request in requests}
    users = [
        r for r in requests if r.kind == "user" and (r.run == 1 or r.stores[store.name].restored)
    ]
    read = dict(zip(users, await directory.identifiers([targets[r] for r in users]), strict=True))
    for request, found in read.items():
        # A purge may have put something else in their place.
        spent = request.purge_started_at and request.identifier_keys
        known[request] |= {
            each
            for each in found or ()
            if not spent or keys.blind_identifier(each) in request.identifier_keys
        }
    await recovery.recognise(batch, known)
    everyone = sorted(set[Identifier]().union(*known.values()))
    holders = dict(zip(everyone, await directory.accounts(everyone), strict=True))

    results: Results[Collection[Identifier]] = []
    for request, job in zip(requests, jobs, strict=True):
        target, own = targets[request], {each: holders[each] for each in known[request]}
        if request.run > 1:
            shared = shared_among(batch.configuration, target, own)
            job.statements.extend(recovery.passed_on(shared))
            own = {each: accounts for each, accounts in own.items() if each not in shared}
        elif set(request.identifier_keys) - identifiers.hashes(keys, own):
            results.append(_lost(store.name))
            continue
        elif request in read and read[request] is None and not request.identifier_keys:
            job.statements.append(_NO_ACCOUNT)
        try:
            results.append(require_unshared(batch.configuration, target, own))
        except StoreBlocked as objection:
            results.append(objection)
    return results


def _lost(store: str) -> StoreBlocked:
    return StoreBlocked(
        Code.IDENTIFIER_LOST,
        "the ledger was restored without this person's identifiers; give each again with `delenda "
        f"delete --identifier NAME=VALUE`, or use `delenda waive --store {store}`",
    )
