"""Real Redis, S3 and OpenSearch servers on loopback, which keep port and data over a restart."""

import json
import os
import selectors
import shutil
import socket
import socketserver
import threading
import urllib.request
import uuid
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import redis
from botocore.exceptions import BotoCoreError, ClientError
from pydantic import SecretStr

from delenda.service.local.process import LOOPBACK, Child, free_port, hand_over, port_is_open
from delenda.service.local.programs import fetch
from delenda.stores.kit.s3_client import make_client

# Every client here is given its credentials. Should one ever not be, it still asks nobody.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


class Server:
    child: Child

    def ready(self):
        raise NotImplementedError

    def start(self):
        self.child.start(self.ready, timeout=170)
        return self

    def stop(self):
        self.child.stop()

    def kill(self):
        self.child.kill()

    @contextmanager
    def down(self):
        """Killed, and started again afterwards."""
        self.kill()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self):
        """Takes connections but answers nothing. Quicker than a restart."""
        process = psutil.Process(self.child.pid)
        process.suspend()
        try:
            yield
        finally:
            process.resume()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()


class RedisServer(Server):
    def __init__(self, directory, *options):
        directory = Path(directory)
        directory.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"redis://{LOOPBACK}:{self.port}/0"
        command = [fetch("redis-server") / "bin" / "redis-server"]
        command += ["--bind", LOOPBACK, "--port", str(self.port), "--dir", directory]
        command += ["--save", "", "--appendonly", "yes", "--repl-diskless-sync-delay", "0"]
        # With "everysec" a slow disk makes Redis put off writes, which a kill would then lose.
        command += ["--appendfsync", "no"]
        self.child = Child("Redis", [*command, *options], log=directory / "redis.log")

    def client(self):
        return redis.Redis(LOOPBACK, self.port, socket_timeout=60, retry=None, protocol=2)

    def ready(self):
        try:
            with self.client() as client:
                return port_is_open(self.port) and client.ping()
        except redis.ConnectionError:
            return False


class RedisCluster:
    """Three primaries, with a third of the slots each."""

    def __init__(self, directory):
        self.bus_ports = [free_port() for _ in range(3)]
        options = ["--cluster-enabled", "yes", "--cluster-announce-ip", LOOPBACK, "--cluster-port"]
        self.nodes = [
            RedisServer(Path(directory, str(port)), *options, str(port)) for port in self.bus_ports
        ]
        self.url = self.nodes[0].url

    def client(self):
        return redis.RedisCluster(LOOPBACK, self.nodes[0].port, socket_timeout=60)

    def ready(self):
        def state(node):
            with node.client() as client:
                return client.execute_command("CLUSTER", "INFO")

        return all(b"cluster_state:ok" in state(node) for node in self.nodes)

    def start(self):
        for node in self.nodes:
            node.start()
        for number, node in enumerate(self.nodes):
            with node.client() as client:
                if not client.execute_command("CLUSTER", "SLOTS"):
                    first, last = 16384 * number // 3, 16384 * (number + 1) // 3 - 1
                    client.execute_command("CLUSTER", "ADDSLOTSRANGE", first, last)
                    client.execute_command("CLUSTER", "SET-CONFIG-EPOCH", number + 1)
                    for other, bus in zip(self.nodes[:number], self.bus_ports, strict=False):
                        client.execute_command("CLUSTER", "MEET", LOOPBACK, other.port, bus)
        self.nodes[0].child.wait_until(self.ready)
        return self

    def kill(self):
        for node in self.nodes:
            node.kill()

    def __enter__(self):
        with ExitStack() as stack:
            stack.callback(self.kill)
            self.start()
            stack.pop_all()
        return self

    def __exit__(self, *_):
        self.kill()


