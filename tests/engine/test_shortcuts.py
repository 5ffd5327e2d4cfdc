"""No shortcut changes a verdict."""

import json
from collections import Counter
from unittest import mock

import pytest
from engine_kit import Given, added_only, declared, policy_of, rows, short, source, step, verdict_of
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from covenant.agent.transcript import Transcript
from covenant.core import jsontext
from covenant.core.diff import differing_runs
from covenant.core.folding import Folding
from covenant.core.observation import History, Target
from covenant.core.patterns import Pattern, Screen
from covenant.core.verdict import Stage
from covenant.judge.approval import decide
from covenant.judge.judge import judge
from covenant.judge.protection import Protection
from covenant.judge.rulebook import Rulebook
from covenant.policy.literals import opening_literals, required_literals

LINES = st.lists(st.sampled_from(["", "a", "ab", " ab", "AB b", "b\r", "é a", "c1", "c2", "ab ab"]), max_size=14)
TEXTS = st.builds(lambda lines, end: "\n".join(lines) + end, LINES, st.sampled_from(["", "\n"]))
CHANGES = st.dictionaries(
    st.sampled_from("xyz"), st.tuples(st.none() | TEXTS, st.none() | TEXTS).filter(any), min_size=1
)
ATOMS = r"a b ab A é \. . \d \b \x61 \u0062 \n \1 \k [ab] [^a] [\]a] { } ^ $ \( \c"
PIECES = f"{ATOMS} ( ) (?: (?= (?! (?<= (?<! (?i: (?<n> | * + ? {{2}} {{0,1}} {{1,}}".split()
PATTERNS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=7).map("".join)
RULE_PATTERNS = st.sampled_from([r"(ab)", r"^(a)", r"\b(b)$", r"(c\d)", r"((?i:ab))", r"(é|c2)", r"(\w+)", r"(b?)"])


def lines_of(text):
    return text.removesuffix("\n").split("\n") if text else []


@settings(max_examples=400)
@given(TEXTS, TEXTS)
def test_the_lines_that_differ_account_for_the_whole_difference(old, new):
    sides = differing_runs(old, new)
    for text, runs in zip((old, new), sides, strict=True):
        for first, run in runs:
            assert lines_of(text)[first - 1 : first - 1 + run.count("\n")] == lines_of(run)
    removed, added = (Counter(line for _, run in runs for line in lines_of(run)) for runs in sides)
    assert Counter(lines_of(old)) + added == Counter(lines_of(new)) + removed


@settings(max_examples=1500)
@given(PATTERNS, st.booleans(), st.lists(st.text("abAB.1é{}(\nk]\\c", max_size=6), min_size=8, max_size=8))
def test_every_match_holds_a_required_literal(pattern, ignore_case, texts):
    try:
        regex = Pattern(pattern, "i" if ignore_case else "")
    except ValueError:
        assume(False)
    literals = required_literals([(pattern, ignore_case)])
    for text in (*texts, "ab", "aab", "b.a"):
        assert not (literals and regex.test(text)) or literals.compiled().test(text)


@settings(max_examples=1500)
@given(
    PATTERNS, st.sampled_from(["", r"\s*", " ?", r"(?:^|\s)"]), st.lists(st.text("ab .1{(\nk]", max_size=6), max_size=8)
)
def test_every_match_starts_with_an_opening_literal(pattern, lead, texts):
    try:
        regex = Pattern(lead + pattern)
    except ValueError:
        assume(False)
    openings = tuple(each.lower() for each in opening_literals(lead + pattern))
    for text in (*texts, "ab", " aab", "b.a"):
        assert not openings or all(match.text.lstrip().lower().startswith(openings) for match in regex.all(text))


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"\bconsole\.(log|info)\(", ["console."]),
        (r"(?m:)^[ \t]*(?<!\.)(?:TODOs?|FIX+ME)\b", ["TODO", "FIX"]),
        (r"(async )?def", []),
        (r"(a|)b", []),
        (r"x|\s+", []),
    ],
)
def test_openings_are_found_in_ordinary_patterns(pattern, expected):
    assert opening_literals(pattern) == expected


