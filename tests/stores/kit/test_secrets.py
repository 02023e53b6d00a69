"""Signing secrets, judged by the Standard Webhooks library as a receiver would use it."""

import base64
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from delenda.service.local.process import LOOPBACK


def secret(size, byte=b"k"):
    return "whsec_" + base64.encodebytes(byte * size).decode().strip()  # It wraps, as openssl does.


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.call = self.rfile.read(int(self.headers["content-length"])), dict(self.headers)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"remaining": 0}')

    def log_message(self, *_):
        return


@pytest.mark.parametrize(
    ("secrets", "findings"),
    [
        ([secret(24)], []),
        ([secret(64)], []),
        ([secret(23)], ["WEAK_SECRET"]),
        ([secret(64, b"n"), secret(32)], []),
        ([secret(32), secret(1)], ["WEAK_SECRET"]),
    ],
)
async def test_each_secret_signs_and_a_short_one_is_reported(make_store, secrets, findings):
    with HTTPServer((LOOPBACK, 0), Receiver) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://{LOOPBACK}:{server.server_port}"
        store = make_store("http", url=url, secret=" ".join(secrets))
        assert [finding.code for finding in await store.check()] == findings
    for known in secrets:
        assert Webhook(known).verify(*server.call)
    with pytest.raises(WebhookVerificationError):
        Webhook(secret(32, b"x")).verify(*server.call)


async def test_check_reports_the_webhooks_short_secret(idle_system):
    section = f'[webhook]\nurl = "https://app.test/done"\nsecret = "{secret(1)}"'
    await idle_system.configure(section, setup=False)
    assert "WEAK_SECRET" in [finding.code for finding in await idle_system.client.check()]
