"""The keys, which live in a folder outside the database.

secret.key           seals targets and keys the fingerprints; never changes
signing/0001.json    Ed25519 private keys as JWKs; the highest number signs
"""

from __future__ import annotations

import hmac
import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from joserfc import jws
from joserfc.errors import JoseError
from joserfc.jwk import OKPKey

from delenda.ledger.journal.storage import write_once
from delenda.model.errors import ConfigError
from delenda.model.person import Identifier
from delenda.model.target import MemoryScope, Target, respell

ALGORITHM = "Ed25519"

_SEAL_VERSION = b"\x01"
_SALT_BYTES = 16
# Each sealed value has a key of its own, so the nonce need not vary.
_NONCE = bytes(12)


class Keys:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._signers: dict[bytes, OKPKey] = {}
        path = directory / "secret.key"
        try:
            self._secret = bytes.fromhex(path.read_text())
        except FileNotFoundError:
            raise ConfigError(
                f"no keys in {directory}; check DELENDA_KEYS_DIR, or run `delenda setup` to begin"
            ) from None
        except OSError as error:
            raise ConfigError(f"cannot read {path}: {error.strerror}") from None
        except ValueError:
            self._secret = b""
        if len(self._secret) != 32:
            raise ConfigError(f"{path} is damaged; restore it from a backup")

    @classmethod
    def create(cls, directory: Path) -> Keys:
        """Make whichever first keys are missing. Safe to run twice or at once."""
        with suppress(FileExistsError):
            _write_once(directory / "secret.key", secrets.token_hex(32) + "\n")
        keys = cls(directory)
        if not keys._signing_files():
            with suppress(FileExistsError):
                keys._add_signer(1)
        return keys

    def digest(self, purpose: str, *parts: str | None) -> bytes:
        """A keyed hash. Hashes made for different purposes are unrelated."""
        return hmac.digest(self._secret, json.dumps([purpose, *parts]).encode(), "sha256")

    def blind(self, field: str, value: str) -> str:
        """What the ledger stores in place of a tenant, user, thread or source ID."""
        return self.digest("blind", field, value)[:16].hex()

    def blind_identifier(self, identifier: Identifier) -> str:
        """All that the ledger keeps of an identifier once its request has ended."""
        return self.digest("identifier", identifier.name, identifier.folded)[:16].hex()

    def blind_target(self, target: Target) -> Target:
        return _blinded(self, target)

    def blind_scope(self, scope: MemoryScope) -> MemoryScope:
        return self.blind_target(Target.for_scope(scope)).scope

    def fingerprint(self, target: Target) -> str:
        tenant = None if target.every_tenant else target.tenant
        parts = [target.kind, tenant, target.user, target.thread, target.source]
        if target.kind == "identifier":
            parts += map(self.blind_identifier, target.identifiers)
        return self.digest("fingerprint", *parts).hex()

    def seal(self, plain: bytes, context: str) -> bytes:
        """Encrypt, bound to `context`: the result does not open anywhere else."""
        salt = secrets.token_bytes(_SALT_BYTES)
        return _SEAL_VERSION + salt + self._cipher(salt).encrypt(_NONCE, plain, context.encode())

    def unseal(self, sealed: bytes, context: str) -> bytes:
        version, salt, body = sealed[:1], sealed[1 : 1 + _SALT_BYTES], sealed[1 + _SALT_BYTES :]
        if version == _SEAL_VERSION:
            with suppress(InvalidTag):
                return self._cipher(salt).decrypt(_NONCE, body, context.encode())
        raise ConfigError("a sealed value was altered, or was sealed with other keys")

    def signer(self) -> OKPKey:
        """The newest signing key. The folder is read each time, so a rotation needs no restart."""
        files = self._signing_files()
        if not files:
            raise ConfigError(f"no signing key in {self.directory}; run `delenda keys rotate`")
        return self._load(files[-1])

    def rotate(self) -> str:
        """Add a signing key, and return its ID. Earlier keys stay in the JWKS."""
        while True:
            files = self._signing_files()
            with suppress(FileExistsError):
                return self._add_signer(int(files[-1].stem) + 1 if files else 1)

    def jwks(self) -> dict[str, Any]:
        return {"keys": [self._load(path).as_dict(private=False) for path in self._signing_files()]}

    def _cipher(self, salt: bytes) -> AESGCM:
        return AESGCM(self.digest("seal", salt.hex()))

    def _signing_files(self) -> list[Path]:
        files = (self.directory / "signing").glob("*.json")
        return sorted((path for path in files if path.stem.isdigit()), key=lambda p: int(p.stem))

    def _add_signer(self, number: int) -> str:
        key = OKPKey.generate_key("Ed25519", {"alg": ALGORITHM, "use": "sig"}, auto_kid=True)
        path = self.directory / "signing" / f"{number:04}.json"
        _write_once(path, json.dumps(key.as_dict(private=True)) + "\n")
        return str(key.kid)

    def _load(self, path: Path) -> OKPKey:
        """Kept by content, since a rotation reuses the name of a key that was withdrawn."""
        try:
            text = path.read_bytes()
            if text not in self._signers:
                self._signers[text] = OKPKey.import_key(json.loads(text))
        except (OSError, ValueError, JoseError):
            raise ConfigError(f"cannot read the signing key {path}; restore it") from None
        return self._signers[text]


def sign(claims: Mapping[str, Any], key: OKPKey, media_type: str) -> str:
    """A compact JWS. Its `typ` keeps one kind of signed thing from passing as another."""
    header = {"alg": ALGORITHM, "kid": key.kid, "typ": media_type}
    payload = json.dumps(claims, separators=(",", ":"))
    return jws.serialize_compact(header, payload, key, algorithms=[ALGORITHM])


@lru_cache(maxsize=1024)
def _blinded(keys: Keys, target: Target) -> Target:
    """Kept for a while, since each step of a batch needs every target's keys several times."""
    return respell(target, keys.blind)


def _write_once(path: Path, text: str) -> None:
    try:
        write_once(path, text.encode())
    except FileExistsError:
        raise
    except OSError as error:
        raise ConfigError(f"cannot write {path}: {error.strerror}") from None
