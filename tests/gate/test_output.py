import json
import re

import pytest
import yaml
from sandbox import CONFIG, at_terminal

from covenant.report import logfile

RULE = {"id": "tbd", "enforce": "block", "forbid": "TBD", "why": "Finish\n  it."}


@pytest.fixture
def adopted(project):
    project.adopt({"disciplines": [RULE]})
    return project


def test_findings_are_shown_up_to_twenty_a_rule_and_end_with_the_next_step(adopted):
    lines = adopted.check({"a": "TBD\n" * 23}).err.splitlines()
    assert lines[0] == "a:1: block tbd: adds 'TBD' in: TBD"
    assert lines[20:22] == ["  and 3 more of tbd", "  why: Finish it."]
    assert lines[-2] == "pdks: refused [rule-broken]: 23 blocking findings."
    assert lines[-1].startswith("Next: fix the")


def test_a_row_holds_eight_witnesses_cut_to_length(adopted):
    adopted.check({"tab\tname": f"TBD\t{'x' * 300}\n" * 9})
    time, event, label, subject, detail = adopted.sh("cat .polydeukes/roi.log").removesuffix("\n").split("\t")
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", time)
    assert (event, label, subject) == ("blocked", "tbd", "tab name")
    (comparison,) = json.loads(detail)
    assert (comparison["total"], [len(each["value"]) for each in comparison["witnesses"]]) == (9, [200] * 8)


def test_a_row_keeps_json_values_and_sides_but_no_secret(project):
    def items(source):
        return [{"op": "source", "of": source}, {"op": "json"}, {"op": "items"}]

    relate = [{"id": "same", "relation": {"op": "equal", "of": ["old", "new"]}, "message": "differs"}]
    declare = {"mechanism": "pairing", "extract": {"old": items("b"), "new": items("a")}, "relate": relate}
    declare["sources"] = {"a": {"file": "a"}, "b": {"file": "b"}}
    project.adopt({"disciplines": [{"id": "list", "declare": declare}]}, {"b": '[4, "4"]'})
    project.check({"a": json.dumps([None, [1.5, True], {"password": "hunter2-x9Qz"}, list(range(200))], indent=1)})
    detail = project.sh("cut -f5 .polydeukes/roi.log")
    found = [(each["value"], each["side"]) for each in json.loads(detail)[0]["witnesses"]]
    assert found[:4] == [(4, "left"), ("4", "left"), (None, "right"), ([1.5, True], "right")]
    assert "hunter2" not in detail and len(found[5][0]) == 200


def test_the_log_never_writes_through_a_planted_link(adopted):
    adopted.sh("mkdir .polydeukes; echo mine > ../victim; ln -s ../../victim .polydeukes/roi.log")
    assert adopted.check({"a": "TBD"}).exit == 2
    assert adopted.sh("cat ../victim") == "mine\n"


def test_the_log_rotates_within_its_bound_and_survives_a_torn_line(tmp_path, monkeypatch):
    monkeypatch.setattr(logfile, "ROTATE_BYTES", 20)
    log = tmp_path / "log"
    log.write_text("torn")
    logfile.append(str(log), "whole\n")
    assert log.read_text() == "torn\nwhole\n"
    for number in range(100):
        logfile.append(str(log), f"row {number:05}\n")
    kept = [
        line
        for name in logfile.generations(str(log))
        if (path := tmp_path / name).exists()
        for line in path.read_text().splitlines()
    ]
    assert kept == [f"row {number:05}" for number in range(100 - len(kept), 100)]
    assert len(kept) <= 2 * (logfile.ROTATED_FILES + 1)


