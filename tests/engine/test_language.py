"""The declaration language over a session, bound files, combinators and scopes."""

import json

import pytest
from engine_kit import Given, declared, policy_of, rows, short, source, step, verdict_of

from covenant.core.observation import BINARY, UNKNOWN, History
from covenant.core.verdict import Stage
from covenant.judge.approval import decide
from covenant.judge.judge import judge
from covenant.judge.rulebook import Rulebook

JSON, ITEMS, LINES = step("json"), step("items"), step("lines")
EMPTY = step("empty", of="x")
NOW = 1_000_000


def judged(config, observation):
    return decide(judge(Rulebook([policy_of(config)], observation.stage), observation))


def messages(verdict):
    return [finding.message for finding in verdict.findings()]


def events(verdict):
    return [event for event, _, _ in rows(verdict)]


def call(command=None, turns=(), calls=(), spawns=None, **changes):
    """What an agent is about to do: run the command, or else make these changes."""
    observation = Given(changes, stage=Stage.BEFORE)
    observation.command, observation.actor = command, {}
    records = {"userMessages": turns, "toolCalls": calls}
    indexed = {kind: [{"index": n, **each} for n, each in enumerate(listed)] for kind, listed in records.items()}
    observation.history = History(NOW, indexed)
    observation.sidecar = lambda: spawns
    return observation


def listing(*pipeline, message="{key}={value}", **more):
    """A rule that reports every item of the pipeline, whatever it reads."""
    never = {"id": "w", "relation": step("nonEmpty", of="none"), "message": ""}
    witness = {"extract": {"none": [source("actor"), ITEMS]}, "relate": [never]}
    return declared({"x": list(pipeline)}, EMPTY, "scoped-valve", message, witness=witness, **more)


def keyed(name):
    return [source("post"), JSON, step("select", path=name), step("keyBy", field="k"), step("field", name="v")]


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (step("union", of=["a", "b"]), ["p=1", "q=2", "q=3", "q=3", "r=4"]),
        (step("intersect", of=["a", "b"]), ["q=2", "q=3"]),
        (step("intersect", of=["b", "a"]), ["q=3"]),
        (step("onlyIn", of="a", notIn="b"), ["p=1"]),
        (step("onlyIn", of="a", notIn="b", count=True), ["p=1", "q=2"]),
    ],
)
def test_combinators(head, expected):
    data = {"a": [("p", 1), ("q", 2), ("q", 3)], "b": [("q", 3), ("r", 4)]}
    text = json.dumps({name: [{"k": k, "v": v} for k, v in pairs] for name, pairs in data.items()})
    config = declared({"a": keyed("a"), "b": keyed("b"), "x": [head]}, EMPTY)
    assert messages(verdict_of(config, {"f": (None, text)})) == expected


@pytest.mark.parametrize(
    ("wording", "expected"),
    [
        ({"message": "odd: {value}"}, ["odd: 1", "odd: true", "odd: 1"]),
        ({"messageBySide": {"left": "a has {value}", "right": "b has {value}"}}, ["a has 1", "b has true", "b has 1"]),
    ],
)
def test_equal_compares_values_by_structure_and_type(wording, expected):
    extract = {name: [source(name), JSON, ITEMS] for name in "ab"}
    config = declared(extract, None, "pairing", sources={name: {"file": f"{name}.json"} for name in "ab"})
    config["disciplines"][0]["declare"]["relate"] = [{"id": "c", "relation": step("equal", of=["a", "b"]), **wording}]
    files = {"a.json": '[1, {"x": [2], "y": null}]', "b.json": '[{"y": null, "x": [2.0]}, true, "1"]'}
    verdict = verdict_of(config, {"f": (None, "")}, files)
    assert messages(verdict) == expected
    assert [finding.path for finding in verdict.findings()] == ["a.json", "b.json", "b.json"]


