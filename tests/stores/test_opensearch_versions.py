"""Servers too old to search their primaries, as a stand-in that refuses as they do."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class OldServer(BaseHTTPRequestHandler):
    def answer(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        status, reply = 200, {"version": self.server.version}
        if "_mapping" in self.path:
            reply = {"docs": {"mappings": {}}}
        elif "_search" in self.path:
            cause = {"type": "illegal_argument_exception", "reason": "no Preference for [_primary]"}
            status, reply = 400, {"error": {"root_cause": [cause], **cause}}
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = answer

    def log_message(self, *_):
        return


@pytest.mark.parametrize(
    ("version", "hint"),
    [
        ({"distribution": "opensearch", "number": "2.7.0"}, "is OpenSearch 2.7; Delenda needs"),
        ({"number": "8.15.1"}, "is Elasticsearch 8.15; Delenda needs"),
        ({"distribution": "opensearch", "number": "2.11.0"}, "answered 400"),
    ],
)
async def test_a_version_that_cannot_work_is_named(make_store, version, hint):
    with ThreadingHTTPServer(("127.0.0.1", 0), OldServer) as server:
        server.version = version
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        store = make_store("opensearch", url=url, indexes={"docs": {"user": "user"}})
        (finding,) = await store.check()
        server.shutdown()
    assert finding.level == "error" and hint in finding.message
