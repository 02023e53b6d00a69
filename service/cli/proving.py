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
    from delenda.ledger.keys import Keys
    from delenda.model.receipt import Receipt

keys = typer.Typer(help="The keys that sign receipts.", no_args_is_help=True)


def receipt(
    operation_id: OperationId,
    every: Annotated[
        bool, typer.Option("--all", help="Also those of rechecks and replays, one to a line.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Print a completed request's signed receipt, as a compact JWS."""
    signed = with_client(lambda client: client.receipts(operation_id), as_json)
    if as_json:
        emit({"operation_id": operation_id, "receipt": signed[0], "later_receipts": signed[1:]})
    else:
        say("\n".join(signed if every else signed[:1]))


@keys.command()
def jwks(as_json: Json = False) -> None:
    """Print the public keys, retired ones too."""
    try:
        emit(_keys().jwks())
    except DelendaError as error:
        fail(error, as_json)


@keys.command()
def rotate(as_json: Json = False) -> None:
    """Sign with a new key from now on. Earlier receipts still verify."""
    try:
        kid = _keys().rotate()
    except DelendaError as error:
        fail(error, as_json)
    emit({"kid": kid}) if as_json else say(f"Receipts are now signed with the key {kid}.")


def _keys() -> Keys:
    from delenda.ledger.keys import Keys
    from delenda.model.settings import find_keys_dir

    return Keys(find_keys_dir())


def verify(
    file: Annotated[Path, typer.Argument(help="A file that holds one receipt.")],
    jwks_file: Annotated[Path, typer.Option("--jwks", help="The output of `keys jwks`.")],
    as_json: Json = False,
) -> None:
    """Check a receipt's signature, offline, and show what it says."""
    from delenda.ledger.receipts import verify_receipt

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
    from delenda.ledger.receipts import MAX_RECEIPT_BYTES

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
    say(
        f"Verified: {verified.operation_id} completed at "
        f"{display.moment(verified.steps.completed_at)} "
        f"({verified.outcome}; generation {verified.generation})."
    )
    rows = [(s.name, s.state, s.deleted, s.fence, s.evidence) for s in verified.stores]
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
    say(f"Not promised: {'; '.join(verified.not_promised)}.")