def test_machine_formats_keep_judged_text_as_text(adopted):
    name, line = "::a,b %0A\n::error::", "TBD %0A ::stop-commands::x ##[error] [link](x)"
    adopted.write({name: f"\n{line}\n"})
    results = {form: adopted.check(options=f"--format {form}") for form in ("json", "sarif", "github")}
    assert {result.exit for result in results.values()} == {2}
    (finding,) = json.loads(results["json"].out)["findings"]
    assert (finding["path"], finding["line"], finding["code"]) == (name, 2, "rule-broken")
    (result,) = json.loads(results["sarif"].out)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].startswith("%3A%3Aa%2Cb%20%250A%0A")
    assert r"\[link\](x)" in result["message"]["text"]
    assert results["github"].out.count("\n") == 1
    assert results["github"].out.startswith(r"::error file=%3A%3Aa%2Cb %250A\n%3A%3Aerror%3A%3A,line=2,")
    text = adopted.run("pdks covenant check", GITHUB_ACTIONS="true").err
    assert not re.search(r"(?m)^\s*::|##\[", text)


def test_a_failure_is_a_document_too(project):
    project.adopt("use: 1")
    result = project.check(options="--format sarif")
    assert result.exit == 2
    assert json.loads(result.out)["runs"][0]["invocations"][0]["executionSuccessful"] is False


def test_a_reviewer_opens_findings_in_a_range_but_not_a_failure(adopted):
    adopted.commit({"a": "TBD"})
    result = adopted.run("pdks covenant check --range HEAD~..HEAD --approved-by lead")
    assert (result.exit, result.rows) == (0, [("witnessed", "tbd", "a")])
    assert "lead" in result.err
    assert adopted.run("pdks covenant check --range nope..HEAD --approved-by lead").exit == 2


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "nope",
        "covenant",
        "covenant check --extra",
        "covenant check --range",
        "covenant check --range ..",
        "covenant check --staged --worktree",
        "covenant check --approved-by me",
        "covenant check --range a..b --approved-by ''",
        "hook",
        "hook nope",
        "init nothing",
        "docs a b",
    ],
)
def test_an_unknown_form_prints_usage_on_stderr(project, arguments):
    result = project.run(f"pdks {arguments}")
    assert (result.exit, result.out) == (2, "")
    assert "Usage:" in result.err


def test_help_and_version(project):
    assert "covenant" in project.sh("pdks --help")
    assert re.fullmatch(r"pdks \d+\.\d+\.\d+\n", project.sh("polydeukes --version"))


def test_explain_lists_a_rule_where_it_holds_and_records_nothing(project):
    extract = {"runs": [{"op": "source", "of": "log"}, {"op": "toolUses"}]}
    relate = [{"id": name, "relation": {"op": "nonEmpty", "of": "runs"}, "message": ""} for name in ("a", "b")]
    declare = {"mechanism": "precedent", "sources": {"log": {"transcript": True}}, "extract": extract, "relate": relate}
    session = [{"id": "first", "enforce": "block", "declare": declare}]
    project.adopt({"sessionDisciplines": session, "disciplines": [{"id": "later", "why": "w", "draft": True}]})
    result = project.run("pdks explain")
    assert result.rows == []
    described = "precedent · history · nonEmpty a, b · scope every world · include 0 · exclude 0"
    described += " · sources 1 (transcript 1) · witness — · for agents only · unattended: judge"
    assert f"  block    first  {described}\n" in result.out
    assert "  draft    later  w\n" in result.out
    assert "self-mod" not in result.out


def test_explain_lists_each_short_rule_once_in_plain_words(project):
    others = [{"id": "pip", "forbidCommand": "^pip"}, {"id": "docs", "changesWith": "docs/"}]
    project.adopt({"disciplines": [RULE, *others], "adapters": {"git": {"enforce": "advise"}}})
    text = project.sh("pdks explain")
    on_text, on_commands, on_changes, _, level, *_ = text.partition("Your rules\n")[2].splitlines()
    assert on_text.split()[:2] == ["block", "tbd"] and "·" not in on_text
    assert on_commands.endswith("/^pip/ · for agents only") and on_changes.endswith("judged on the whole change")
    assert level.startswith("Git checks only advise")


def test_a_refusal_for_a_protected_path_gives_one_next_step(project):
    project.adopt({"protectedPaths": ["infra"], "witness": {"token": "go", "ttlMinutes": 5}})
    for result in (project.check({"infra/a": "1"}), project.agent_writes("infra/b", "1")):
        assert [line.split()[0] for line in result.err.splitlines()[1:]] == ["why:", "pdks:", "Next:"]
    _, screen = at_terminal(project, "pdks check", "\n")
    assert "or try again and type 'go' when asked" in screen


