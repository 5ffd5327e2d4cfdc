"""Reading records that are damaged, partial or another program's."""

import json

import pytest

TIME = "2026-03-01T09:30:00.000Z"
FINDING = {"rule": "wip", "code": "rule-broken", "event": "advised", "path": "a", "message": "adds WIP"}
DECISION = {"version": 1, "time": TIME, "findings": [FINDING]}
POLICY = {"disciplines": [{"id": "wip", "forbid": "WIP"}, {"id": "kept", "keep": "assert"}]}


def store(project, rows=(), decisions=()):
    log = "".join("\t".join((TIME, *row)) + "\n" for row in rows)
    records = "".join(json.dumps(decision) + "\n" for decision in decisions)
    project.write({".polydeukes/.gitignore": "*", ".polydeukes/roi.log": log, ".polydeukes/roi.log.decisions": records})


def witnesses(*values, **more):
    return json.dumps([{"id": "c", "witnesses": [{"key": "0", "value": value} for value in values], **more}])


def test_a_damaged_decision_is_skipped(project):
    damaged = [
        [],
        DECISION | {"version": 2},
        DECISION | {"time": "yesterday"},
        DECISION | {"findings": "none"},
        DECISION | {"findings": [FINDING | {"path": "a\0"}, FINDING | {"event": "passed"}]},
    ]
    store(project, decisions=[DECISION | {"added later": True}, *damaged])
    assert "adds WIP" in project.sh("pdks why")
    assert "that far back" in project.sh("pdks why 1")


def test_why_says_how_much_it_leaves_out(project):
    findings = [FINDING | {"line": line, "text": "x = 1", "removed": True} for line in range(1, 23)]
    store(project, decisions=[DECISION | {"findings": findings, "total": 30}])
    told = project.sh("pdks why")
    assert all(part in told for part in ("- x = 1", "and 2 more", "8 more findings"))


@pytest.mark.parametrize(
    ("detail", "shown"),
    [
        (witnesses("one", "two", openedBy="a waiver"), "a  one | two (allowed by a waiver)"),
        (witnesses({"any": "JSON"}), "a"),
        ('[{"id":"c"}]', "a"),
        ("no-observation", "a  no-observation"),
    ],
)
def test_the_detail_of_a_row(project, detail, shown):
    store(project, rows=[("advised", "wip", "a", detail), ("advised", "wip", "torn", '[{"id":')])
    assert project.sh("pdks log").endswith(f"wip  {shown}\n")


def test_a_row_alone_is_closed_only_if_its_added_text_is_gone(project):
    project.adopt(POLICY, {"there": "WIP\n", "gone": "done\n", "lost": "\n", "binary": b"\0\xff"})
    rows = [("advised", "wip", path, witnesses("WIP")) for path in ("there", "gone", "binary")]
    store(project, rows=[*rows, ("advised", "kept", "lost", witnesses("assert x"))])
    found = json.loads(project.sh("pdks log --open --format json"))["open"]
    assert [each["path"] for each in found] == ["binary", "lost", "there"]


def open_because(project):
    return [each["because"] for each in json.loads(project.sh("pdks log --open --format json"))["open"]]


@pytest.mark.parametrize(
    ("finding", "files", "because"),
    [
        ({"code": "protected-path"}, {}, "nothing shows"),
        ({"code": "hooks-disabled", "path": ".claude/settings.json"}, {"disableAllHooks": True}, "disableAllHooks"),
    ],
)
def test_a_finding_whose_commit_is_gone_stays_open(project, finding, files, because):
    project.adopt(POLICY, {".claude/settings.json": files})
    store(project, decisions=[DECISION | {"base": "1" * 40, "findings": [FINDING | finding]}])
    (reason,) = open_because(project)
    assert because in reason


def test_a_file_that_has_grown_too_large_closes_nothing(project):
    project.adopt(POLICY)
    project.check({"a": "WIP\n"})
    project.sh("yes | head -c 70000 > a; truncate -s 65M a")
    (reason,) = open_because(project)
    assert "64 MiB" in reason


def test_a_waiver_is_matched_against_the_line_that_was_lost(project):
    project.adopt(POLICY, {"a": "assert old\n"})
    project.check({"a": ""})
    for match, expected in [("^other$", ["the line is still missing"]), ("^assert old$", [])]:
        waiver = {"rule": "kept", "in": "a", "match": match, "reason": "agreed"}
        project.write({"polydeukes.config.yaml": POLICY | {"waivers": [waiver]}})
        assert open_because(project) == expected


def test_leaving_a_branch_is_not_acting_on_advice(project):
    project.adopt(
        {"disciplines": [*POLICY["disciplines"], {"id": "both", "in": "b", "changesWith": "lock"}]}, {"a": "assert\n"}
    )
    project.sh("git checkout -qb topic")
    project.check({"a": "", "b": "WIP\n"})
    project.commit()
    project.sh("git checkout -q main")
    total = json.loads(project.sh("pdks report --format json"))["total"]
    assert (total["advice_followed_up"], total["advice_acted_on"]) == (3, 0)
    project.sh("git branch -qD topic")
    assert json.loads(project.sh("pdks report --format json"))["total"]["advice_acted_on"] == 3
