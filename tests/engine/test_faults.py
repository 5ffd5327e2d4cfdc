"""The faults that the schema cannot see, and those of the files that a config extends."""

import json

import pytest
from engine_kit import declared, policy_of, short, source, step

from covenant import ConfigError
from covenant.policy.layers import Reference
from covenant.policy.loader import disk_reader, load_policy
from covenant.policy.lock import Locked, read_lock, write_lock

EMPTY = step("empty", of="x")
POST = {"x": [source("post")]}
CONFIG = "polydeukes.config.yaml"


def faults(config, **files):
    with pytest.raises(ConfigError) as caught:
        policy_of(config, **files)
    return "\n".join(caught.value.details)


def comparison(name="c", relation=EMPTY, **wording):
    return {"id": name, "relation": relation, **(wording or {"message": ""})}


def beside(config, **keys):
    config["disciplines"][0].update(keys)
    return config


CHAIN = {f"e{n}": [step("union", of=[f"e{n + 1}", "x"])] for n in range(70)} | {"e70": [source("pre")]} | POST


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (declared({"x": [step("lines")]}, EMPTY), "a pipeline opens with source"),
        (declared({"x": [source("post"), source("pre")]}, EMPTY), "source can only open a pipeline"),
        (declared({"x": [step("union", of=["y", "y"])], "y": [source("pre")]}, EMPTY), "two different extractions"),
        (declared({"x": [step("union", of=["y"])]}, EMPTY), "at least 2"),
        (declared({"x": [step("union", of=["a", "b", "c"])]}, EMPTY), "at most 2"),
        (declared({"x": ["lines"]}, EMPTY), "must be a mapping"),
        (declared({"x": [source("post"), step("drop", n=-1)]}, EMPTY), "less than the minimum"),
        (declared({"x": [source("post"), step("filter", when=[{"field": "a"}])]}, EMPTY), "needs one of: eq"),
        (declared({"x": [source("post"), step("lines", screen=None)]}, EMPTY), "unknown key 'screen'"),
        (declared(POST, step("empty", of="xs")), "unknown extraction 'xs'; did you mean 'x'?"),
        (declared(CHAIN, EMPTY), "limit of 64 levels"),
        (declared({**POST, "s": [source("state")], "u": [step("union", of=["s", "x"])]}, EMPTY), "comes from `state`"),
        (declared(POST, step("unchanged", of="x"), "self-absolution-ban"), "takes no other"),
        (declared(POST, EMPTY, supply={"state": "empty"}), "cannot be empty"),
        (declared(POST, EMPTY, sources={"f": {"file": "../a"}}), "relative path"),
        (declared(POST, EMPTY, sources={"f": {"sidecar": False}}), "can only be true"),
        (declared(POST, EMPTY, scope={"source": "changes"}), "a scope reads text"),
        (declared(POST, EMPTY, scope={"source": "state"}), "a scope reads text"),
        (declared(POST, EMPTY, relate=[comparison(), comparison()]), "used twice"),
        (declared(POST, EMPTY, relate=[comparison(messageBySide={"left": "", "right": ""})]), "only `equal`"),
        (declared(POST, EMPTY, witness={"extract": POST, "relate": [comparison("w")]}), "already has an extraction"),
        (declared(POST, EMPTY, "delegated-scope"), "reserved"),
        (declared(POST, EMPTY, "scoped-valve"), "needs a `witness`"),
        (declared(POST, EMPTY, "one-way-marker"), "allows the relations [subset], not empty"),
        (beside(declared(POST, EMPTY), when="a"), "belongs to short rules"),
        (short(branch="^main$"), "must be a mapping; its keys are require, forbid"),
        (short(forbid=""), "must not be empty"),
        ("disciplines:\n- id: r\n  forbid: |+\n\n", "must not be empty"),
        (short(forbid="a", **{"in": " "}), "must not be blank"),
        (short(forbid="a", **{"in": "#a"}), "not a gitignore pattern"),
        (short(forbid="a", examples={"breaks": [{"path": "f"}]}), "needs `post`"),
        (short(draft=True, why=" "), "must not be blank"),
        (short(id="secrets/mine", forbid="a"), "built-in judge or a pack"),
        (short(id=7, forbid="a"), "put it in quotes"),
        (short(forbid="a") | {"sessionDisciplines": [{"id": "r", "keep": "b"}]}, f"already used at {CONFIG}:1"),
        ({"use": ["conflict-markers", "conflict-markers"]}, "listed twice"),
        ({"protectedPaths": ["a", "!a/b"]}, "must follow the pattern"),
        ({"protectedPaths": ["a\\.b"]}, "not with a backslash"),
        ({"protectedPaths": "a"}, "must be a list"),
        ({"witness": {"token": "a", "ttlMinutes": 0}}, "must be above 0"),
        ({"languages": {"py": {"testCmd": "a"}}}, "needs the key 'productionGlob'"),
        ({"extends": ["base.yaml"]}, "base.yaml does not exist"),
        ({"extends": ["../base.yaml"]}, "is missing; run `pdks sync`"),
        ("[a]: b", "a key must be text"),
        ("use: [a,\nb\n", "starts on line 1"),
        ("use: [\x01]", "save the file as UTF-8"),
        ('// exported\n{\n"use": []\n}', ":1: // and /* start no comment"),
    ],
)
def test_a_fault_names_its_cause(config, cause):
    assert cause in faults(config)


