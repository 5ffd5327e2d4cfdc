import json
import random

from sandbox import CONFIG

from covenant.audit import lines

LOG = ".polydeukes/roi.log"
POLICY = """\
protectedPaths: [gate]
disciplines:
  - {id: wip, enforce: block, in: src/**, forbid: WIP, why: finish it first}
  - {id: todo, in: src/**, forbid: TODO}
"""


def fields(text):
    return {line[:11].strip(): line[13:] for line in text.splitlines()}


def test_why_explains_a_refusal_from_its_record_and_counts_back(project):
    project.adopt(POLICY)
    assert "No refusal" in project.sh("pdks why")
    project.check({"src/a": "a\nWIP \x1b[2J\n"})
    project.check({"src/a": "TODO\n"})
    project.check({"src/a": "fine\n"})
    advice = fields(project.sh("pdks why"))
    assert (advice["rule"], advice["why"], advice["policy"]) == ("todo", "unexplained", "unchanged since")
    project.write({CONFIG: POLICY.replace("finish it first", "another reason")})
    refusal = fields(project.sh("pdks why 1"))
    assert refusal["decision"].startswith("refused")
    assert refusal["evidence"] == "src/a:2: adds 'WIP' in: WIP \\x1b[2J"
    assert (refusal["reason code"], refusal["defined at"]) == ("rule-broken", f"{CONFIG}:3")
    assert (refusal["why"], refusal["allowed by"], refusal["policy"]) == ("finish it first", "nobody", "changed since")
    assert "Remove" in refusal["to pass"]
    assert json.loads(project.sh("pdks why 2 --format json"))["decision"] is None


def test_why_names_who_opened_a_block_and_works_with_a_broken_config(project):
    project.adopt(POLICY)
    project.commit({"gate": "x\n"})
    project.sh("pdks covenant check --range HEAD~1..HEAD --approved-by Ada")
    approval = fields(project.sh("pdks why"))
    assert (approval["outcome"], approval["allowed by"]) == ("allowed", "the approval of Ada")
    report = project.sh("pdks report")
    assert "log's own names: self-mod" in report and "a human approved" in report
    project.check({CONFIG: "nonsense: 1\n"})
    assert fields(project.sh("pdks why"))["reason code"] == "config-invalid"


def test_a_row_whose_record_is_torn_is_unexplained_and_no_older_record_stands_in(project):
    project.adopt(POLICY)
    project.check({"src/a": "TODO\n"})
    project.check({"src/a": "WIP here\n"})
    records = project.root / f"{LOG}.decisions"
    records.write_bytes(records.read_bytes()[:-40])
    told = fields(project.sh("pdks why"))
    assert (told["rule"], told["evidence"]) == ("wip", "src/a: WIP here")
    assert {told[name] for name in ("why", "reason code", "defined at", "to pass", "policy")} == {"unexplained"}
    assert "src/a" in project.sh("pdks log --open")
    project.write({"src/a": "done\n"})
    assert project.sh("pdks log --open") == "No finding is open.\n"


def test_log_spans_rotated_files_skips_damage_and_filters(project):
    project.adopt(POLICY)
    project.write(
        {
            f"{LOG}.2": "2001-01-01T10:00:00.000Z\tblocked\twip\tfirst\n\0\0 noise\n",
            f"{LOG}.1": "2001-01-02T10:00:00.000Z\tpassed\tpack/x\tsecond\n"
            '2001-01-02T11:00:00.000Z\tblocked\twip\ttorn\t[{"i\n',
            LOG: "2001-01-03T10:00:00.000Z\tpassed\twip\tthird\x1b\n2001-01-04T10:00:00.000Z\tpassed\twip\tto",
        }
    )

    def subjects(options):
        return [row["subject"] for row in json.loads(project.sh(f"pdks log --format json {options}"))["rows"]]

    assert subjects("") == ["first", "second", "third\x1b"]
    assert subjects("--rule wip --event passed") == subjects("-n 1") == ["third\x1b"]
    assert subjects("--rule pack") == subjects("--since 2001-01-02 --until 2001-01-02") == ["second"]
    assert subjects("--since 7d") == []
    assert "third\\x1b" in project.sh("pdks log")
    assert project.run("pdks log --since soon").exit == 2


def test_lines_read_backwards_are_those_read_forwards(tmp_path, monkeypatch):
    chance = random.Random(0)
    monkeypatch.setattr(lines, "_BLOCK_BYTES", 4)
    for _ in range(200):
        text = "".join(chance.choices("abc\n", k=chance.randrange(40)))
        (tmp_path / "log").write_text(text)
        backwards = list(lines.read_lines(str(tmp_path / "log"), newest_first=True))
        assert backwards[::-1] == list(lines.read_lines(str(tmp_path / "log"))) == text.split("\n")[:-1]
