"""The configuration file. Each kind of store validates its own section."""

from __future__ import annotations

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from delenda.model.errors import ConfigError, describe
from delenda.model.person import check_identifier_name

MAX_CONFIG_BYTES = 1_000_000
LEDGER = "ledger"

_VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
_STORE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,62}")

Seconds = Annotated[float, Field(gt=0, le=366 * 86400)]
IdentifierName = Annotated[str, AfterValidator(check_identifier_name)]


class Section(BaseModel):
    """A table of the file. An unknown key is an error, since a typo could hide a mapping."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class JournalSettings(Section):
    url: str = Field(min_length=1)
    endpoint_url: str | None = None
    region: str | None = None
    access_key_id: str | None = None
    secret_access_key: SecretStr | None = None

    @field_validator("url")
    @classmethod
    def _folder_or_bucket(cls, url: str) -> str:
        if "://" in url and not re.match(r"s3://[^/]", url):
            raise ValueError("give a folder, or s3://bucket/prefix")
        return url


class RetrySettings(Section):
    blocked_after_seconds: Annotated[float, Field(ge=0, le=86400)] = 15
    max_backoff_seconds: Annotated[float, Field(gt=0, le=3600)] = 60
    store_timeout_seconds: Seconds = 3600


class RecheckSettings(Section):
    every_hours: Annotated[float, Field(gt=0, le=8784)] = 24
    for_days: Annotated[float, Field(ge=0, le=36500)] = 30


class WebhookSettings(Section):
    url: str = Field(pattern=r"^https?://")
    secret: SecretStr


class IngestSettings(Section):
    extract: str | None = None
    embed: str | None = None
    max_attempts: int = Field(default=5, ge=1, le=100)
    backoff_seconds: Seconds = 2
    retention_every_seconds: Seconds = 3600


class MemorySettings(Section):
    embed: str | None = None
    """`local`, or module:function. Unlike `ingest.embed`, writers call it too."""


class ApiSettings(Section):
    requests_per_minute: int = Field(default=6000, ge=1)
    temporal_ui_url: str | None = Field(default=None, pattern=r"^https?://")


class IdentifierColumn(Section):
    """Where an identifier is: in a column of the people's table, or of another mapped table."""

    column: str = Field(min_length=1)
    table: str | None = Field(default=None, min_length=1)


class PersonSettings(Section):
    """`[person]`: the table with a row for each account, and what else names its owner."""

    store: str
    table: str = Field(min_length=1)
    identifiers: dict[IdentifierName, tuple[IdentifierColumn, ...]] = {}

    @field_validator("identifiers", mode="before")
    @classmethod
    def _columns_alone(cls, identifiers: object) -> object:
        """Take `"email"` for `{ column = "email" }`, and one place for a list of them."""
        if not isinstance(identifiers, dict):
            return identifiers
        return {
            name: [
                {"column": place} if isinstance(place, str) else place
                for place in (places if isinstance(places, list | tuple) and places else [places])
            ]
            for name, places in identifiers.items()
        }

    @property
    def columns(self) -> list[tuple[str, str, str]]:
        """Each place of an identifier, as its name, table and column."""
        return [
            (name, place.table or self.table, place.column)
            for name, places in self.identifiers.items()
            for place in places
        ]


class ConfigFile(Section):
    person: PersonSettings | None = None
    journal: JournalSettings | None = None
    due_days: Annotated[float, Field(gt=0, le=3650)] = 30
    max_purges_per_hour: Annotated[int, Field(ge=1, le=10**9, strict=True)] | None = None
    retry: RetrySettings = RetrySettings()
    recheck: RecheckSettings = RecheckSettings()
    webhook: WebhookSettings | None = None
    ingest: IngestSettings = IngestSettings()
    memory: MemorySettings = MemorySettings()
    api: ApiSettings = ApiSettings()
    stores: dict[str, dict[str, Any]] = Field(default={}, repr=False)

    @field_validator("journal", mode="before")
    @classmethod
    def _place_alone(cls, value: object) -> object:
        return {"url": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _one_embedder(self) -> Self:
        if self.memory.embed and self.ingest.embed not in (None, self.memory.embed):
            raise ValueError("memory.embed covers ingest too; remove ingest.embed")
        return self

    @field_validator("stores")
    @classmethod
    def _usable_names(cls, stores: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
        for name in stores:
            if name.lower() == LEDGER:
                raise ValueError(f"the name {name!r} is taken by the built-in store")
            if not _STORE_NAME.fullmatch(name):
                raise ValueError(f"name the store {name!r} with letters, digits, - and _")
        return stores


def read_config(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_CONFIG_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}; check DELENDA_CONFIG") from None
    if len(data) > MAX_CONFIG_BYTES:
        raise ConfigError(f"{path} is larger than {MAX_CONFIG_BYTES:,} bytes")
    return data


def parse_config(data: bytes) -> ConfigFile:
    try:
        return ConfigFile.model_validate(_expand(tomllib.loads(data.decode("utf-8-sig"))))
    except UnicodeDecodeError:
        raise ConfigError("not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"not valid TOML: {error}") from None
    except ValidationError as error:
        raise ConfigError(describe(error)) from None


def _expand(value: Any) -> Any:
    # After parsing, so that a quote in a password stays part of the password.
    if isinstance(value, str):
        return _VARIABLE.sub(_variable, value)
    if isinstance(value, list):
        return [_expand(item) for item in value]
    if isinstance(value, dict):
        return {key: _expand(item) for key, item in value.items()}
    return value


def _variable(match: re.Match[str]) -> str:
    value = os.environ.get(match[1])
    if not value:
        raise ConfigError(f"the environment variable {match[1]} is not set")
    return value