@pytest.mark.parametrize(
    ("predicate", "kept"),
    [
        ({"eq": None}, ["3"]),
        ({"eq": [1, 2]}, ["2"]),
        ({"notIn": [1, None]}, ["1", "2", "4"]),
        ({"size": 2}, ["2"]),
        ({"lte": 1}, ["0"]),
        ({"gte": 1.5}, ["1"]),
    ],
)
def test_predicates(predicate, kept):
    text = '[{"n": 1}, {"n": 2}, {"n": [1, 2]}, {"n": null}, {}, "no object"]'
    pipeline = [source("post"), JSON, ITEMS, step("filter", when=[{"field": "n", **predicate}])]
    assert messages(verdict_of(declared({"x": pipeline}, EMPTY, message="{key}"), {"f": (None, text)})) == kept


def test_a_bound_may_be_infinite_and_a_count_may_have_a_point():
    steps = [step("filter", when=[{"field": "n", "lte": "INF"}]), step("drop", n=1.0)]
    config = json.dumps(declared({"x": [source("post"), JSON, ITEMS, *steps]}, EMPTY)).replace('"INF"', ".inf")
    assert messages(verdict_of(config, {"f": (None, '[{"n": 1}, {"n": 2}]')})) == ['1={"n":2}']


def test_after_last_keeps_all_if_nothing_meets_it_and_matches_reads_a_string_form():
    steps = [step("afterLast", when=[{"field": "n", "eq": 0}]), step("matches", re="^(-1|1,a|null)$")]
    config = declared({"x": [source("post"), JSON, ITEMS, *steps]}, EMPTY)
    assert messages(verdict_of(config, {"f": (None, '[-1, [1, "a"], null, {}]')})) == ["0=-1", '1=[1,"a"]', "2=null"]


LOG = {"log": {"transcript": True}}
TURNS = [
    {"text": "Go ahead", "timestampMs": NOW - 5000},
    {"text": "wait"},
    {"text": "go, undated"},
    {"text": "go, from the future", "timestampMs": NOW + 1},
    {"text": "go now", "timestampMs": NOW},
]
CALLS = [
    {"name": "Bash", "args": {"command": "cd a && pytest -q"}, "succeeded": True},
    {"name": "Bash", "args": {"command": "mypy"}, "succeeded": False},
    {"name": "Agent", "args": {"subagent_type": "qa"}, "succeeded": True},
    {"name": "mcp__docs__search", "args": {}, "succeeded": True},
]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([step("userTexts", re="^go"), step("field", name="index")], ["2=2", "3=3", "4=4"]),
        ([step("userTexts", re="^go", i=True), step("ageMs"), step("field", name="ageMs")], ["0=5000", "4=0"]),
        ([step("toolUses", names=["Bash"]), step("field", name="succeeded")], ["0=true", "1=false"]),
        ([step("toolUses", subagentType="qa"), step("field", name="name")], ["2=Agent"]),
        ([step("toolUses", names=[])], []),
        ([step("field", name="observedAtMs")], [f"0={NOW}"]),
        ([step("select", path="userMessages"), step("field", name="text"), step("first")], ["0=Go ahead"]),
    ],
)
def test_steps_over_a_transcript(steps, expected):
    config = listing(source("log"), *steps, sources=LOG)
    assert messages(judged(config, call("ls", TURNS, CALLS))) == expected


def test_a_transcript_that_is_combined_is_read_in_full():
    extract = {
        "calls": [source("log"), step("toolUses")],
        "turns": [source("log"), step("userTexts", re="future")],
        "both": [step("intersect", of=["calls", "turns"])],
    }
    config = declared(extract, step("nonEmpty", of="both"), "precedent", sources=LOG)
    assert events(judged(config, call("ls", TURNS, CALLS))) == ["passed"]
    assert events(judged(config, call("ls", TURNS, CALLS[:3]))) == ["blocked"]


@pytest.mark.parametrize(
    ("wanted", "event"),
    [
        ({"command": "^pytest"}, "passed"),
        ({"command": "^mypy"}, "blocked"),
        ({"tool": "^mcp__docs"}, "passed"),
        ({"tool": "^Read$"}, "blocked"),
        ({"subagent": "qa"}, "passed"),
        ({"subagent": "security"}, "blocked"),
    ],
)
def test_require_precedent(wanted, event):
    config = short(requirePrecedent=wanted)
    assert events(judged(config, call(calls=CALLS, f=(None, "x")))) == [event]
    assert events(verdict_of(config, {"f": (None, "x")})) == ["skipped"]


