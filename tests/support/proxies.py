"""What stands between a client and a server: PgBouncer, and TLS with its certificates."""

import asyncio
import datetime
import os
import shutil
import ssl
from contextlib import ExitStack, asynccontextmanager, closing, suppress
from urllib.parse import urlsplit

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from delenda.service.local.process import LOOPBACK, Child, free_port, port_is_open


@pytest.fixture
def pgbouncer(tmp_path):
    """`await pgbouncer(url, mode="transaction", size=2)` gives a pooled URL of that database."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    assert program, "install PgBouncer"

    async def start(url, *, mode="transaction", size=2):
        parts, port = urlsplit(url), free_port()
        login = f"user={parts.username}" + (f" password={parts.password}" if parts.password else "")
        settings = tmp_path / f"pgbouncer-{port}.ini"
        settings.write_text(f"""[databases]
app = host={parts.hostname} port={parts.port} dbname={parts.path[1:]} {login}
[pgbouncer]
listen_addr = {LOOPBACK}
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = {mode}
default_pool_size = {size}
{"user = nobody" if os.geteuid() == 0 else ""}
""")
        child = Child("PgBouncer", [program, settings], log=settings.with_suffix(".log"))
        children.callback(child.kill)
        child.start(lambda: port_is_open(port))
        return f"postgresql://app@{LOOPBACK}:{port}/app"

    with ExitStack() as children:
        yield start


class Authority:
    """A certificate authority of the test's own. `path` is its certificate."""

    def __init__(self, folder, name="authority"):
        self._folder, self._name = folder, name
        self._key = ec.generate_private_key(ec.SECP256R1())
        signing = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
        extensions = [x509.BasicConstraints(ca=True, path_length=None), signing]
        self.path, _ = self._write(name, self._key, extensions)

    def issue(self, name):
        """The paths of a certificate for that host or user, and of its key."""
        key = ec.generate_private_key(ec.SECP256R1())
        return self._write(name, key, [x509.SubjectAlternativeName([x509.DNSName(name)])])

    def _write(self, name, key, extensions):
        now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
        builder = x509.CertificateBuilder(
            issuer_name=x509.Name.from_rfc4514_string(f"CN={self._name}"),
            subject_name=x509.Name.from_rfc4514_string(f"CN={name}"),
            public_key=key.public_key(),
            serial_number=x509.random_serial_number(),
            not_valid_before=now - day,
            not_valid_after=now + day,
        )
        for extension in [
            *extensions,
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()),
        ]:
            builder = builder.add_extension(extension, isinstance(extension, x509.BasicConstraints))
        pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
        paths = self._folder / f"{name}.crt", self._folder / f"{name}.key"
        paths[0].write_bytes(builder.sign(self._key, hashes.SHA256()).public_bytes(pem))
        paths[1].touch(mode=0o600)
        paths[1].write_bytes(key.private_bytes(pem, pkcs8, serialization.NoEncryption()))
        return paths


@asynccontextmanager
async def tls_relay(port, certificate, key, *, client_authority=None, protocol="h2"):
    """Yield a port that speaks TLS, and passes what it decrypts on to a server that has none."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    context.set_alpn_protocols([protocol])
    if client_authority:
        context.load_verify_locations(client_authority)
        context.verify_mode = ssl.CERT_REQUIRED
    writers = []

    async def copy(reader, writer):
        writers.append(writer)
        with suppress(OSError), closing(writer):
            while data := await reader.read(1 << 16):
                writer.write(data)

    async def relay(reader, writer):
        far_reader, far_writer = await asyncio.open_connection(LOOPBACK, port)
        with suppress(asyncio.CancelledError):  # Python 3.11 would log it at the loop's end.
            await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    async with await asyncio.start_server(relay, LOOPBACK, 0, ssl=context) as server:
        try:
            yield server.sockets[0].getsockname()[1]
        finally:
            for writer in writers:
                writer.transport.abort()
