"""Every code on which a request can block. docs/runbook.md explains each one.

Codes are stable: operators' alerts and hosts' programs match on them. A plug-in store may report
codes of its own.
"""

from enum import StrEnum, auto


class Code(StrEnum):
    @staticmethod
    def _generate_next_value_(name: str, *_: object) -> str:
        return name

    # Any store
    STORE_UNAVAILABLE = auto()
    STORE_ERROR = auto()
    WORKER_ERROR = auto()
    ACCESS_DENIED = auto()
    DRAIN_WAITING = auto()
    FENCE_LOST = auto()
    NO_PROGRESS = auto()
    SUPERSEDED = auto()
    NO_READBACK = auto()

    # Waiting for an operator
    PURGES_PAUSED = auto()
    CEILING_REACHED = auto()

    # People and their identifiers
    ID_UNKNOWN = auto()
    IDENTIFIER_SHARED = auto()
    IDENTIFIER_LOST = auto()
    COVERAGE_INCOMPLETE = auto()
    TRACES_FOUND = auto()

    # The configuration
    CONFIG_INVALID = auto()
    CONFIG_STALE = auto()
    STORE_REMOVED = auto()
    MAPPING_REMOVED = auto()
    TARGET_REFUSED = auto()
    PERMISSION_DENIED = auto()

    # The journal and restores
    JOURNAL_UNAVAILABLE = auto()
    JOURNAL_DAMAGED = auto()
    LEDGER_WENT_BACK = auto()
    STORE_WENT_BACK = auto()
    REPLAY_AMBIGUOUS = auto()

    # PostgreSQL
    GUARD_MISSING = auto()
    GUARD_STALE = auto()
    TABLE_UNKNOWN = auto()
    COLUMN_UNKNOWN = auto()
    MAPPING_INVALID = auto()
    TYPE_UNSUPPORTED = auto()
    PRIVILEGE_MISSING = auto()
    ROWS_HIDDEN = auto()
    ID_RESPELLED = auto()
    ID_AMBIGUOUS = auto()
    OWNER_INCOMPLETE = auto()
    KEY_SHARED = auto()
    CASCADE_FORBIDDEN = auto()
    FOREIGN_KEY = auto()
    ACTION_NEEDED = auto()
    ROWS_HELD = auto()
    CONSTRAINT_VIOLATED = auto()
    STATEMENT_REFUSED = auto()
    STORE_BUSY = auto()
    LOCK_TABLE_SMALL = auto()

    # Redis, S3, OpenSearch and Qdrant
    AMBIGUOUS_KEY = auto()
    SHARED_ITEM = auto()
    OWNER_FIELD_MISSING = auto()
    REDIS_NOT_PRIMARY = auto()
    REDIS_CLUSTER_UNSETTLED = auto()
    REDIS_NOT_DURABLE = auto()
    REDIS_REJECTED = auto()
    S3_BUCKET_MISSING = auto()
    S3_DELETE_REFUSED = auto()
    S3_REJECTED = auto()
    S3_UNSUPPORTED = auto()
    OPENSEARCH_INDEX_MISSING = auto()
    OPENSEARCH_INDEX_LOCKED = auto()
    OPENSEARCH_FIELD_NOT_EXACT = auto()
    OPENSEARCH_REJECTED = auto()
    QDRANT_COLLECTION_MISSING = auto()
    QDRANT_FOLDER_MISSING = auto()
    QDRANT_FOLDER_IN_USE = auto()
    QDRANT_REJECTED = auto()

    # Services and memory frameworks
    HTTP_UNAUTHORIZED = auto()
    HTTP_REDIRECT = auto()
    HTTP_REFUSED = auto()
    HTTP_BAD_REPLY = auto()
    PROTOPROMPT_NOT_SET_UP = auto()
    PROTOPROMPT_REJECTED = auto()
    PROTOPROMPT_TENANCY = auto()
    MEM0_TABLES_MISSING = auto()
    SQLITE_FILE_MISSING = auto()
    SQLITE_FILE_UNUSABLE = auto()


MENDED_BY_SETUP = (Code.GUARD_MISSING, Code.GUARD_STALE)