@pytest.mark.parametrize("within", ["code", "comments", "strings"])
@pytest.mark.parametrize("pattern", ["key", r"\s*(?i:KEY)", "y'; key", "y\\}", "ignore", r"(?m:ey\nlet)", "'; k"])
def test_within_judges_the_same_if_every_string_and_comment_is_listed(within, pattern):
    script = "a = 'key'; key();\nb = `key ${f('key')} ${key}`; // key\nlet c; /* ast-grep-ignore */ ignore();\n"
    changes = {"a.js": (None, script), "a.php": (None, "<p>key</p>\n<?php key('key');\n")}
    config = short(forbid=pattern, within=within, **{"in": ["*.js", "*.php"]})
    with mock.patch("covenant.policy.short.lines.opening_literals", lambda pattern: []):
        plain = policy_of(config)
    assert summary(verdict_of(config, changes)) == summary(verdict_of(plain, changes))


def test_literals_are_found_in_ordinary_patterns():
    assert required_literals([(r"\bconsole\.(log|info)\(", False)]) == Screen(r"console\.")
    assert required_literals([(r"^\s*(?:TODO|FIXME)s?\b", True)]) == Screen("TODO|FIXME", ignore_case=True)
    assert required_literals([(r"\d+|x", False)]) is None


@pytest.mark.parametrize(
    "path", ["a", "A/b", "a/b/key", "a/B/c/key", "a/key", "ab/key", ".", "/project/a/b/key", "/etc/x"]
)
def test_a_path_is_protected_the_same_if_the_entries_of_every_folder_are_tried(path):
    policy = policy_of({"protectedPaths": ["key", "/etc/x"]})
    policies = [policy_of({}), replace(policy, folder="a/b/"), replace(policy, folder="c/")]
    protection = Protection(Rulebook(policies, Stage.BEFORE, folding=Folding(case=True)), "/project")
    call = Given({}, stage=Stage.BEFORE)
    call.targets = [Target("self-mod", [path], "is deleted")]
    first = next((each for each in protection.entries if each.covers(path) or each.lies_below(path)), None)
    assert [trespass.entry for trespass in protection.trespasses(call)] == ([first.name] if first else [])
    assert bool(first) == (path not in ("a/key", "ab/key"))


SEGMENTS = st.lists(st.sampled_from(["a", "A", "b", "ab", "key", "k.y", "é"]), min_size=1, max_size=3).map("/".join)
ENTRIES = st.lists(SEGMENTS | st.sampled_from(["*.y", "a/*/key", "b/**"]), min_size=1, max_size=3, unique=True)
WRITTEN = SEGMENTS | st.sampled_from([".", "a/", "a/b/..", "a/.", "/project", "/project/a", "/", "b/a/b/key"])


@given(ENTRIES, ENTRIES, st.lists(WRITTEN, min_size=16, max_size=24), st.booleans(), st.booleans())
def test_many_paths_are_protected_as_each_is_alone(at_root, below, paths, has_folder, ignores_case):
    policies = [policy_of({"protectedPaths": at_root})]
    if has_folder:
        policies.append(replace(policy_of({"protectedPaths": below}), folder="a/b/"))
    protection = Protection(Rulebook(policies, Stage.BEFORE, folding=Folding(case=ignores_case)), "/project")

    def trespasses(written):
        call = Given({}, stage=Stage.BEFORE)
        call.targets = [Target("self-mod", [path], "is deleted") for path in written]
        return [(trespass.path, trespass.entry) for trespass in protection.trespasses(call)]

    assert trespasses(paths) == [found for path in paths for found in trespasses([path])]


def without_shortcuts(config):
    with mock.patch("covenant.policy.rules.with_shortcuts", lambda plan: (plan, None)):
        return policy_of(config)


def summary(verdict):
    return rows(verdict), [(each.location, each.message) for each in verdict.findings()]


@settings(max_examples=250)
@given(RULE_PATTERNS, st.sampled_from(["matches", "keyByPattern", "allMatches"]), st.booleans(), CHANGES)
def test_a_declaration_judges_the_same_on_the_lines_that_differ(pattern, op, count, changes):
    config = added_only(step(op, re=pattern), count=count)
    assert summary(verdict_of(config, changes)) == summary(verdict_of(without_shortcuts(config), changes))


@settings(max_examples=250)
@given(RULE_PATTERNS, st.sampled_from(["forbid", "keep"]), CHANGES)
def test_a_short_rule_judges_the_same_on_whole_files(pattern, key, changes):
    def whole(old, new):
        return [(1, old)], [(1, new)]

    def counted(verdict):
        return len(verdict.findings()), verdict.exit_code

    config = short(**{key: pattern})
    quick, plain = verdict_of(config, changes), without_shortcuts(config)
    assert summary(quick) == summary(verdict_of(plain, changes))
    with mock.patch("covenant.core.observation.differing_runs", whole):
        assert counted(quick) == counted(verdict_of(plain, changes))


