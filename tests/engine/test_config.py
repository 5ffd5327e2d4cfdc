import json
import typing
from pathlib import Path

import jsonschema
import msgspec
import pytest
from engine_kit import added_only, declared, policy_of, short, source, step

from covenant import ConfigError
from covenant.core.resources import data_path
from covenant.policy.loader import load_policy
from covenant.policy.short import SHORT_RULES
from covenant.polydeukes.mechanisms import MECHANISMS
from covenant.rules.combinators import AnyCombinator
from covenant.rules.relations import DeclaredRelation
from covenant.rules.steps import DeclaredStep

EMPTY = step("empty", of="x")


def faults(config, **files):
    with pytest.raises(ConfigError) as caught:
        policy_of(config, **files)
    return caught.value.details


def test_every_fault_is_listed_with_its_line_key_and_nearest_name():
    found = faults(
        "protectedPath: [a]\n"
        "disciplines:\n"
        "  - id: one\n"
        "    enforce: blokc\n"
        "    forbid: x\n"
        "  - id: two\n"
        "    forbid: '('\n"
        "    exept: a\n"
        "use: [secret]\n"
        "waivers: [{rule: tow, in: a, reason: r, expires: soon}]\n"
    )
    assert [fault.removeprefix("polydeukes.config.yaml:").split(": ")[:2] for fault in found] == [
        ["1", "protectedPath"],
        ["4", "disciplines[one].enforce"],
        ["7", "disciplines[two].forbid"],
        ["8", "disciplines[two].exept"],
        ["9", "use[0]"],
        ["10", "waivers[0].rule"],
        ["10", "waivers[0].expires"],
    ]
    for name in ("protectedPaths", "block", "except", "secrets", "two"):
        assert f"did you mean '{name}'?" in "\n".join(found)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("", "must be a mapping"),
        ("use: []\nuse: []", "duplicate key 'use', first on line 1"),
        ("use: !!python/object:os.system []", "tag"),
        ("use: []\n---\nuse: []", "second document"),
        ("disciplines:\n\t- id: a", "not tabs"),
        ("protectedPaths:\n- *.pem", "quote text that starts with *"),
        ("protectedPaths:\n- @types", "quote text that starts with @"),
        ('disciplines: [{id: a, forbid: "\\d"}]', "single quotes"),
        ("protectedPaths: [a\\b]", "not with a backslash"),
        ("protectedPaths: [2024]", "put it in quotes"),
        ("protectedPaths: [“a”]", "typographic quotes"),
        ('disciplines: [{id: a, forbid: "\\bword"}]', "backspace"),
        ("```yaml\nuse: []\n```", "Markdown fence"),
        ("witness:\n  token:\xa0a\n  ttlMinutes: 1", "no-break space"),
        ("protectedPaths: ['/']", "names no path"),
        ("adapters: {Git: {}}", "did you mean 'git'"),
        ("witness: {token: a}", "ttlMinutes"),
        ("witness: {token: a, ttlMinutes: .inf}", "finite"),
        ("use: &a [*a]", "alias"),
        ("$schema: " + "[" * 64 + "]" * 64, "64 levels"),
        ("a: &a " + "[" * 40 + "]" * 40 + "\nb: " + "[" * 40 + "*a" + "]" * 40, "64 levels"),
        ("a: &0 [x, x]\n" + "".join(f"k{n}: &{n + 1} [*{n}, *{n}]\n" for n in range(30)), "1 MiB once aliases"),
        pytest.param("#" * (2**20 + 1), "limit of 1 MiB", id="large"),
        (short(forbid="a", examples={"braeks": None}), "did you mean 'breaks'"),
        (short(forbid="a|" * 200_000), "10,000 alternatives"),
        (short(), "needs one of"),
        (short(forbid="a", keep="b"), "has forbid and keep"),
        (short(forbid="(?i)a"), "(?i:...)"),
        (short(forbid="a", onceIn="main"), "immutable"),
        (short(forbid="a", **{"in": "*.{js,ts}"}), "no braces"),
        (short(forbidCommand="a", when="b"), "could never apply"),
        (short(requireReceipt="go"), "unknown language"),
        (short(id="baseline", forbid="a"), "built-in"),
        (short(draft=True, why="later"), "a draft has only"),
        ({"sessionDisciplines": [{"id": "a", "changesWith": "b"}]}, "changeSetDisciplines"),
        ({"changeSetDisciplines": [{"id": "a", "forbidCommand": "b"}]}, "sessionDisciplines"),
        (declared({"x": [source("psot")]}, EMPTY), "did you mean 'post'"),
        (declared({"x": [source("post"), step("line")]}, EMPTY), "did you mean 'lines'"),
        (declared({"x": [source("post"), step("occurrences", re="a")]}, EMPTY), "unknown value"),
        (declared({"x": [source("state")]}, EMPTY), "`unchanged`"),
        (declared({"x": [source("actor")]}, EMPTY), "actor axis"),
        (declared({"x": [source("post")]}, EMPTY, "naming"), "scope on target.path"),
        (declared({"x": [source("post")]}, EMPTY, sources={"pre": {"file": "a"}}), "fixed source"),
        (declared({"x": [source("post")]}, EMPTY, supply={"log": "pass"}), "unknown source"),
        (declared({"x": [step("union", of=["x", "y"])], "y": [source("pre")]}, EMPTY), "cycle"),
        (added_only(step("keyByPattern", re=r"\([(]")), "capturing group"),
    ],
)
def test_a_fault_names_its_cause(config, cause):
    assert cause in "\n".join(faults(config))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("yaml", "\ufeffprotectedPaths:\r\n- 'no😀'\r\n- on\r\n".encode()),
        ("yml", "---\nprotectedPaths: [no😀, on]\n...\n".encode("utf-16")),
        ("yaml", "protectedPaths: [no😀, on]\n".encode() + b"# caf\xe9\n"),
        ("json", json.dumps({"protectedPaths": ["no😀", "on"]}, indent="\t").encode()),
    ],
)
def test_a_config_as_people_save_it(name, data):
    policy = load_policy({f"polydeukes.config.{name}": data}.get)
    assert policy.protected_paths == ["no😀", "on", f"polydeukes.config.{name}"]


