import asyncpg


async def test_a_copy_has_its_templates_tables_and_pgvector(database_url, new_database):
    source = await asyncpg.connect(database_url)
    await source.execute("CREATE EXTENSION vector; CREATE TABLE t AS SELECT '[3,4]'::vector AS v")
    await source.close()

    copy = await asyncpg.connect(await new_database(template=database_url))
    assert await copy.fetchval("SELECT vector_norm(v) FROM t") == 5
    # Left behind on purpose: the fixture must still be able to drop the database.
    await copy.execute("BEGIN; DELETE FROM t; PREPARE TRANSACTION 'left behind'")
    await copy.close()


async def test_the_oldest_supported_postgres_has_pgvector(postgres15, new_database):
    connection = await asyncpg.connect(await new_database(server=postgres15))
    await connection.execute("CREATE EXTENSION vector")
    assert connection.get_server_version().major == 15
    assert await connection.fetchval("SELECT vector_norm('[3,4]')") == 5
    await connection.close()
