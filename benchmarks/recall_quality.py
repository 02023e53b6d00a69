"""How much of a question's evidence recall finds, and how often it answers what it cannot know.

    python benchmarks/recall_quality.py CONVERSATIONS.json.gz [text] [embeddings]

The file holds `{"conversations": [{"turns": [{"id", "origin", "text"}], "questions": [{"text",
"evidence": [turn IDs]}], "unrelated": [texts]}]}`. Each turn becomes a record and a source of its
own, in one scope for each conversation. R@10 is the mean share of a question's evidence among ten
hits.
"""

import argparse
import asyncio
import gzip
import json
import tempfile
from pathlib import Path
from statistics import mean

from delenda.ledger.ledger import Ledger, set_up_ledger
from delenda.ledger.memory.writer import MemoryWriter
from delenda.model.environment import Environment
from delenda.model.target import MemoryScope
from delenda.service.local.postgres import PostgresServer


async def score(ledger, conversations, mode):
    embed = None
    if mode == "embeddings":
        from delenda.ledger.memory.embeddings import embed
    found, first, answered = [], [], []
    for number, conversation in enumerate(conversations):
        writer = await MemoryWriter.open(ledger, MemoryScope(mode, str(number)), embed=embed)
        await writer.remember_many(
            {"content": turn["text"], "source_id": turn["id"], "origin": turn["origin"]}
            for turn in conversation["turns"]
        )
        for question in conversation["questions"]:
            hits = [hit.source_id for hit in (await writer.recall(question["text"], top_k=10)).hits]
            found.append(mean(turn in hits for turn in question["evidence"]))
            first.append(bool(hits) and hits[0] in question["evidence"])
        answered += [(await writer.recall(text)).known for text in conversation["unrelated"]]
    return mean(found), mean(first), mean(answered)


async def main(path, modes):
    conversations = json.loads(gzip.decompress(path.read_bytes()))["conversations"]
    with (
        tempfile.TemporaryDirectory() as folder,
        PostgresServer(Path(folder) / "postgres") as server,
    ):
        settings = Environment(server.url(), Path(folder) / "keys", Path(folder) / "none")
        await set_up_ledger(settings)
        ledger = await Ledger.open(settings)
        print("| Search | R@10 | The answer is evidence | Unrelated answered |")
        print("| --- | --: | --: | --: |")
        try:
            for mode in modes:
                figures = await score(ledger, conversations, mode)
                print(f"| {mode} | " + " | ".join(f"{n:.3f}" for n in figures) + " |", flush=True)
        finally:
            await ledger.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path)
    parser.add_argument("modes", nargs="*", default=["text", "embeddings"])
    arguments = parser.parse_args()
    asyncio.run(main(arguments.file, arguments.modes))
