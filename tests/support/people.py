"""A small shop whose people have emails: accounts, and letters that go by address."""

from dataclasses import dataclass

import asyncpg

from delenda import Target

ANN, BOB, GUEST = "Ann.Zq7@example.test", "bob@example.test", "guest.zq7@example.test"
JOANN = "joann.zq7@example.test"

SCHEMA = f"""
CREATE TABLE users (id serial PRIMARY KEY, email text);
CREATE TABLE profiles (user_id integer REFERENCES users, phone text);
CREATE TABLE letters (sent_to text, body text);
INSERT INTO users (email) VALUES ('{ANN}'), ('{BOB}'), (' '), ('');
INSERT INTO profiles VALUES (1, '+15550100'), (2, NULL);
INSERT INTO letters VALUES
    ('{ANN.lower()}', 'old'), ('{ANN.upper()}', 'old'), ('{JOANN}', 'old'), ('{BOB}', 'old'),
    ('{GUEST}', 'old'), ('', 'old'), (' ', 'old');
"""

FILE = """
journal = "./journal"
retry.blocked_after_seconds = 0

[person]
store = "app"
table = "users"
identifiers = {{ email = "email", phone = {{ table = "profiles", column = "phone" }} }}

[stores.app]
kind = "postgres"
url = "{url}"
tables.users.user = "id"
tables.profiles.via = {{ table = "users", on = {{ user_id = "id" }} }}
tables.letters.user = {{ column = "sent_to", as = "email" }}
"""


def by_email(address):
    return Target.for_identifier("email", address)


@dataclass
class Shop:
    system: object
    db: asyncpg.Connection
    url: str

    @classmethod
    async def create(cls, system, db, url):
        await db.execute(SCHEMA)
        shop = cls(system, db, url)
        await shop.configure()
        return shop

    @property
    def client(self):
        return self.system.client

    async def configure(self, more=""):
        await self.system.configure(FILE.format(url=self.url) + more)

    async def letters(self, address):
        query = "SELECT body FROM letters WHERE lower(sent_to) = lower($1) ORDER BY body"
        return [body for (body,) in await self.db.fetch(query, address)]

    async def users(self):
        return [id for (id,) in await self.db.fetch("SELECT id FROM users ORDER BY id")]

    async def sign_up(self, address):
        """A new account with this address, and a letter to it."""
        await self.db.execute("INSERT INTO letters VALUES ($1, 'new')", address)
        return await self.db.fetchval("INSERT INTO users (email) VALUES ($1) RETURNING id", address)

    async def sealed(self):
        """How many requests and holds still have their identifiers."""
        async with self.client._ledger.database.connection() as ledger:
            return await ledger.fetchval("""
                SELECT (SELECT count(sealed_identifiers) FROM delenda.requests)
                     + (SELECT count(sealed_identifiers) FROM delenda.holds)
            """)
