"""Where the ledger, the keys, the configuration and Temporal are."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import BaseModel, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from delenda.model.errors import ConfigError

STACK_DIR = Path(".delenda")
DEFAULT_CONFIG = Path("delenda.toml")


class _Variables(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="DELENDA_", env_ignore_empty=True)

    database_url: str | None = None
    keys_dir: Path | None = None
    config: Path | None = None


class _Stack(BaseModel):
    database_url: str
    keys_dir: Path
    temporal_address: str
    temporal_ui_url: str | None = None


@dataclass(frozen=True)
class Environment:
    database_url: str = field(repr=False)
    keys_dir: Path
    config_path: Path
    config_required: bool = False
    """A file that was asked for by name must exist; the default one need not."""
    temporal_address: str | None = None
    """None leaves it to Temporal's own TEMPORAL_* settings."""
    temporal_ui_url: str | None = None
    local: bool = False
    """Whether these are the settings of a `delenda dev` stack."""


def find_environment(
    *,
    database_url: str | None = None,
    keys_dir: str | Path | None = None,
    config: str | Path | None = None,
    temporal_address: str | None = None,
) -> Environment:
    """Arguments first, then the environment, then the `delenda dev` stack of this folder."""
    variables = _Variables()
    database_url = database_url or variables.database_url
    keys_dir = keys_dir or variables.keys_dir
    config = config or variables.config
    stack = None
    if database_url is None:
        stack = _read_stack()
        database_url = stack.database_url
        keys_dir = keys_dir or stack.keys_dir
        temporal_address = temporal_address or stack.temporal_address
    if keys_dir is None:
        raise ConfigError("DELENDA_KEYS_DIR is not set; name the folder that holds the keys")
    return Environment(
        database_url=database_url,
        keys_dir=Path(keys_dir).absolute(),
        config_path=Path(config or DEFAULT_CONFIG).absolute(),
        config_required=config is not None,
        temporal_address=temporal_address,
        temporal_ui_url=stack.temporal_ui_url if stack else None,
        local=stack is not None,
    )


def find_keys_dir() -> Path:
    """The keys alone, for commands that need no ledger."""
    return _Variables().keys_dir or find_environment().keys_dir


def stack_environment() -> Environment:
    """Those of this folder's stack, whichever ledger the environment names."""
    stack = _read_stack()
    found = find_environment(
        database_url=stack.database_url,
        keys_dir=stack.keys_dir,
        temporal_address=stack.temporal_address,
    )
    return replace(found, temporal_ui_url=stack.temporal_ui_url, local=True)


def _read_stack() -> _Stack:
    path = STACK_DIR / "stack.json"
    try:
        return _Stack.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        raise ConfigError(
            "no ledger is configured; set DELENDA_DATABASE_URL, or run `delenda dev` in this folder"
        ) from None
    except (OSError, ValidationError):
        raise ConfigError(f"cannot read {path}; start `delenda dev` again") from None
