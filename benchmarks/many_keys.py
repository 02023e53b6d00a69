"""Does a purge's memory stay flat as the target grows?

    python benchmarks/many_keys.py [redis] [cluster] [s3] [opensearch]

For each store it deletes a user with a tenth of the items, then one with all of them, beside a
bystander. Each deletion runs in a fresh process, whose peak resident memory is sampled.
"""

import asyncio
import multiprocessing
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
from figures import report, row

from delenda.model.target import Target
from delenda.stores.base import Job, StoreContext
from delenda.stores.registry import build_store

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import store_servers

ITEMS = 100_000


@contextmanager
def redis(directory, kind=store_servers.RedisServer):
    with kind(directory) as server, server.client() as client:

        def write(user, n):
            pipeline = client.pipeline(transaction=False)
            for number in range(n):
                pipeline.set(f"cache:{user}:{number}", "x")
            pipeline.execute()

        section = {"kind": "redis", "url": server.url, "keys": ["cache:{user}:*"]}
        yield section, write, lambda: sum(1 for _ in client.scan_iter(count=1000))


def cluster(directory):
    return redis(directory, store_servers.RedisCluster)


@contextmanager
def s3(directory):
    with store_servers.S3Server(directory) as server:
        client, bucket = server.client(), server.new_bucket()

        def write(user, n):
            keys = (f"users/{user}/{number}" for number in range(n))
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(lambda key: bool(client.put_object(Bucket=bucket, Key=key)), keys))

        section = {"kind": "s3", "bucket": bucket, "prefixes": ["users/{user}/"], **server.settings}
        yield section, write, lambda: len(client.list_objects_v2(Bucket=bucket)["Contents"])


@contextmanager
def opensearch(directory):
    from opensearchpy import OpenSearch, helpers

    with store_servers.OpenSearchServer(directory) as server:
        client = OpenSearch([server.url], timeout=120)

        def write(user, n):
            helpers.bulk(client, ({"_index": "docs", "user": user} for _ in range(n)))

        indexes = {"docs": {"user": "user.keyword"}}
        section = {"kind": "opensearch", "url": server.url, "indexes": indexes}
        yield section, write, lambda: client.count(index="docs")["count"]


STORES = {store.__name__: store for store in (redis, cluster, s3, opensearch)}


async def delete(section):
    store = build_store("measured", section, StoreContext())
    job = Job(target=Target.for_user("ann"), operation_id="benchmark")
    await store.fence(job)
    process = psutil.Process()
    peak = process.memory_info().rss

    async def steps():
        found = await store.readback(job)
        purged = await store.purge(job)
        return [sum(c.values()) for c in (found, purged.counts, await store.readback(job))]

    running = asyncio.create_task(steps())
    while not running.done():
        await asyncio.wait([running], timeout=0.01)
        peak = max(peak, process.memory_info().rss)
    await store.close()
    return running.result(), peak / 2**20


def delete_here(section):
    return asyncio.run(delete(section))


async def measure(*names):
    rows = []
    for name in names or STORES:
        with tempfile.TemporaryDirectory() as directory, STORES[name](directory) as backend:
            section, write, count = backend
            write("anne", 10)
            peaks = []
            for n in (ITEMS // 10, ITEMS):
                write("ann", n)
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                    counts, peak = fresh.submit(delete_here, section).result()
                assert counts[1:] == [n, 0], counts
                assert count() == 10, "something is left, or the bystander lost items"
                peaks.append(peak)
        rows.append(row(f"Memory for {ITEMS:,} items in {name}, against a tenth", *peaks, "MiB"))
    return rows


if __name__ == "__main__":
    report(asyncio.run(measure(*sys.argv[1:])))