def test_one_mistake_is_one_fault():
    assert len(faults(declared({"x": [source("psot"), step("lines")]}, EMPTY)).splitlines()) == 1
    languages = {"languages": {"py": {"productionGlob": "a", "testCmd": 1}}}
    assert len(faults(short(requireReceipt="py") | languages).splitlines()) == 1


def test_a_binary_an_absent_and_an_unreadable_config(tmp_path):
    with pytest.raises(ConfigError, match="binary"):
        load_policy({CONFIG: b"\0\xff"}.get)
    with pytest.raises(ConfigError, match="pdks init"):
        load_policy(disk_reader(str(tmp_path)))
    (tmp_path / CONFIG).symlink_to(CONFIG)
    with pytest.raises(ConfigError):
        load_policy(disk_reader(str(tmp_path)))


def test_each_extended_file_counts_once_and_keeps_its_level():
    files = {
        "p/base.yaml": json.dumps(short(forbid="a") | {"extends": ["more.yaml"]}),
        "p/more.yaml": "extends: [base.yaml]\nprotectedPaths: [vault]\nwitness: {token: ' go ', ttlMinutes: 2}",
    }
    policy = policy_of({"extends": ["p/base.yaml"], "adapters": {"git": {"enforce": "advise"}}}, **files)
    assert policy.protected_paths == ["vault", CONFIG, "p/base.yaml", "p/more.yaml"]
    assert (policy.git_level, [rule.git_level for rule in policy.rules]) == ("advise", ["block"])
    assert (policy.token, policy.ttl_minutes) == ("go", 2)


def test_a_project_can_harden_what_it_extends():
    base = json.dumps(short(forbid="a") | {"adapters": {"git": {"enforce": "advise"}}})
    assert policy_of({"extends": ["b"]}, b=base).rules[0].git_level == "advise"
    hardened = {"extends": ["b"], "adapters": {"git": {"enforce": "block"}}}
    assert policy_of(hardened, b=base).rules[0].git_level == "block"


def test_faults_of_extended_files():
    def language(command):
        return {"languages": {"py": {"productionGlob": "*", "testCmd": command}}}

    assert "a different testCmd" in faults({"extends": ["b"], **language("x")}, b=json.dumps(language("y")))
    assert faults({"extends": ["b"]}, b="use: [").startswith("b:2:")
    many = {f"f{n}": f"extends: [f{n + 1}]" for n in range(70)}
    assert "at most 64 files" in faults({"extends": ["f0"]}, **many)


def test_an_edit_of_an_extended_file_is_seen_through_the_cache(tmp_path):
    for name in ("one", "two", "one"):
        policy = policy_of({"extends": ["b"]}, str(tmp_path), b=f"protectedPaths: [{name}]")
        assert policy.protected_paths[0] == name


SHARED = {"from": "https://example.invalid/p.git", "rev": "1.0", "path": "base.yaml"}
LOCKED = {
    Reference(SHARED["from"], "1.0", "base.yaml"): Locked("0" * 40, "protectedPaths:\n- shared\n"),
    Reference("", "", "~/local.yaml"): Locked("", "{}"),
}


def test_the_lock_gives_back_what_was_written():
    lock = write_lock(LOCKED)
    assert read_lock(lock) == LOCKED
    policy = policy_of({"extends": [SHARED, "~/local.yaml"]}, **{"polydeukes.lock.yaml": lock.decode()})
    assert policy.protected_paths == ["shared", CONFIG, "polydeukes.lock.yaml"]


@pytest.mark.parametrize(
    ("lock", "cause"),
    [
        ("version: 1\nextends: []", "lacks https://example.invalid/p.git@1.0:base.yaml"),
        ("version: 2", "a later pdks"),
        ("version: 1\nextends: [{path: a, content: 1}]", "damaged"),
        ("<<<<<<< HEAD", "damaged"),
    ],
)
def test_a_lock_that_cannot_serve(lock, cause):
    assert cause in faults({"extends": [SHARED]}, **{"polydeukes.lock.yaml": lock})


def test_a_partial_policy_leaves_out_what_needs_a_missing_file():
    config = {
        "extends": ["gone.yaml"],
        "disciplines": [{"id": "tested", "requireReceipt": "py"}, {"id": "kept", "forbid": "a"}],
        "waivers": [{"rule": "shared", "in": "*", "reason": "old"}],
    }
    policy = load_policy({CONFIG: json.dumps(config).encode()}.get, partial=True)
    assert [rule.label for rule in policy.rules] == ["kept"]


def test_a_config_layer_holds_only_rules():
    files = {CONFIG: b"{}", "rules.yaml": json.dumps(short(forbid="a")).encode(), "more.yaml": b"protectedPaths: [a]"}
    assert [rule.label for rule in load_policy(files.get, layer="rules.yaml").rules] == ["r"]
    with pytest.raises(ConfigError, match="only lists of rules"):
        load_policy(files.get, layer="more.yaml")
    with pytest.raises(ConfigError, match="does not exist"):
        load_policy(files.get, layer="gone.yaml")


def test_a_packs_exception_also_drops_its_examples():
    def examples(**use):
        (rule, *_) = policy_of({"use": [{"pack": "conflict-markers", **use}]}).rules
        return [example for listed in rule.about.examples.values() for example in listed]

    assert examples()
    assert not examples(**{"except": "*"})