def test_a_value_in_another_encoding_is_refused_and_not_misread():
    with pytest.raises(ConfigError, match="not UTF-8"):
        load_policy({"polydeukes.config.yaml": b"protectedPaths: [caf\xe9]"}.get)


def test_two_spellings_are_refused():
    with pytest.raises(ConfigError, match="more than one"):
        policy_of({}, **{"polydeukes.config.json": "{}"})


def test_other_adapters_load():
    assert policy_of({"adapters": {"github": {"any": 1}, "claude-code": {}}}).git_level == "block"


def ops(union):
    return [kind.__struct_config__.tag for kind in typing.get_args(union)]


def test_the_schema_and_the_engine_know_the_same_names():
    schema = json.loads(Path(data_path("schema", "polydeukes.schema.json")).read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    defined = schema["$defs"]
    assert defined["step"]["properties"]["op"]["enum"] == ["source", *ops(DeclaredStep), *ops(AnyCombinator)]
    assert defined["relation"]["properties"]["op"]["enum"] == ops(DeclaredRelation)
    assert defined["declaration"]["properties"]["mechanism"]["enum"] == [*MECHANISMS, "delegated-scope"]
    assert [each["required"][0] for each in defined["rule"]["oneOf"]] == ["declare", *SHORT_RULES, "draft"]
    for kind in SHORT_RULES.values():
        assert {field.encode_name for field in msgspec.structs.fields(kind)} <= set(defined["rule"]["properties"])


@pytest.mark.parametrize(
    ("rule", "fault"),
    [
        ({"forbidcode": "a()"}, "did you mean 'forbidCode'?"),
        ({"requirePrecedent": {"reads": "a"}}, "did you mean 'read'?"),
        ({"forbid": "a", "by": "make"}, ".by: goes only with the key 'generated'"),
        ({"changesWith": "{dir}/../README"}, "as in {1}/{2}/"),
        ({"forbidRead": "../keys"}, "start with ~/"),
    ],
)
def test_one_mistake_is_one_fault(rule, fault):
    with pytest.raises(ConfigError, match=r"\(1 fault\)") as raised:
        policy_of(short(**rule))
    assert fault in str(raised.value)
