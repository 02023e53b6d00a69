"""What the steps work with: the ledger, and the stores as the configuration now has them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from delenda.ledger import requests
from delenda.ledger.handle import Ledger
from delenda.ledger.journal import Journal
from delenda.ledger.notes import SealedNotes
from delenda.ledger.request import Request
from delenda.ledger.shelf import Folder, Shelf
from delenda.model.config import LEDGER, JournalSettings
from delenda.model.errors import ConfigError
from delenda.model.scope import Target
from delenda.model.settings import Settings
from delenda.stores.base import Job, Store, StoreUnavailable
from delenda.stores.ledger import LedgerStore
from delenda.stores.registry import Configuration, Registry


class Runtime:
    def __init__(self, settings: Settings, ledger: Ledger, registry: Registry) -> None:
        self.settings = settings
        self.ledger = ledger
        self.registry = registry
        self.ledger_store = LedgerStore(ledger)
        self._journals: dict[JournalSettings, Journal] = {}

    @classmethod
    async def open(cls, settings: Settings, *, connections: int = 10) -> Runtime:
        return cls(settings, await Ledger.open(settings, size=connections), Registry(settings))

    def stores(self, configuration: Configuration) -> dict[str, Store[Any]]:
        return {LEDGER: self.ledger_store, **configuration.stores}

    def journal(self, configuration: Configuration) -> Journal | None:
        settings = configuration.config.journal
        if settings is None:
            return None
        if settings not in self._journals:
            self._journals[settings] = Journal(
                self.ledger, _shelf(settings, configuration.base_dir)
            )
        return self._journals[settings]

    def job(self, request: Request, target: Target, store: str) -> Job:
        async def confirm() -> None:
            if not await requests.is_current(self.ledger, request, store):
                raise StoreUnavailable("the request moved on meanwhile", reason="SUPERSEDED")

        return Job(
            target=target,
            operation_id=request.operation_id,
            request_id=request.id,
            round=request.stores[store].round if store in request.stores else 1,
            generation=request.generation,
            notes=SealedNotes(self.ledger, request.id, store),
            confirm=confirm,
        )

    async def aclose(self) -> None:
        await self.registry.aclose()
        await self.ledger.close()


def _shelf(settings: JournalSettings, base_dir: Path) -> Shelf:
    if not settings.url.startswith("s3://"):
        return Folder(base_dir / Path(settings.url).expanduser())
    try:
        from delenda.stores.journal_bucket import Bucket
    except ModuleNotFoundError:
        raise ConfigError("a journal in a bucket needs Delenda's [s3] extra") from None
    return Bucket(settings)
