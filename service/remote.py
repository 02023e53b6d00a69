"""A client of the memory routes, for `mcp` and `proxy`, which hold a memory key and no more."""

from __future__ import annotations

import json
import os
from typing import Any

import httpx

from delenda.model.errors import ConfigError, DelendaError, Unavailable
from delenda.model.providers import check_base_url, check_secret

_CALL_SECONDS = 60


class Refused(DelendaError):
    """The server answered with a problem, whose `code` this takes."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        vars(self)["code"] = code


class RemoteMemory:
    def __init__(
        self, url: str, key: str, transport: httpx.AsyncBaseTransport | None = None
    ) -> None:
        self._http = httpx.AsyncClient(
            base_url=f"{url}/v1/memory/",
            headers={"Authorization": f"Bearer {key}", "Content-Type": "application/json"},
            timeout=_CALL_SECONDS,
            transport=transport,
        )

    @classmethod
    def from_environment(cls) -> RemoteMemory:
        url, key = os.environ.get("DELENDA_URL"), os.environ.get("DELENDA_API_KEY")
        if not url:
            raise ConfigError("set DELENDA_URL to the address of `delenda serve` or `delenda dev`")
        if not key:
            raise ConfigError(
                "set DELENDA_API_KEY to a key from `delenda api-keys create NAME --role memory "
                "--user U`"
            )
        return cls(check_base_url("DELENDA_URL", url), check_secret("DELENDA_API_KEY", key))

    async def call(self, route: str, /, **body: object) -> dict[str, Any]:
        try:
            # As ASCII, which can carry half a surrogate pair for the server to judge.
            response = await self._http.post(route, content=json.dumps(body))
        except httpx.RequestError as error:
            raise Unavailable(
                f"cannot reach Delenda ({type(error).__name__}); check DELENDA_URL, and that "
                "the server is running"
            ) from None
        kind = response.headers.get("content-type")
        if kind == "application/problem+json":
            problem = response.json()
            raise Refused(problem["code"], problem["detail"])
        if not (response.is_success and kind == "application/json"):
            raise Unavailable(
                f"the answer (status {response.status_code}) was not Delenda's; check DELENDA_URL"
            )
        answer: dict[str, Any] = response.json()
        return answer

    async def aclose(self) -> None:
        await self._http.aclose()
