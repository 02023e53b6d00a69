import pytest

from delenda import ConfigError, InvalidInput, MemoryScope, Target, TargetRefused
from delenda.model.config_file import parse_config
from delenda.model.owners import Owners, check_target, check_tenancy
from delenda.model.target import choose_target

NOT_IDS = ["", " ", "\u3000", "a\n", "a\x00", "a\x1fb", "\x85", "\ud800", "x" * 513, 7, None]


@pytest.mark.parametrize("bad", NOT_IDS, ids=ascii)
def test_an_empty_or_malformed_id_never_widens_a_target(bad):
    for make in (
        lambda: Target.for_user(bad),
        lambda: Target.for_user("u", tenant=bad),
        lambda: Target.for_thread("u", bad),
        lambda: Target.for_thread(bad, "t"),
        lambda: Target.for_source(MemoryScope(user="u"), bad),
        lambda: Target.for_tenant(bad),
    ):
        with pytest.raises(InvalidInput):
            make()


@pytest.mark.parametrize("text", ["*", "%", "a:b/c.d", "o'neil", " u ", "007", "名前", "x" * 512])
def test_any_other_text_is_literal(text):
    assert Target.for_user(text).user == text


@pytest.mark.parametrize(
    "flags",
    [
        {},
        {"tenant": "acme"},
        {"exact": True},
        {"thread": "t"},
        {"whole_tenant": True},
        {"whole_tenant": True, "tenant": "acme", "user": "u"},
        {"whole_tenant": True, "tenant": "acme", "user": ""},
    ],
)
def test_incomplete_or_contradictory_flags_name_no_target(flags):
    with pytest.raises(InvalidInput):
        choose_target(**flags)


def test_a_mapping_takes_only_the_targets_that_it_can_tell_apart():
    users, threads = Owners.of(["tenant", "user"]), Owners.of(["tenant", "user", "thread"])
    exact, thread = Target.for_scope(MemoryScope("a", "u")), Target.for_thread("u", "t", "a")
    assert users.select(thread) is None
    assert users.select(exact) == {"tenant": "a", "user": "u"}
    assert threads.select(exact) == {"tenant": "a", "user": "u", "thread": None}
    assert threads.select(Target.for_source(exact.scope, "s")) is None
    assert Owners.of(["tenant"]).select(Target.for_user("u", "a")) is None
    assert Owners.of(["user"]).select(Target.for_scope(MemoryScope())) is None


def test_tenants_are_named_everywhere_or_nowhere():
    named, unnamed = Owners.of(["tenant", "user"]), Owners.of(["user"])
    anywhere = Owners.of(["user"], any_tenant=True)
    with pytest.raises(ConfigError):
        check_tenancy({"a": named, "b": unnamed})
    check_target(Target.for_user("u", tenant="default"), {"a": named, "b": anywhere})
    with pytest.raises(TargetRefused):
        check_target(Target.for_tenant("acme"), {"a": named, "b": anywhere})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"[retry]\nblocked_after = 1", "unknown key retry.blocked_after"),
        (b"journal = '${DELENDA_UNSET}'", "DELENDA_UNSET is not set"),
        (b"[stores.ledger]", "taken by the built-in store"),
        (b"journal = ", "not valid TOML"),
        ("due_days = 3".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_configuration_names_its_cause(text, cause):
    with pytest.raises(ConfigError, match=cause):
        parse_config(text)


def test_environment_is_read_as_text_not_as_toml(monkeypatch):
    monkeypatch.setenv("PLACE", 'a"\nb = "${c}')
    assert parse_config(b'\xef\xbb\xbfjournal = "${PLACE}"\r\n').journal.url == 'a"\nb = "${c}'
