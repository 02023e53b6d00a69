"""A ledger that came back from the journal cannot name the parent keys that a release fenced."""


async def test_setup_leaves_those_keys_fenced(restore):
    site = await restore("plain", ledger_lost=True)
    await site.must("setup")
    async with site.client() as client:
        await client.replay()
    await site.must("setup")
    # Another ICU may fold an ID or a key differently, as the docs allow.
    released = site.facts["refused"]["completed"].split()
    wanted = {table for table in released if not table.startswith("collated")}
    assert wanted <= set((await site.refusals(["completed"]))["completed"])
