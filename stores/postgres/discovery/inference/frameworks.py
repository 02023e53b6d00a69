"""What names and data cannot show about the tables of a known framework.

An agent framework gets a `presets` section, which maps its tables. Django and Supabase Auth get
ordinary rules, since their users' rows are tied to the application's own tables: all that is added
here is what is encoded, or what an empty database would not reveal.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from delenda.stores.postgres.discovery import schema_survey as clues
from delenda.stores.postgres.discovery.inference.people import People
from delenda.stores.postgres.discovery.inference.sections import SectionDraft, StoreDraft
from delenda.stores.postgres.discovery.schema_survey import Survey, framework
from delenda.stores.postgres.schema.catalog import Table
from delenda.stores.rules.mapping import ColumnPath, TableName

_OWNER_COLUMN = {"langgraph": "metadata", "langchain": "cmetadata", "llamaindex": "metadata_"}


def add_frameworks(
    draft: StoreDraft, survey: Survey, people: People | None, tenant_words: Sequence[str]
) -> None:
    for table in survey.tables:
        if not table.parents and (preset := framework(table)):
            _preset(draft, survey, preset, table, tenant_words)
    draft.questions += [
        f"presets.{name}: {s.doubt}" for name, s in draft.presets.items() if s.doubt
    ]
    if people:
        scope: dict[str, object] = {"any_tenant": True} if tenant_words else {}
        _django(draft, survey, people, scope)
        _supabase(draft, survey, people, scope)
        _active_storage(draft)


def _django(draft: StoreDraft, survey: Survey, people: People, scope: dict[str, object]) -> None:
    for table in survey.tables:
        if table.name == "django_session" and "session_data" in table.columns:
            place = {"column": "session_data", "key": "_auth_user_id", "decode": "django"}
            draft.frameworks.append("Django")
            if survey.primary_key(people.table) == [people.key]:
                remark = "Django signs and compresses its sessions, so each is decoded."
                draft.tables[str(table.relation)] = SectionDraft(scope | {"user": place}, remark)


def _supabase(draft: StoreDraft, survey: Survey, people: People, scope: dict[str, object]) -> None:
    table = people.table
    if table.relation != TableName("auth", "users") or "raw_user_meta_data" not in table.columns:
        return
    draft.frameworks.append("Supabase Auth")
    account = draft.tables["auth.users"].values
    if isinstance(cleared := account.get("clear"), list):
        # The Auth server fails to read a row in which one of these is NULL.
        texts = [name for name in cleared if "token" in name or name.endswith("_change")]
        given = account.get("set")
        account["clear"] = [name for name in cleared if name not in texts]
        account["set"] = (given if isinstance(given, dict) else {}) | dict.fromkeys(texts, "")
        if "banned_until" in table.columns and isinstance(account["set"], dict):
            account["set"]["banned_until"] = date(2999, 1, 1)
        account["reason"] = account.pop("reason")
    if log := draft.tables.get("auth.audit_log_entries"):
        keys = (("actor_id",), ("traits", "user_id"))
        log.values = scope | {"user": [ColumnPath(column="payload", key=key) for key in keys]}
        log.remark = "A user acts only on their own account; an administrator's act names its user."
    if objects := survey.catalog.named.get(TableName("storage", "objects")):
        owners = [name for name in ("owner", "owner_id") if name in objects.columns]
        block = (
            "Delete their files through the Storage API first; a deleted row would leave its file."
        )
        draft.tables["storage.objects"] = SectionDraft(scope | {"user": owners, "block": block})
        for name, section in draft.tables.items():
            via = section.values.get("via")
            if isinstance(via, dict) and via["table"] == "storage.objects":
                draft.tables[name] = SectionDraft()


def _active_storage(draft: StoreDraft) -> None:
    """A blob's variants would otherwise count as other users of it, and keep it."""
    blobs = draft.tables.get("active_storage_blobs")
    if blobs and "shared" in blobs.values and "active_storage_variant_records" in draft.tables:
        via = {"table": "active_storage_blobs", "on": {"blob_id": "id"}}
        draft.tables["active_storage_variant_records"] = SectionDraft({"via": via})


def _preset(
    draft: StoreDraft, survey: Survey, preset: str, table: Table, tenant_words: Sequence[str]
) -> None:
    entry = draft.presets.setdefault(preset, SectionDraft())
    if table.schema_name != "public":
        entry.values["schema"] = table.schema_name
    column = _OWNER_COLUMN.get(preset, "payload")
    if preset == "openai_agents":
        entry.values["session_id"] = "{user}:{thread}"
        entry.doubt = (
            "Sessions name no user. Give the pattern of their IDs, or the table that does: "
            'via = { table = "conversations", on = { session_id = "id" } }'
        )
    elif table.name == "store" and preset == "langgraph":
        draft.questions.append(
            f"Which namespaces of LangGraph's {table.relation} are a user's? Give its preset "
            'namespaces = ["memories.{user}"], or the table a reason to keep it.'
        )
    elif column in table.columns:
        if preset == "mem0" and not table.name.endswith("_entities"):
            entry.values.setdefault("collection", table.name)
        if preset == "llamaindex":
            names = entry.values.setdefault("table_names", [])
            assert isinstance(names, list)
            names.append(table.name.removeprefix("data_"))
        for name, known in (("tenant", tenant_words), ("user", clues.SURELY_USER)):
            for place in survey.places(table, known):
                if place.key and place.column == column:
                    entry.values.setdefault(name, place.key[0])
        _settle(preset, entry, bool(tenant_words))
    if preset == "langgraph" and "user" not in entry.values:
        entry.doubt = "It has no checkpoints. Give the namespaces of its store."


def _settle(preset: str, entry: SectionDraft, tenanted: bool) -> None:
    entry.doubt = ""
    if "user" not in entry.values:
        entry.values["user"] = "user_id"
        if preset != "mem0":
            entry.remark = "No user's ID was found in its metadata. Is this its key?"
    if tenanted and "tenant" not in entry.values:
        entry.values["any_tenant"] = True
        entry.doubt = "It records no tenant. This is right only if user IDs are unique."
    elif "tenant" in entry.values:
        entry.values.pop("any_tenant", None)
