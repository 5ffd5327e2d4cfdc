import pytest
from engine_kit import added_only, declared, located, rows, source, step, verdict_of

from covenant.core.observation import BINARY, UNKNOWN
from covenant.polydeukes.values import display, string_form

JSON, ITEMS, LINES = step("json"), step("items"), step("lines")


def yielded(text, *steps):
    config = declared({"out": [source("post"), *steps]}, step("empty", of="out"))
    return [finding.message for finding in verdict_of(config, {"f": (None, text)}).findings()]


def where(**predicate):
    return [{"field": "n", **predicate}]


@pytest.mark.parametrize(
    ("text", "steps", "expected"),
    [
        (" a \r\n\n\u00a0b\x1c\n", [LINES], ["1=a", "3=b\x1c"]),
        ("Ab\ncd\n", [LINES, step("matches", re="^a", i=True)], ["1=Ab"]),
        ("k1 k2\nnone\n", [LINES, step("keyByPattern", re=r"k(\d)")], ["1=k1 k2"]),
        ("é1 ü2", [step("allMatches", re=r"\S(\d)")], ["1=é1", "2=ü2"]),
        ("ab", [step("allMatches", re="(a)|b")], ["a=a"]),
        ('{"a": {"b": [5, null]}}', [JSON, step("select", path="a.b")], ["0=5", "1=null"]),
        ('{"a": [{"b": 1}]}', [JSON, step("select", path="a.b")], []),
        ('[{"x": [1]}, {}, 3]', [JSON, ITEMS, step("field", name="x")], ["0=[1]", "1=undefined"]),
        ('[{"k": 1e21}, {"k": null}]', [JSON, ITEMS, step("keyBy", field="k")], ['1e+21={"k":1e+21}']),
        ('{"b": {"c": [], "d": {}}, "2": 0}', [JSON, step("flattenKeys")], ["2=2", "b.c=b.c"]),
        ("[10, 9.5]", [JSON, ITEMS, step("sort")], ["1=9.5", "0=10"]),
        ('[9, "10"]', [JSON, ITEMS, step("sort"), step("first")], ["1=10"]),
        ("a\nb\nc", [LINES, step("drop", n=2)], ["3=c"]),
        ('[{"n": 1}, {"n": true}, {"n": 1.0}]', [JSON, ITEMS, step("filter", when=where(ne=1))], ['1={"n":true}']),
        ('[{"n": "2"}, {"n": 2}]', [JSON, ITEMS, step("filter", when=where(gte=2))], ['1={"n":2}']),
        ('[{"n": 0}, 1, {"n": 0}, 2]', [JSON, ITEMS, step("afterLast", when=where(eq=0))], ["3=2"]),
        ('{"toolCalls": [1, {"args": null}]}', [JSON, step("toolUses", subagentType="qa")], []),
        ('[{"agentType": "qa"}]', [JSON, step("agentType", **{"is": "qa"})], ['0={"agentType":"qa"}']),
    ],
)
def test_steps(text, steps, expected):
    assert yielded(text, *steps) == expected


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (3.0, "3"),
        (-0.0, "0"),
        (1e20, "1" + "0" * 20),
        (1.5e-7, "1.5e-7"),
        (0.000015, "0.000015"),
        (10**400, "Infinity"),
    ],
)
def test_numbers_are_spelled_as_in_javascript(value, text):
    assert string_form(value) == text


def test_arrays_have_a_string_form_and_a_json_form():
    value = [1, None, [True, "é"], {"a": 2.0}]
    assert (string_form(value), display(value)) == ("1,,true,é,[object Object]", '[1,null,[true,"é"],{"a":2}]')


@pytest.mark.parametrize(
    ("relation", "mechanism", "expected"),
    [
        (step("subset", of="a", **{"in": "b"}), "one-way-marker", ["1=x"]),
        (step("implies", of="a", requires="b"), "companion", ["2=1"]),
        (step("ordered", of="a"), "monotonic-order", ["2=1"]),
        (step("ordered", of="b", strict=True), "monotonic-order", ["1=1"]),
        (step("nonEmpty", of="none"), "naming", ["none=null"]),
    ],
)
def test_relations(relation, mechanism, expected):
    extract = {name: [source("post"), JSON, step("select", path=name)] for name in ("a", "b", "none")}
    config = declared(extract, relation, mechanism, scope={"source": "target.path"})
    verdict = verdict_of(config, {"f": (None, '{"a": [1, "x", 1], "b": [1, 1]}')})
    assert [finding.message for finding in verdict.findings()] == expected


