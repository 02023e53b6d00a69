"""What the steps work with: the ledger, and the stores as the configuration now has them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from delenda.ledger.journal.segments import Journal
from delenda.ledger.journal.storage import Folder, JournalStorage
from delenda.ledger.ledger import Ledger
from delenda.ledger.requests import holds, identifiers, repository
from delenda.ledger.requests.notes import SealedNotes
from delenda.model.codes import Code
from delenda.model.config_file import LEDGER, JournalSettings
from delenda.model.environment import Environment
from delenda.model.errors import ConfigError
from delenda.model.request import Request
from delenda.model.target import Target, with_identifiers
from delenda.stores.base import Job, Store, StoreUnavailable
from delenda.stores.ledger import LedgerStore
from delenda.stores.registry import LoadedConfig, Registry

_LOOK_SECONDS = 300


class Runtime:
    def __init__(self, environment: Environment, ledger: Ledger, registry: Registry) -> None:
        self.environment = environment
        self.ledger = ledger
        self.registry = registry
        self.ledger_store = LedgerStore(ledger)
        self.hung_until: dict[str, float] = {}
        """By store, the monotonic time until which `briefly` does not ask it."""
        self._journals: dict[JournalSettings, Journal] = {}

    @classmethod
    async def open(cls, environment: Environment, *, connections: int = 10) -> Runtime:
        return cls(
            environment, await Ledger.open(environment, size=connections), Registry(environment)
        )

    def stores(self, configuration: LoadedConfig) -> dict[str, Store[Any]]:
        return {LEDGER: self.ledger_store, **configuration.stores}

    @staticmethod
    def look_seconds(configuration: LoadedConfig) -> float:
        """How long a store may take to answer someone who is waiting, as for `check`."""
        return min(_LOOK_SECONDS, configuration.config.retry.store_timeout_seconds)

    def any_tenant(self) -> bool:
        """Whether a mapping ignores the tenant. This is for display: a broken file says no."""
        try:
            return self.registry.current().any_tenant
        except ConfigError:
            return False

    def journal(self, configuration: LoadedConfig) -> Journal | None:
        settings = configuration.config.journal
        if settings is None:
            return None
        if settings not in self._journals:
            self._journals[settings] = Journal(
                self.ledger, _storage(settings, configuration.base_dir)
            )
        return self._journals[settings]

    def job(self, request: Request, target: Target, store: str) -> Job:
        async def confirm() -> None:
            if not await repository.is_current(self.ledger, request, store):
                raise StoreUnavailable("the request moved on meanwhile", reason=Code.SUPERSEDED)

        progress = request.stores.get(store)
        # A later run could meet a later account's data, except in a store that was restored.
        if request.sealed_identifiers and (request.run == 1 or (progress and progress.restored)):
            target = with_identifiers(target, identifiers.noted(self.ledger.keys, request))
        return Job(
            target=target,
            operation_id=request.operation_id,
            request_id=request.id,
            round=progress.round if progress else 1,
            generation=request.generation,
            notes=SealedNotes(self.ledger, request.id, store),
            confirm=confirm,
            run=request.run,
            held=self.held,
        )

    async def held(self) -> list[Target]:
        """The targets under a legal hold, with the identifiers that they had and now have."""
        targets = await holds.targets(self.ledger)
        directory, users = (
            self.registry.current().directory,
            [t for t in targets if t.kind == "user"],
        )
        if directory is None or not users:
            return targets
        found = dict(zip(users, await directory.identifiers(users), strict=True))
        return [with_identifiers(t, [*t.identifiers, *(found.get(t) or ())]) for t in targets]

    async def aclose(self) -> None:
        await self.registry.aclose()
        await self.ledger.close()


def _storage(settings: JournalSettings, base_dir: Path) -> JournalStorage:
    if not settings.url.startswith("s3://"):
        return Folder(base_dir / Path(settings.url).expanduser())
    try:
        from delenda.engine.journal_bucket import Bucket
    except ModuleNotFoundError:
        raise ConfigError("a journal in a bucket needs Delenda's [s3] extra") from None
    return Bucket(settings)
