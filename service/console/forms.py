"""Reading what an operator typed. Fields arrive as text, so that a refusal can show them again."""

from __future__ import annotations

from datetime import UTC, datetime

from pydantic import BaseModel, ConfigDict

from delenda.model.errors import InvalidInput
from delenda.model.target import Target, choose_target
from delenda.service.console.visits import Visit


def pasted(text: str) -> str:
    """An ID less the tabs and line breaks that a spreadsheet's cell brings. No ID has those."""
    return text.strip("\t\r\n")


def remark(text: str) -> str | None:
    """A note on one line, or None if it is blank."""
    return " ".join(text.split()) or None


def whole_number(what: str, text: str) -> int | None:
    if not (text := text.strip()):
        return None
    if not (text.isascii() and text.isdigit() and len(text) < 16):
        raise InvalidInput(f"write {what} in digits, as in 12, or leave it empty")
    return int(text)


def moment_in_utc(what: str, text: str) -> datetime | None:
    try:
        at = datetime.fromisoformat(text) if text else None
    except ValueError:
        raise InvalidInput(f"write {what} as in 2030-01-31") from None
    return at and at.replace(tzinfo=at.tzinfo or UTC)


class TargetFields(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    by: str = "user"
    """`user`, `tenant`, or the name of an identifier."""
    who: str = ""
    tenant: str = ""
    thread: str = ""

    def target(self, visit: Visit) -> Target:
        who, by_identifier = pasted(self.who), self.by not in ("user", "tenant")
        if self.by != "tenant" and not who:
            raise InvalidInput("say who is meant")
        return choose_target(
            tenant=pasted(self.tenant) or visit.caller.key.tenant,
            user=None if by_identifier else who or None,
            thread=pasted(self.thread) or None,
            whole_tenant=self.by == "tenant",
            identifier=(self.by, who) if by_identifier else None,
        )