class S3Server(Server):
    """SeaweedFS. `settings` are the keys that an `s3` store or a journal needs to reach it.

    For some 15 s after a start, the first object with a body in a new bucket may have to wait.
    """

    def __init__(self, directory):
        directory = Path(directory)
        (directory / "data").mkdir(parents=True, exist_ok=True)
        self.port, self.master_port = free_port(), free_port()
        self.settings = _s3_settings(self.port)
        login = {"accessKey": "test-access-key", "secretKey": "test-secret-key"}
        identity = {"name": "test", "credentials": [login], "actions": ["Admin"]}
        (directory / "s3.json").write_text(json.dumps({"identities": [identity]}))
        command = [fetch("seaweedfs") / "bin" / "weed", f"-logdir={directory}", "server", "-s3"]
        command += [f"-ip={LOOPBACK}", f"-ip.bind={LOOPBACK}", "-dir=data", "-s3.config=s3.json"]
        command += ["-master.telemetry=false", "-s3.port.iceberg=0", f"-s3.port={self.port}"]
        command += ["-master.raftHashicorp", "-master.electionTimeout=500ms"]
        command += ["-master.volumeSizeLimitMB=64", "-volume.max=2000", "-volume.minFreeSpace=0"]
        command += ["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
        command += [f"-master.port={self.master_port}"]
        command += [f"-{part}.port={free_port()}" for part in ("volume", "filer")]
        command += [f"-{p}.port.grpc={free_port()}" for p in ("master", "volume", "filer", "s3")]
        (directory / "master.toml").write_text("[master.volume_growth]\ncopy_1 = 1\n")
        self.child = Child("SeaweedFS", command, log=directory / "seaweedfs.log", cwd=directory)

    def client(self):
        secret = SecretStr(self.settings["secret_access_key"])
        return make_client(**{**self.settings, "secret_access_key": secret})

    def new_bucket(self, *, versioned=False, **options):
        name = f"test-{uuid.uuid4().hex}"
        with closing(self.client()) as client:
            client.create_bucket(Bucket=name, **options)
            if versioned:
                enabled = {"Status": "Enabled"}
                client.put_bucket_versioning(Bucket=name, VersioningConfiguration=enabled)
        return name

    def ready(self):
        if not port_is_open(self.port):
            return False
        try:
            with closing(self.client()) as client:
                client.list_buckets()
            status = _get(f"http://{LOOPBACK}:{self.master_port}/dir/status")
            return status["Topology"]["Max"] > 0
        except (BotoCoreError, ClientError, OSError):
            return False


class MinioServer(S3Server):
    """MinIO on one drive, with the same `settings`, `client` and `new_bucket`."""

    def __init__(self, directory):
        self.port = free_port()
        self.settings = _s3_settings(self.port)
        command = [fetch("minio-server") / "bin" / "minio", "server", Path(directory, "data")]
        command += [f"--address={LOOPBACK}:{self.port}", f"--certs-dir={directory}/certs"]
        env = {
            "HOME": str(directory),
            "MINIO_ROOT_USER": self.settings["access_key_id"],
            "MINIO_ROOT_PASSWORD": self.settings["secret_access_key"],
            "MINIO_BROWSER": "off",
            "MINIO_CALLHOME_ENABLE": "off",
            "MINIO_UPDATE": "off",
        }
        self.child = Child("MinIO", command, log=Path(directory, "minio.log"), env=env)

    def ready(self):
        if not port_is_open(self.port):
            return False
        try:
            with closing(self.client()) as client:
                return client.list_buckets()
        except (BotoCoreError, ClientError):
            return False


def _s3_settings(port):
    return {
        "endpoint_url": f"http://{LOOPBACK}:{port}",
        "region": "us-east-1",
        "access_key_id": "test-access-key",
        "secret_access_key": "test-secret-key",
    }


class OpenSearchServer(Server):
    """One node with a small heap, and of its modules only those that it cannot start without."""

    def __init__(self, directory):
        self.port = free_port()
        self.url = f"http://{LOOPBACK}:{self.port}"
        prefix = fetch("opensearch")
        installed, home = prefix / "libexec" / "opensearch", Path(directory, "home")
        for folder in ("plugins", "logs", "modules", "tmp"):
            (home / folder).mkdir(parents=True)
        for folder in ("bin", "config"):
            shutil.copytree(installed / folder, home / folder)
        for folder in ("lib", "agent", "modules/transport-netty4"):
            shutil.copytree(installed / folder, home / folder, copy_function=_link_or_copy)
        settings = {
            "discovery.type": "single-node",
            "network.host": LOOPBACK,
            "http.port": self.port,
            "transport.port": free_port(),
            "cluster.routing.allocation.disk.threshold_enabled": False,
        }
        (home / "config" / "opensearch.yml").write_text(json.dumps(settings))
        hand_over(home / "config")
        for folder in ("logs", "tmp", "data"):
            (home / folder).mkdir(exist_ok=True)
            hand_over(home / folder)
        self.child = Child(
            "OpenSearch",
            [home / "bin" / "opensearch"],
            log=Path(directory, "opensearch.log"),
            cwd=home,
            env={
                "PATH": os.environ["PATH"],
                "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"),
                "OPENSEARCH_JAVA_OPTS": "-Xms256m -Xmx256m -XX:TieredStopAtLevel=1",
                "OPENSEARCH_TMPDIR": str(home / "tmp"),
            },
            unprivileged=True,
        )

    def ready(self):
        try:
            return _get(f"{self.url}/_cluster/health")["status"] != "red"
        except OSError:
            return False


