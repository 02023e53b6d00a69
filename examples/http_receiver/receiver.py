"""A service that keeps notes in SQLite, and deletes them when Delenda asks."""

import argparse
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

import uvicorn
from fastapi import Depends, FastAPI, HTTPException, Request
from pydantic import BaseModel, ValidationError
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

SCHEMA = """
CREATE TABLE IF NOT EXISTS notes (tenant TEXT NOT NULL, user TEXT, thread TEXT, body TEXT);
CREATE INDEX IF NOT EXISTS notes_owner ON notes (tenant, user, thread);
CREATE TABLE IF NOT EXISTS purges (
    operation_id TEXT, round INTEGER, deleted INTEGER NOT NULL, PRIMARY KEY (operation_id, round)
);
"""

# The kind decides how much is meant. A null field never widens it: `IS` matches only NULL.
EXACT = "tenant = :tenant AND user IS :user AND thread IS :thread"
OWNED = {
    "tenant": "tenant = :tenant",
    "user": "tenant = :tenant AND user = :user",
    "thread": EXACT,
    "scope": EXACT,
}


class Target(BaseModel):
    kind: Literal["tenant", "user", "thread", "scope"]
    tenant: str
    user: str | None
    thread: str | None


class Call(BaseModel):
    operation_id: str
    round: int
    target: Target


def create_app(secret: str, database: Path) -> FastAPI:
    app, webhook = FastAPI(openapi_url=None), Webhook(secret)
    with closing(sqlite3.connect(database)) as db:
        db.executescript(SCHEMA)

    async def verified(request: Request) -> Call:
        body = await request.body()
        try:
            webhook.verify(body, dict(request.headers))
        except (WebhookVerificationError, ValueError):
            raise HTTPException(401) from None
        try:
            return Call.model_validate_json(body)
        except ValidationError:
            # Refuse a kind that is not understood. Never guess at it.
            raise HTTPException(422) from None

    @app.post("/purge")
    def purge(call: Annotated[Call, Depends(verified)]) -> dict[str, int]:
        key = (call.operation_id, call.round)
        # The answer commits with the deletion. A repeat gets that answer and deletes nothing,
        # since by then the user may have signed up again.
        with closing(sqlite3.connect(database)) as db, db:
            db.execute("BEGIN IMMEDIATE")
            earlier = "SELECT deleted FROM purges WHERE operation_id = ? AND round = ?"
            if row := db.execute(earlier, key).fetchone():
                return {"deleted": row[0]}
            delete = f"DELETE FROM notes WHERE {OWNED[call.target.kind]}"
            deleted = db.execute(delete, call.target.model_dump()).rowcount
            db.execute("INSERT INTO purges VALUES (?, ?, ?)", (*key, deleted))
        return {"deleted": deleted}

    @app.post("/readback")
    def readback(call: Annotated[Call, Depends(verified)]) -> dict[str, int]:
        count = f"SELECT count(*) FROM notes WHERE {OWNED[call.target.kind]}"
        with closing(sqlite3.connect(database)) as db:
            return {"remaining": db.execute(count, call.target.model_dump()).fetchone()[0]}

    return app


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", type=Path, default=Path("notes.db"))
    parser.add_argument("--port", type=int, default=8090)
    options = parser.parse_args()
    secret = os.environ.get("NOTES_WEBHOOK_SECRET")
    if not secret:
        parser.error("set NOTES_WEBHOOK_SECRET to the secret of the http store")
    uvicorn.run(create_app(secret, options.database), host="127.0.0.1", port=options.port)


if __name__ == "__main__":
    main()