def test_explain_gives_a_packs_rule_one_line_and_no_pattern(project):
    project.adopt({"use": ["git-safety", {"pack": "honest-tests", "enforce": "advise"}], "protectedPaths": ["infra"]})
    lines = project.sh("pdks explain").splitlines()
    [force_push] = [line for line in lines if "git-safety/force-push" in line]
    assert force_push.split(None, 2)[::2] == [
        "block",
        "Overwriting a remote branch can destroy other people's commits.",
    ]
    assert [line.split()[0] for line in lines if "honest-tests/python" in line] == ["advise"]
    assert "  block    infra" in lines
    assert max(map(len, lines)) < 170


def test_explain_shows_a_whole_rule_that_can_be_pasted_into_a_config(project):
    examples = {"breaks": [{"path": "a", "post": "x\nTBD\n"}]}
    draft = {"id": "later", "why": "w", "draft": True}
    project.adopt({"use": ["honest-tests"], "disciplines": [RULE | {"examples": examples}, draft]})
    assert yaml.safe_load(project.sh("pdks explain --rule tbd")) == [RULE | {"examples": examples}]
    assert yaml.safe_load(project.sh("pdks explain --rule later")) == [draft]
    assert "did you mean 'tbd'" in project.run("pdks explain --rule tbdd").err

    whole_pack = project.sh("pdks explain --rule honest-tests").replace("id: honest-tests/", "id: ")
    project.write({CONFIG: f"disciplines:\n{whole_pack}"})
    assert project.sh("pdks test").endswith(" agree, 0 disagree\n")


def test_examples_are_run_without_a_trace(project):
    examples = {"breaks": [{"path": "a", "post": "TBD"}], "passes": [{"path": "a", "pre": "TBD", "post": " TBD"}]}
    command = {"id": "c", "forbidCommand": "^rm", "examples": {"breaks": [{"command": "ls; rm x"}]}}
    project.adopt({"disciplines": [RULE | {"examples": examples}, command]})
    assert project.sh("pdks test; git status --short --ignored") == "3 examples: 3 agree, 0 disagree\n"
    project.write({CONFIG: {"disciplines": [RULE | {"in": "b", "examples": examples}]}})
    result = project.run("pdks test")
    assert result.exit == 2
    assert "tbd: example 1 of `breaks` (a) is outside the rule's scope" in result.out


def test_a_protected_path_is_called_that_and_named_once(project):
    project.adopt({"protectedPaths": ["infra", "Makefile"]})
    project.write({"infra/a": "1\n", "Makefile": "1\n"})
    result = project.run("pdks check --worktree")
    assert "infra/a: block protected path: it is created, and infra is protected\n" in result.said
    assert "Makefile: block protected path: it is created, and is protected\n" in result.said
    assert "self-mod" not in result.said + project.sh(
        "pdks why; pdks log --open; pdks check --worktree --format github || :"
    )


@pytest.mark.parametrize("command", ["", "check", "covenant check", "approve"])
def test_help_is_a_command_too(project, command):
    assert project.sh(f"pdks help {command}") == project.sh(f"pdks {command} --help")


def test_a_rule_is_explained_by_its_id_alone(project):
    project.adopt({"disciplines": [RULE]})
    assert project.sh("pdks explain tbd") == project.sh("pdks explain --rule tbd")
    for line, hint in (("pdks explain tbdd", "did you mean 'tbd'"), ("pdks help chek", "No such command")):
        result = project.run(line)
        assert (result.exit, result.out) == (2, "") and "Usage:" in result.err and hint in result.err


def test_a_protected_path_is_named_once_in_each_line(project):
    project.adopt({"protectedPaths": ["infra"]})
    annotation = project.check({"infra/a": ""}, "--format github").out
    assert "::infra/a: protected path: it is created, and infra is protected" in annotation
    for line in project.sh("pdks why; pdks log --open").splitlines():
        assert "is protected" not in line or line.count("infra/a") <= 1