@pytest.mark.parametrize(
    ("spawns", "supply", "event"),
    [
        ('[{"agentType": "dev"}, {"agentType": "qa"}]', "error", "passed"),
        ('{"agentType": "qa"}', "error", "passed"),
        ('[{"agentType": "dev"}, "qa"]', "error", "blocked"),
        (None, "pass", "skipped"),
        (None, "empty", "blocked"),
    ],
)
def test_a_sidecar(spawns, supply, event):
    extract = {"x": [source("spawns"), JSON, step("agentType", **{"is": "qa"})]}
    terms = {"sources": {"spawns": {"sidecar": True}}, "supply": {"spawns": supply}}
    config = declared(extract, step("nonEmpty", of="x"), "precedent", **terms)
    assert events(judged(config, call("ls", spawns=spawns))) == [event]


def test_the_actor():
    config = declared({"x": [source("actor"), step("select", path="agentType")]}, EMPTY, "actor-scope")
    observation = call("ls")
    assert events(judged(config, observation)) == ["passed"]
    observation.actor = {"agentType": "intern"}
    assert messages(judged(config, observation)) == ["0=intern"]


@pytest.mark.parametrize(
    ("content", "supply", "event", "code"),
    [
        ("a\n", "error", "blocked", "rule-broken"),
        ("\n", "error", "passed", None),
        (None, "error", "blocked", "source-missing"),
        (BINARY, "error", "blocked", "source-missing"),
        (None, "pass", "skipped", None),
        (None, "empty", "passed", None),
        (UNKNOWN, "error", "skipped", None),
    ],
)
def test_a_bound_file(content, supply, event, code):
    extract = {"list": [source("list"), LINES], "post": [source("post"), LINES]}
    terms = {"sources": {"list": {"file": "all.txt"}}, "supply": {"list": supply}}
    config = declared(extract, step("subset", of="list", **{"in": "post"}), "controlled-vocabulary", **terms)
    verdict = verdict_of(config, {"f": (None, "b\n")}, {"all.txt": content})
    assert (events(verdict), [each.code for each in verdict.findings()]) == ([event], [code] if code else [])
    assert code != "source-missing" or "the file all.txt" in messages(verdict)[0]


def test_a_bound_file_is_read_as_the_change_leaves_it():
    config = listing(source("list"), LINES, sources={"list": {"file": "all.txt"}})
    assert messages(verdict_of(config, {"all.txt": ("old\n", "new\n")})) == ["1=new"]


@pytest.mark.parametrize(
    ("content", "supply", "expected"),
    [("on", "error", ["blocked"]), ("off", "error", []), (None, "pass", ["skipped"]), (None, "empty", [])],
)
def test_a_scope_on_a_bound_file(content, supply, expected):
    terms = {"sources": {"switch": {"file": "switch"}}, "supply": {"switch": supply}}
    config = declared({"x": [source("post")]}, EMPTY, scope={"source": "switch", "include": ["on"]}, **terms)
    assert events(verdict_of(config, {"f": (None, "x")}, {"switch": content})) == expected


def test_a_scope_on_content():
    scope = {"source": "post", "include": ["@api"], "exclude": ["generated"], "excludeIgnoreCase": True}
    config = declared({"x": [source("target.path")]}, EMPTY, scope=scope)
    posts = {"in": "@api", "other": "@API", "excluded": "@api GENERATED", "binary": BINARY, "gone": None}
    assert rows(verdict_of(config, {path: ("old", post) for path, post in posts.items()})) == [("blocked", "r", "in")]


@pytest.mark.parametrize(
    ("command", "expected"),
    [("git push -f", ["blocked"]), ("git pull", ["passed"]), ("ls", []), ("git am <<'E'\npush -f\nE", ["passed"])],
)
def test_a_scope_on_the_command(command, expected):
    scope = {"source": "command", "include": ["^git"]}
    config = declared(
        {"x": [source("command"), step("matches", re="push -f")]}, EMPTY, "forbidden-command", scope=scope
    )
    assert events(judged(config, call(command))) == expected
    assert events(judged(config, call(f=(None, command)))) == []


