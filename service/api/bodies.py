"""What the API takes and gives, beyond the values of the model."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator

from delenda.lease import DEFAULT_SECONDS, MAX_SECONDS
from delenda.model.errors import Forbidden, InvalidInput
from delenda.model.memory import MAX_SOURCE_CHARS, Origin
from delenda.model.status import DeletionStatus, RequestState, Value
from delenda.model.target import DEFAULT_TENANT, MAX_ID_LENGTH, MemoryScope, Target, choose_target

MAX_PAGE = 500


def _not_null(value: object) -> object:
    if value is None:
        raise ValueError("null could mean more than was intended; give an ID or leave it out")
    return value


def _one_identifier(value: object) -> object:
    # Left to pydantic, an error would name the key, and that may be someone's address.
    if not isinstance(value, dict) or [type(each) for each in value.values()] != [str]:
        raise ValueError('give one identifier, as in {"email": "ann@example.com"}')
    return value


def as_pair(identifier: dict[str, str] | None) -> tuple[str, str] | None:
    return next(iter(identifier.items())) if identifier else None


def _moment(value: Any) -> datetime:
    # Left to pydantic, "20300131" would be a number of seconds, and so lie in 1970.
    try:
        return datetime.fromisoformat(value)
    except (TypeError, ValueError):
        raise ValueError("give a time with its zone, as in 2030-01-31T09:00:00Z") from None


Text = Annotated[str, Field(min_length=1, max_length=MAX_ID_LENGTH)]
OptionalId = Annotated[
    Text | None,
    BeforeValidator(_not_null),
    WithJsonSchema({"type": "string", "minLength": 1, "maxLength": MAX_ID_LENGTH}),
]
OneIdentifier = Annotated[
    dict[str, str] | None,
    BeforeValidator(_one_identifier),
    WithJsonSchema(
        {
            "type": "object",
            "additionalProperties": {"type": "string", "maxLength": MAX_ID_LENGTH},
            "minProperties": 1,
            "maxProperties": 1,
        }
    ),
]
Moment = Annotated[datetime, BeforeValidator(_moment)]
Count = Annotated[int, Field(ge=0, le=2**53)]
Seconds = Annotated[float, Field(ge=1, le=MAX_SECONDS)]


class Input(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, hide_input_in_errors=True
    )

    @model_validator(mode="before")
    @classmethod
    def _known_fields(cls, given: object) -> object:
        # Pydantic would name the unknown field, and that name may be someone's ID.
        if isinstance(given, dict) and not given.keys() <= cls.model_fields.keys():
            raise ValueError(f"has an unknown field; it takes {', '.join(cls.model_fields)}")
        return given


class Body(Input):
    model_config = ConfigDict(strict=True)


class Owner(Body):
    tenant: OptionalId = None
    """Left out, it is the tenant that the key is bound to."""
    user: OptionalId = None
    thread: OptionalId = None


class ScopeFields(Owner):
    """One exact scope."""

    def resolve(self, bound: str | None) -> MemoryScope:
        if self.tenant is None and self.user is None:
            raise InvalidInput("name the scope's user, its tenant, or both")
        scope = MemoryScope(self.tenant or bound or DEFAULT_TENANT, self.user, self.thread)
        if bound not in (None, scope.tenant):
            raise Forbidden("this caller is bound to another tenant")
        return scope


class TargetFields(Owner):
    """A user with every thread, unless another field says otherwise."""

    identifier: OneIdentifier = None
    """In the place of `user`: the person who has this, as in `{"email": "ann@example.com"}`."""
    source: OptionalId = None
    """One source in the scope, and all that was derived from it."""
    exact: bool = False
    """The scope alone, and nothing under it."""
    whole_tenant: bool = False
    """The whole account. The tenant must be named, also with a key that is bound to it."""

    def resolve(self, bound: str | None) -> Target:
        # As given first, so that the key's tenant cannot make a target out of an incomplete one.
        fields: dict[str, Any] = self.model_dump() | {"identifier": as_pair(self.identifier)}
        target = choose_target(**fields)
        if self.tenant is None and bound is not None:
            fields["tenant"] = bound
            return choose_target(**fields)
        return target


class Targeted(Body):
    target: TargetFields


class NewDeletion(Targeted):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"target": {"tenant": "acme", "user": "u1"}, "operation_id": "dsr-8841"}]
        }
    )

    operation_id: Text | None = None
    """In place of `Idempotency-Key`, for an ID that a header cannot carry."""
    reason: Text | None = None
    reopen: bool = False
    """Lift the fence on completion."""
    not_before: Moment | None = None
    """Fence now, and purge no earlier than this."""
    received_at: Moment | None = None
    """When the person asked. The due date counts from it."""


class NewHold(Targeted):
    note: Text | None = None


class Filters(Input):
    state: Literal[RequestState, "open"] | None = None
    store: Text | None = None
    """Only requests with trouble in this store."""
    overdue: bool = False
    due_within: float | None = Field(default=None, ge=0, le=3650)
    """Only requests due within so many days, or overdue. Both lists start with the most urgent."""
    cursor: str | None = None
    """The `next_cursor` of the page before."""
    limit: int = Field(default=100, ge=1, le=MAX_PAGE)


class Search(Filters, Body):
    tenant: OptionalId = None
    user: OptionalId = None
    identifier: OneIdentifier = None
    """Only the requests of whoever had this."""


class RetryAll(Body):
    store: OptionalId = None
    """Only requests with trouble in this store."""


class Acknowledgement(Body):
    store: Text | None = None
    """Left out, it is the store of an acknowledger's key."""
    generation: Count | None = None
    """As sent with the purge. An acknowledger's key must give it."""
    deleted: Count | None = None
    note: Text | None = None


class Waiver(Body):
    store: Text
    note: Text | None = None


class Renewal(Body):
    seconds: Seconds = DEFAULT_SECONDS


class NewLease(Renewal):
    scope: ScopeFields
    generation: Count | None = None
    """Refuse if the scope has been deleted since this generation."""


class Scoped(Body):
    scope: ScopeFields = ScopeFields()
    """A memory key leaves it out, or names only one of its user's threads."""


class NewSource(Scoped):
    text: str = Field(min_length=1, max_length=MAX_SOURCE_CHARS)
    source_id: Text | None = None
    origin: Origin = "observed"
    generation: Count | None = None
    """Refuse if the scope has been deleted since this generation."""


class Page(Value):
    items: list[DeletionStatus]
    next_cursor: str | None
    """None on the last page."""


class Retried(Value):
    retried: list[str]
    """The operation IDs."""


class LeaseGrant(Value):
    lease_id: str
    generation: int
    seconds: float
    """Count them from when the call was sent, and renew or stop writing before they pass."""


class Health(Value):
    status: Literal["ok"]