class Relay:
    """A second port for a server that is slow to restart, with an outage that ends at once."""

    def __init__(self, server):
        self._up = True
        self._sockets = set()
        relay = self

        class Pipe(socketserver.BaseRequestHandler):
            def handle(self):
                with suppress(OSError), socket.create_connection((LOOPBACK, server.port)) as far:
                    relay._pipe(self.request, far)

        self._listener = socketserver.ThreadingTCPServer((LOOPBACK, 0), Pipe)
        self.url = f"http://{LOOPBACK}:{self._listener.server_address[1]}"

    def _pipe(self, near, far):
        self._sockets.add(near)
        with selectors.DefaultSelector() as selector:
            for one, other in ((near, far), (far, near)):
                one.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                selector.register(one, selectors.EVENT_READ, other)
            while self._up:
                for key, _ in selector.select():
                    if not (data := key.fileobj.recv(1 << 16)):
                        return
                    key.data.sendall(data)

    @contextmanager
    def down(self):
        self._up = False
        while self._sockets:
            with suppress(OSError):
                self._sockets.pop().shutdown(socket.SHUT_RDWR)
        try:
            yield
        finally:
            self._up = True

    def __enter__(self):
        threading.Thread(target=self._listener.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._listener.shutdown()
        with self.down():
            self._listener.server_close()


def _get(url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(url, timeout=5) as reply:
        return json.load(reply)


def _link_or_copy(source, destination):
    try:
        os.link(source, destination)
    except OSError:
        shutil.copy2(source, destination)


@pytest.fixture
def redis_server(tmp_path):
    """A server of the test's own: it starts in a moment."""
    with RedisServer(tmp_path / "redis") as server:
        yield server


@pytest.fixture(scope="session")
def redis_cluster(tmp_path_factory):
    with RedisCluster(tmp_path_factory.mktemp("redis-cluster")) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    directory = tmp_path_factory.mktemp("seaweedfs")
    with S3Server(directory) as server:
        yield server
    shutil.rmtree(directory / "data")


@pytest.fixture(scope="session")
def minio_server(tmp_path_factory):
    directory = tmp_path_factory.mktemp("minio")
    with MinioServer(directory) as server:
        yield server
    shutil.rmtree(directory / "data")


@pytest.fixture(scope="session")
def opensearch_server(tmp_path_factory):
    directory = tmp_path_factory.mktemp("opensearch")
    with OpenSearchServer(directory) as server:
        yield server
    shutil.rmtree(directory / "home")