@pytest.mark.parametrize("name", ["post", "pre", "target.path"])
def test_a_file_rule_with_no_scope_leaves_commands_alone(name):
    config = declared({"x": [source(name)]}, EMPTY)
    assert events(judged(config, call("ls"))) == []
    assert events(judged(config, call(f=("a", "b")))) == ["blocked"]


def test_supply_decides_for_a_rule_that_reads_both_a_file_and_the_command():
    extract = {"a": [source("post")], "b": [source("command")], "x": [step("union", of=["a", "b"])]}
    (finding,) = judged(declared(extract, EMPTY), call("ls")).findings()
    assert finding.code == "source-missing"
    config = declared(extract, EMPTY, supply={"post": "empty", "command": "pass"})
    assert messages(judged(config, call("ls"))) == ["0=ls"]
    assert events(judged(config, call(f=(None, "x")))) == ["skipped"]


@pytest.mark.parametrize("sides", [(None, "a=1"), ("a=1", None)])
def test_state_is_absent_unless_the_file_has_both_sides(sides):
    terms = {"supply": {"state": "pass"}}
    config = declared({"x": [source("state")]}, step("unchanged", of="x"), "self-absolution-ban", **terms)
    assert events(verdict_of(config, {"f": sides})) == ["skipped"]


def test_changes_lists_every_path_for_git_and_is_skipped_for_a_call():
    config = declared({"x": [source("changes"), ITEMS]}, EMPTY, scope={"source": "target.path", "include": ["a"]})
    assert messages(verdict_of(config, {"a": (None, ""), "b": (BINARY, None)})) == ["0=a", "1=b"]
    assert events(judged(config, call(a=(None, "")))) == ["skipped"]


def test_immutable_once_in_a_branch():
    config = short(immutable="*.sql", onceIn="main")
    observation = Given({"merged.sql": ("a", None), "local.sql": ("a", "b")})
    assert {each.code for each in judged(config, observation).findings()} == {"branch-missing"}
    observation.in_branch = lambda branch, path: (branch, path) == ("main", "merged.sql")
    assert messages(judged(config, observation)) == ["this file is already in main and cannot be deleted or moved"]


@pytest.mark.parametrize(("reasons", "event"), [([], "passed"), (["none was run"], "blocked"), (None, "skipped")])
def test_require_receipt(reasons, event):
    config = short(requireReceipt="py") | {"languages": {"py": {"productionGlob": "src/", "testCmd": "pytest"}}}
    observation = Given({"f": (None, "")})
    observation.untested = lambda language, command, scope: {("py", "pytest"): reasons}[language, command]
    assert events(judged(config, observation)) == [event]
    assert policy_of(config).rules[0].levels[Stage.TURN] == "advise"


def test_same_keys_applies_merge_keys_and_reads_an_empty_file_as_one_without_keys():
    merging = "base: &b {x: 1}\none: {<<: *b}\nmany: {<<: [*b, {y: 2}]}\n"
    plain = '{"base": {"x": 1}, "one": {"x": 1}, "many": {"x": 1, "y": 1}}'
    assert not messages(verdict_of(short(sameKeys="*"), {"a.yml": (None, merging)}, {"b.json": plain}))
    assert messages(verdict_of(short(sameKeys="*"), {"a.yml": (None, "")}, {"b.yml": "k: 1"})) == [
        "lacks k, which b.yml has"
    ]
    unread = verdict_of(short(sameKeys="*"), {"a.json": (None, BINARY)})
    assert [ruling.event for ruling in unread.rulings] == ["skipped"]


def test_a_large_policy_decodes_only_the_plans_that_run(tmp_path):
    config = {"disciplines": [{"id": f"r{n}", "forbid": rf"\bword{n}\b", "enforce": "block"} for n in range(50)]}
    policy_of(config, str(tmp_path))
    cached = policy_of(config, str(tmp_path))
    assert [each.rule for each in verdict_of(cached, {"f": (None, "word7\n")}).findings()] == ["r7"]
    assert [rule.label for rule in cached.rules if "plan" in vars(rule)] == ["r7"]
