"""Stores that go by an identifier take the person's items in any letter case, and nobody else's."""

from pathlib import Path

import pytest

from delenda.model.errors import ConfigError, InvalidInput, TargetRefused
from delenda.model.person import Identifier
from delenda.model.target import Target, with_identifiers
from delenda.stores.base import StoreBlocked
from delenda.stores.kit.key_patterns import PatternSet, PatternSettings
from delenda.stores.registry import load

ANN = with_identifiers(
    Target.for_user("7", "acme"),
    [
        Identifier("email", "Ann@x.test"),
        Identifier("email", "é@x.test"),
        Identifier("login", "ann"),
    ],
)
PEOPLE = """
person = { store = "app", table = "users", identifiers.email = "email" }
[stores.app]
kind = "postgres"
url = "postgresql://127.0.0.1:1/app"
tables.users.user = "id"
"""


def found(target, keys, *texts, prefix=False, **options):
    """The keys that a store would delete, each as often as it would count it."""
    patterns = PatternSet(texts, PatternSettings(**options), prefix=prefix)
    return sorted(
        key
        for search in patterns.searches(target)
        for key in patterns.owned(search, target, [k for k in keys if k.startswith(search.runs[0])])
    )


@pytest.mark.parametrize("prefix", [False, True])
def test_pattern_takes_an_email_in_any_case_and_a_login_as_it_is(prefix):
    own = ["e/acme/ANN@X.TEST/1", "e/acme/aNn@x.test/1", "e/acme/É@x.test/1", "l/acme/ann/1"]
    others = ["e/acme/joann@x.test/1", "e/acme/ann@x.test2/1", "e/b/ann@x.test/1", "l/acme/Ann/1"]
    texts = ("e/{tenant}/{email}/*", "l/{tenant}/{login}/*")
    options = {"prefix": prefix, "ids_never_contain": "/"}
    assert found(ANN, own + others, *texts, **options) == own
    assert found(Target.for_user("7", "acme"), own, *texts, **options) == []
    guest = Target.for_identifier("email", "ann@x.test", "acme")
    assert found(guest, [*own, "u/acme//1"], *texts, "u/{tenant}/{user}/*", **options) == own[:2]


def test_only_the_persons_own_ambiguous_key_blocks():
    keys = ["m:Ann%40x.test:1", "m:%C3%89%40x.test:1"]
    assert found(ANN, keys, "m:{email}:*", encoding="percent", any_tenant=True) == sorted(keys)
    assert found(ANN, ["m:bob@x.test:a:b"], "m:{email}:*") == []
    with pytest.raises(StoreBlocked, match="may be someone else's"):
        found(ANN, ["m:ann@x.test:a:b"], "m:{email}:*")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (PEOPLE.replace('store = "app"', 'store = "db"'), "not a configured store"),
        (PEOPLE.replace('table = "users"', 'table = "user"'), "map it in that store"),
        (PEOPLE.replace('user = "id"', 'user = ["id", "other"]'), "one user for each row"),
        (PEOPLE.replace("identifiers.email", "identifiers.user"), "meaning of its own"),
        (PEOPLE + 'tables.mail.via = { table = "users", on.to = "email" }', 'as = "email"'),
        (
            PEOPLE + '[stores.c]\nkind = "redis"\nurl = "redis://127.0.0.1:1"\nkeys = ["{usr}"]',
            "usr",
        ),
        (PEOPLE + '[stores.c]\nkind = "manual"\ninstructions = "Call {phone}"', "{phone} is not"),
    ],
)
def test_file_that_misnames_the_person_is_refused(text, complaint):
    with pytest.raises(ConfigError, match=complaint):
        load(text.encode(), Path())


@pytest.mark.parametrize("value", ["", "ann", "Ann <a@x.test>", "mailto:a@x.test", "a@x.test,"])
def test_address_that_would_match_nobody_is_refused(value):
    with pytest.raises(InvalidInput):
        Target.for_identifier("email", value)


def test_identifier_needs_a_people_table():
    with pytest.raises(TargetRefused, match=r"\[person\]"):
        load(b"", Path()).check_target(Target.for_identifier("email", "a@x.test"))
