"""Whose a key is, decided without a server."""

import re
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delenda.model.errors import TargetRefused
from delenda.model.target import MemoryScope, Target, covers
from delenda.stores.base import StoreBlocked
from delenda.stores.kit.key_patterns import PatternSet, PatternSettings


def patterns(*texts, prefix=False, **options):
    return PatternSet(texts, PatternSettings(**options), prefix=prefix)


def owned(found_by, target, keys):
    return sorted(k for s in found_by.searches(target) for k in found_by.owned(s, target, keys))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("cache:*", "map a user or a tenant"),
        ("{user}*", "needs a separator after"),
        ("{tenant}{user}", "needs a separator after"),
        ("{user}x:*", "needs a separator after"),
        ("*{user}", "needs a separator between"),
        ("{User}:*", "{User} is not one of {tenant}, {user}, {thread}, {source}"),
        ("{user}:{thred}", "{thred} is not one of {tenant}, {user}, {thread}, {source}"),
        ("{}:{user}", "{} is not one of"),
        ("{user}:{user}", "appears twice"),
        ("{{user}:x", "literal brace twice"),
        ("{user}:[0-9]", "only * is a wildcard"),
        ("{user}:?", "only * is a wildcard"),
        ("{tenant}:{thread}", "map the user too"),
    ],
)
def test_a_pattern_that_could_mislead_is_refused(text, complaint):
    with pytest.raises(ValueError, match=re.escape(complaint)):
        patterns(text)


@pytest.mark.parametrize(
    "texts",
    [
        ["{user}:*", "session:{user}"],
        ["doc:{user}:{thread}", "doc:{user}:{source}"],
        ["a:{tenant}:{user}", "a:{user}:{tenant}"],
        ["u:{user}:{thread}", "u:{user}:profile"],
    ],
)
def test_patterns_that_match_each_others_keys_are_refused(texts):
    with pytest.raises(ValueError, match="could be someone else's"):
        patterns(*texts, encoding="percent")


def test_a_pattern_may_extend_another_once_ids_cannot_hold_the_separator():
    texts = ["user:{user}", "user:{user}:profile"]
    with pytest.raises(ValueError, match="ids_never_contain"):
        patterns(*texts)
    keys = ["user:a", "user:a:profile", "user:ab", "user:ab:profile"]
    assert owned(patterns(*texts, ids_never_contain=":"), Target.for_user("a"), keys) == keys[:2]


def test_patterns_that_overlap_for_one_id_block_only_there():
    both = patterns("{user}:posts", "latest:{user}", encoding="percent")
    keys = ["latest:posts", "latest:ann", "ann:posts"]
    assert owned(both, Target.for_user("ann"), keys) == ["ann:posts", "latest:ann"]
    for user in ("latest", "posts"):
        with pytest.raises(TargetRefused):
            both.validate(Target.for_user(user))


@pytest.mark.parametrize(("tenant", "user"), [("a:b", "c"), ("a", "b:c")])
def test_ids_that_run_together_are_refused(tenant, user):
    with pytest.raises(TargetRefused, match="cannot be told"):
        patterns("session:{tenant}:{user}").validate(Target.for_user(user, tenant))


def test_an_id_with_the_separator_is_accepted_where_it_can_be_told_apart():
    keys = ["session:a", "session:a:b"]
    assert owned(patterns("session:{user}"), Target.for_user("a:b"), keys) == ["session:a:b"]


def test_a_wider_target_does_not_slide_into_another_field():
    found_by = patterns("{user}/{tenant}/", prefix=True, ids_never_contain="/")
    keys = ["ann/acme/x", "bob/other/acme/x"]
    assert owned(found_by, Target.for_tenant("acme"), keys) == ["ann/acme/x"]


def test_a_key_that_breaks_the_hosts_promise_blocks_rather_than_stays():
    found_by = patterns("chat:{user}:{thread}", ids_never_contain=":")
    with pytest.raises(StoreBlocked, match="add a pattern"):
        owned(found_by, Target.for_user("a"), ["chat:a:t:1"])


@pytest.mark.parametrize(
    ("text", "key", "options", "line"),
    [
        ("c:{user}:*", "c:a:x:1", {}, '":"'),
        ("c:{user}:*", "c:a:x:1", {"ids_never_contain": "/"}, '":/"'),
        ("*|{user}", "x|y|a", {}, '"|"'),
        ("c.{user}.*", "c.a.x.1", {"encoding": "percent"}, '"."'),
    ],
)
def test_a_key_in_doubt_names_the_line_that_settles_it(text, key, options, line):
    with pytest.raises(StoreBlocked, match=re.escape(f"set ids_never_contain = {line}")):
        owned(patterns(text, **options), Target.for_user("a"), [key])
    settled = patterns(text, **options | {"ids_never_contain": line.strip('"')})
    assert owned(settled, Target.for_user("a"), [key]) == [key]
    with pytest.raises(TargetRefused):
        settled.validate(Target.for_user(f"a{line[1]}x"))


def test_nested_prefixes_give_each_target_its_own_level():
    texts = ["u/{user}/", "u/{user}/t/{thread}/", "u/{user}/t/{thread}/s/{source}/"]
    found_by = patterns(*texts, prefix=True, ids_never_contain="/")
    keys = ["u/a/photo", "u/a/t/1/log", "u/a/t/1/s/doc/summary", "u/a/t/2/log"]
    thread = MemoryScope(user="a", thread="1")
    assert owned(found_by, Target.for_user("a"), keys) == keys
    assert owned(found_by, Target.for_scope(MemoryScope(user="a")), keys) == keys[:1]
    assert owned(found_by, Target.for_scope(thread), keys) == keys[1:3]
    assert owned(found_by, Target.for_source(thread, "doc"), keys) == keys[2:3]


def test_any_tenant_applies_to_the_patterns_without_one():
    found_by = patterns("a:{tenant}:{user}", "b:{user}", any_tenant=True)
    keys = ["a:acme:u", "b:u", "a:other:u"]
    assert owned(found_by, Target.for_user("u", "acme"), keys) == keys[:2]
    with pytest.raises(ValueError, match="not both"):
        patterns("a:{tenant}:{user}", any_tenant=True)


ids = st.text("ab:%*", min_size=1, max_size=3)
scopes = st.builds(MemoryScope, ids, ids, ids)
SHAPES = [
    ["{tenant}:{user}:{thread}:*"],
    ["*:{thread}:{user}:{tenant}"],
    ["a:{tenant}:{user}:{thread}", "b:{user}:{tenant}:{thread}:*"],
]


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.tuples(scopes, ids), min_size=2, max_size=8),
    st.sampled_from(SHAPES),
    st.sampled_from(["none", "percent"]),
)
def test_a_target_gets_exactly_its_own_keys_or_none(items, texts, encoding):
    def key(text, scope, tail):
        spell = (lambda id_: quote(id_, safe="")) if encoding == "percent" else str
        fields = {name: spell(getattr(scope, name)) for name in ("tenant", "user", "thread")}
        return text.replace("*", spell(tail)).format(**fields)

    written = [(key(text, scope, tail), scope) for scope, tail in items for text in texts]
    first = items[0][0]
    user = Target.for_user(first.user, first.tenant)
    for target in (Target.for_tenant(first.tenant), user, Target.for_scope(first)):
        try:
            found = owned(patterns(*texts, encoding=encoding), target, [k for k, _ in written])
        except StoreBlocked:
            assert encoding == "none"
        else:
            assert all((k in found) == covers(target, scope) for k, scope in written)