@settings(max_examples=40)
@given(RULE_PATTERNS, CHANGES)
def test_a_cached_policy_judges_as_a_fresh_one(tmp_path_factory, pattern, changes):
    config = added_only(step("keyByPattern", re=pattern)) | {"protectedPaths": ["y*"], "use": ["conflict-markers"]}
    config["disciplines"].append({"id": "kept", "keep": pattern, "except": "z"})
    cache = str(tmp_path_factory.mktemp("cache"))
    fresh = policy_of(config, cache)
    with mock.patch("covenant.policy.compiler.compile_policy", side_effect=AssertionError):
        cached = policy_of(config, cache)
    assert summary(verdict_of(cached, changes)) == summary(verdict_of(fresh, changes))


CALLS = st.lists(st.tuples(st.sampled_from(["Bash", "Edit"]), st.sampled_from([True, False, None])), max_size=12)
TAILS = st.sampled_from(
    [
        [step("filter", when=[{"field": "succeeded", "eq": True}]), step("field", name="index")],
        [step("afterLast", when=[{"field": "name", "eq": "Edit"}]), step("field", name="succeeded"), step("drop", n=1)],
        [step("field", name="absent"), step("first")],
    ]
)


@settings(max_examples=60)
@given(st.lists(CALLS, min_size=1, max_size=4), TAILS, st.sampled_from(["empty", "nonEmpty"]))
def test_reading_a_transcript_in_parts_is_as_reading_it_whole(tmp_path_factory, bursts, tail, relation):
    def judged(policy, history):
        call = Given({"f": (None, "")}, stage=Stage.BEFORE)
        call.history = history
        return summary(decide(judge(Rulebook([policy], Stage.BEFORE), call)))

    witness = {"relate": [{"id": "w", "relation": step("nonEmpty", of="never"), "message": ""}]}
    extract = {"x": [source("log"), step("toolUses"), *tail], "never": [source("post"), step("lines")]}
    config = declared(
        extract, step(relation, of="x"), "scoped-valve", sources={"log": {"transcript": True}}, witness=witness
    )
    quick, plain, folder, calls = policy_of(config), without_shortcuts(config), tmp_path_factory.mktemp("session"), []
    with mock.patch.multiple("covenant.agent.transcript", _CHECKPOINT_BYTES=1, _BATCH=2):
        for burst in bursts:
            with open(folder / "t.jsonl", "a") as file:
                for name, succeeded in burst:
                    calls.append({"index": len(calls), "name": name, "args": {}, "succeeded": bool(succeeded)})
                    use = {"type": "tool_use", "id": len(calls), "name": name, "input": {}}
                    result = {"type": "tool_result", "tool_use_id": len(calls), "is_error": not succeeded}
                    for role, block in [("assistant", use), ("user", result)][: 1 if succeeded is None else 2]:
                        print(json.dumps({"type": role, "message": {"content": [block]}}), file=file)
            whole = History(0, {"toolCalls": calls, "userMessages": []})
            assert judged(quick, Transcript(f"{folder}/t.jsonl", None, f"{folder}/kept")) == judged(plain, whole)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(VALUES, st.text('{}[]", :1eN\\', max_size=6))
def test_the_quick_json_codec_agrees_with_the_standard_one(value, noise):
    def outcome(loads, text):
        try:
            return loads(text)
        except ValueError as error:
            return str(error)

    assert jsontext.dumps(value) == json.dumps(value, separators=(",", ":"))
    for text in (f" {json.dumps(value)}\n", noise, json.dumps(value) + noise):
        assert outcome(jsontext.loads, text) == outcome(json.loads, text)


@given(st.lists(st.sampled_from(["ab", "a", "'a'b", "echo", "sudo", ";", "|", "c1"]), max_size=6), RULE_PATTERNS)
def test_a_command_rule_judges_the_same_without_its_screen(words, pattern):
    call, config = Given({}, stage=Stage.BEFORE), short(forbidCommand=pattern)
    call.command = " ".join(words)
    quick, plain = (
        decide(judge(Rulebook([each], Stage.BEFORE), call)) for each in (policy_of(config), without_shortcuts(config))
    )
    assert summary(quick) == summary(plain)
