"""Receipts, and the keys that verify them."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from delenda.model.errors import DelendaError, InvalidInput
from delenda.service.cli import display
from delenda.service.cli.common import (
    REFUSED,
    Json,
    OperationId,
    emit,
    fail,
    say,
    warn,
    with_client,
)

if TYPE_CHECKING:
    from delenda.client import Delenda
    from delenda.model.receipt import Receipt
    from delenda.model.status import DeletionStatus

keys = typer.Typer(help="The keys that sign receipts.", no_args_is_help=True)


def receipt(
    operation_id: OperationId,
    every: Annotated[
        bool, typer.Option("--all", help="Also the later ones, one to a line.")
    ] = False,
    certificate: Annotated[
        bool,
        typer.Option(
            "--certificate", help="Write it in plain words, to certificate-ID.html in this folder."
        ),
    ] = False,
    as_json: Json = False,
) -> None:
    """Print a completed request's signed receipt, as a compact JWS."""
    if certificate:
        file = with_client(lambda client: _write_certificate(client, operation_id), as_json)
        emit({"operation_id": operation_id, "certificate": file}) if as_json else say(file)
        return

    async def work(client: Delenda) -> tuple[list[str], DeletionStatus]:
        return await client.receipts(operation_id), await client.status(operation_id)

    signed, status = with_client(work, as_json)
    if as_json:
        fields = {"operation_id": operation_id, "receipt": signed[0], "later_receipts": signed[1:]}
        emit(fields | ({"withdrawn_at": status.withdrawn_at} if status.withdrawn_at else {}))
    else:
        say("\n".join(signed if every else signed[:1]))
    if status.withdrawn_at:
        warn("delenda: this request was withdrawn, so its data may be back; see its last receipt")
    elif status.running_again:
        warn(f"delenda: a {status.cause} is running this request again, so its data may be back")


async def _write_certificate(client: Delenda, operation_id: str) -> str:
    from delenda.service.certificate.page import certificate_of

    page = await certificate_of(client, operation_id)
    try:
        Path(page.file_name).write_text(page.html, encoding="utf-8")
    except OSError as error:
        raise InvalidInput(f"cannot write {page.file_name} here: {error.strerror}") from None
    return page.file_name


@keys.command()
def jwks(as_json: Json = False) -> None:
    """Print the public keys, retired ones too."""
    from delenda.admin import signing

    try:
        emit(signing.jwks())
    except DelendaError as error:
        fail(error, as_json)


@keys.command()
def rotate(as_json: Json = False) -> None:
    """Sign with a new key from now on. Earlier receipts still verify."""
    from delenda.admin import signing

    try:
        kid = signing.rotate()
    except DelendaError as error:
        fail(error, as_json)
    emit({"kid": kid}) if as_json else say(f"Receipts are now signed with the key {kid}.")


def verify(
    file: Annotated[Path, typer.Argument(help="A file that holds one receipt.")],
    jwks_file: Annotated[Path, typer.Option("--jwks", help="The output of `keys jwks`.")],
    as_json: Json = False,
) -> None:
    """Check a receipt's signature, offline, and show what it says."""
    from delenda import verify_receipt

    try:
        try:
            public_keys = json.loads(_read(jwks_file))
        except (json.JSONDecodeError, RecursionError):
            raise InvalidInput(f"{jwks_file} is not JSON; use `delenda keys jwks`") from None
        verified = verify_receipt(_read(file), public_keys)
    except DelendaError as error:
        warn(f"delenda: not verified: {error}")
        if as_json:
            emit({"verified": False, "error": {"code": error.code, "message": str(error)}})
        raise typer.Exit(REFUSED) from None
    emit({"verified": True, "receipt": verified}) if as_json else _show(verified)


def _read(path: Path) -> str:
    from delenda.admin.signing import MAX_RECEIPT_BYTES

    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_RECEIPT_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InvalidInput(f"{path} is not UTF-8 text; save it as UTF-8") from None
    if len(text) > MAX_RECEIPT_BYTES:
        raise InvalidInput(f"{path} is larger than {MAX_RECEIPT_BYTES:,} bytes")
    return text


def _show(verified: Receipt) -> None:
    from delenda.service.certificate import wording

    if withdrawn := verified.withdrawn:
        say(
            f"Verified: {verified.operation_id} was WITHDRAWN by {withdrawn.by} at "
            f"{display.moment(withdrawn.at)}. This is no proof of erasure."
        )
        say(f"Not promised: {'; '.join(verified.not_promised)}.")
        return
    say(
        f"Verified: {verified.operation_id} completed at "
        f"{display.moment(verified.steps.completed_at)} "
        f"({verified.outcome}; generation {verified.generation})."
    )
    if verified.number > 1:
        say(
            f"This is receipt {verified.number}, of a {verified.cause} that deleted again. "
            "It counts only what that run deleted."
        )
    rows = [
        (s.name, s.state, "not counted" if s.deleted is None else s.deleted, s.fence, s.evidence)
        for s in verified.stores
    ]
    display.show(display.table(("store", "state", "deleted", "fence", "evidence"), rows))
    for store in verified.stores:
        for name, why in store.kept.items():
            say(f"Kept in {store.name}/{name}: {why}")
        for name in store.not_applicable:
            say(f"Not applicable: {store.name}/{name}")
        for name, decision in store.waived_mappings.items():
            say(f"Waived by {decision.by}: {store.name}/{name}")
        if store.waived:
            say(f"Waived by {store.waived.by}: {store.name}")
        if store.acknowledged:
            say(f"Acknowledged by {store.acknowledged.by}: {store.name}")
    for line in wording.anonymised(verified):
        say(f"Anonymised in {line.store}/{line.place}: {line.count:,}")
    for store in verified.stores:
        for said in store.statements:
            count = "" if said.count is None else f" ({said.count:,})"
            until = f", until {said.until}" if said.until else ""
            kind = said.kind.replace("_", " ").capitalize()
            say(f"{kind}, {store.name}/{said.subject}: {said.text}{count}{until}")
    say(f"Not promised: {'; '.join(verified.not_promised)}.")