def test_unchanged_shows_the_earlier_value():
    extract = {"pins": [source("state"), LINES, step("keyByPattern", re=r"^(\w+)=")]}
    config = declared(extract, step("unchanged", of="pins"), "self-absolution-ban", "{before} -> {value}")
    (finding,) = verdict_of(config, {"f": ("a=1\nb=1\nb=2\n", "c=0\nb=3\na=1\n")}).findings()
    assert (finding.location, finding.message) == ("f:2", "b=2 -> b=3")


def test_an_item_keeps_its_line_through_later_steps():
    config = declared(
        {"x": [source("post"), LINES, JSON, step("select", path="a"), step("sort")]}, step("empty", of="x")
    )
    assert located(verdict_of(config, {"f": (None, '\n{"a": "z"}\n{}\n{"a": "y"}')})) == ["f:4", "f:2"]


@pytest.mark.parametrize("op", ["matches", "allMatches"])
def test_a_match_in_a_whole_file_is_located(op):
    config = declared({"x": [source("post"), step(op, re="b\nc")]}, step("empty", of="x"))
    assert located(verdict_of(config, {"f": (None, "é\n\nb\nc\n")})) == ["f:3"]


def test_a_finding_from_a_bound_file_is_placed_in_that_file():
    extract = {name: [source(name), LINES] for name in ("list", "post")}
    relation = step("subset", of="list", **{"in": "post"})
    config = declared(extract, relation, "controlled-vocabulary", sources={"list": {"file": "./all.txt"}})
    assert located(verdict_of(config, {"f": (None, "a\n")}, {"all.txt": "a\nb\n"})) == ["all.txt:2"]


@pytest.mark.parametrize(("count", "expected"), [(False, []), (True, ["f:1"])])
def test_counting_cancels_equal_values_first(count, expected):
    config = added_only(step("keyByPattern", re="(TBD)"), count=count)
    assert located(verdict_of(config, {"f": ("TBD old\n", "TBD new\nTBD old\n")})) == expected


@pytest.mark.parametrize(("supply", "event"), [("error", "blocked"), ("pass", "skipped"), ("empty", "passed")])
def test_supply_decides_about_absence_at_any_level(supply, event):
    config = declared({"x": [source("pre")]}, step("empty", of="x"), supply={"pre": supply})
    config["disciplines"][0]["enforce"] = "advise"
    assert rows(verdict_of(config, {"f": (None, "new")})) == [(event, "r", "f")]


def test_an_error_beats_a_break_which_beats_a_skip():
    def event(*names):
        extract = {"skips": [source("pre")], "breaks": [source("post")], "fails": [source("post"), JSON]}
        config = declared(extract, None, supply={"pre": "pass"})
        config["disciplines"][0]["enforce"] = "advise"
        relate = [{"id": name, "relation": step("empty", of=name), "message": ""} for name in names]
        config["disciplines"][0]["declare"]["relate"] = relate
        return rows(verdict_of(config, {"f": (None, "not json")}))[0][0]

    assert [event("skips"), event("skips", "breaks"), event("breaks", "fails")] == ["skipped", "advised", "blocked"]


@pytest.mark.parametrize(
    ("sides", "event"), [((None, BINARY), "skipped"), (("a", UNKNOWN), "skipped"), ((BINARY, "TBD"), "blocked")]
)
def test_text_that_cannot_be_seen_is_skipped_but_text_that_replaces_a_binary_is_judged(sides, event):
    assert rows(verdict_of(added_only(step("keyByPattern", re="(TBD)")), {"f": sides})) == [(event, "r", "f")]


@pytest.mark.parametrize(("text", "event"), [("risky\nok\n", "witnessed"), ("risky\n", "blocked")])
def test_a_rules_own_witness(text, event):
    note = {"note": [source("post"), step("matches", re="ok")]}
    witness = {"extract": note, "relate": [{"id": "w", "relation": step("nonEmpty", of="note"), "message": ""}]}
    config = declared({"x": [source("post")]}, step("empty", of="x"), "scoped-valve", witness=witness)
    assert rows(verdict_of(config, {"f": (None, text)})) == [(event, "r", "f")]


def test_a_path_that_is_not_utf8_can_be_matched():
    config = declared(
        {"x": [source("target.path")]}, step("empty", of="x"), scope={"source": "target.path", "include": ["b$"]}
    )
    assert located(verdict_of(config, {"\udcffb": (None, ""), "\udcffc": (None, "")})) == ["\udcffb"]
