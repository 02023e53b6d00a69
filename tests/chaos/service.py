"""The service behind the `http` store: `python service.py PORT DATABASE`."""

import json
import sqlite3
import sys
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE items (id text PRIMARY KEY, tenant text, user text, thread text);
CREATE INDEX items_by_owner ON items (tenant, user);
CREATE TABLE purges (operation_id text, round int, deleted int, PRIMARY KEY (operation_id, round));
"""
_FIELDS = {"tenant": ["tenant"], "user": ["tenant", "user"], "thread": ["tenant", "user", "thread"]}


def _owned(target):
    return "FROM items WHERE " + " AND ".join(f"{f} = :{f}" for f in _FIELDS[target["kind"]])


def connect(path):
    """Its commits outlast a killed process, which is the worst that happens to it."""
    db = sqlite3.connect(path, timeout=30, isolation_level=None)
    db.execute("PRAGMA synchronous = OFF")
    return closing(db)


def purge(db, call):
    """A repeated round is answered again without deleting, as the protocol asks."""
    key = call["operation_id"], call["round"]
    db.execute("BEGIN IMMEDIATE")
    find = "SELECT deleted FROM purges WHERE operation_id = ? AND round = ?"
    if not (answer := db.execute(find, key).fetchone()):
        answer = (db.execute(f"DELETE {_owned(call['target'])}", call["target"]).rowcount,)
        db.execute("INSERT INTO purges VALUES (?, ?, ?)", key + answer)
    db.execute("COMMIT")
    return {"deleted": answer[0]}


def readback(db, call):
    target = call["target"]
    return {"remaining": db.execute(f"SELECT count(*) {_owned(target)}", target).fetchone()[0]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with connect(sys.argv[2]) as db:
            body = json.dumps({"/purge": purge, "/readback": readback}[self.path](db, call))
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128


if __name__ == "__main__":
    # While one connection is open, the others need not make and remove the WAL file each time.
    with connect(sys.argv[2]) as held_open:
        held_open.execute("SELECT count(*) FROM purges").fetchall()
        Server(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
