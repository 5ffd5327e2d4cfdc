import json
import re
from html.parser import HTMLParser

import pytest

from covenant.audit.chart import timeline

EVENTS = ("passed", "advised", "blocked", "witnessed", "skipped", "unattributed")
POLICY = {
    "disciplines": [
        {"id": "todo", "in": "src/**", "forbid": "TODO"},
        {"id": "wip", "enforce": "block", "in": "src/**", "forbid": "WIP"},
        {"id": "idle", "in": "docs/**", "forbid": "WIP"},
    ],
    "waivers": [{"rule": "wip", "in": "src/waived", "reason": "agreed"}],
}


def report(project):
    answer = json.loads(project.sh("pdks report --format json"))
    return answer, {rule["rule"]: rule for rule in answer["rules"]}


def test_rows_add_up_and_advice_is_followed_to_the_file(project):
    project.adopt(POLICY)
    told = [project.agent_writes(f"src/{name}", "TODO\n") for name in "abc"]
    project.agent_writes("src/a", "done\n")
    project.check({"src/d": "WIP\n", "src/waived": "WIP\n"})
    answer, rules = report(project)
    for name, rule in rules.items():
        assert [rule[event] for event in EVENTS] == [
            sum(row[:2] == (e, name) for row in project.rows()) for e in EVENTS
        ]
    assert answer["total"]["rows"] == sum(rule["rows"] for rule in rules.values()) == len(project.rows())
    assert (rules["todo"]["advice_acted_on"], rules["todo"]["advice_followed_up"]) == (1, 3)
    contexts = [json.loads(result.out)["hookSpecificOutput"]["additionalContext"] for result in told]
    assert rules["todo"]["characters_shown"] == sum(len(text.partition("\n")[2]) + 1 for text in contexts)
    assert (rules["wip"]["witnessed"], rules["wip"]["characters_shown"]) == (1, None)
    assert answer["not_recorded"] == ["idle"]


def test_a_missing_figure_is_not_zero(project):
    project.adopt(POLICY)
    assert report(project)[0]["total"] is None
    project.write({".polydeukes/roi.log.1": "2001-01-01T10:00:00.000Z\tadvised\ttodo\tsrc/a\n"})
    answer, rules = report(project)
    assert (rules["todo"]["advised"], rules["todo"]["advice_acted_on"], answer["unexplained_rows"]) == (1, None, 1)
    assert re.search(r"^todo .* not recorded +not recorded$", project.sh("pdks report"), re.MULTILINE)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= dict(attributes).keys()

    def handle_data(self, data):
        self.texts.append(data)


def test_the_page_is_self_contained_and_keeps_text_as_text(project):
    label = '<script src="x">&amp;</script>'
    rows = [f"2001-01-0{day}T10:00:00.000Z\tblocked\t{label}\ta\n" for day in (1, 1, 3)]
    project.adopt(POLICY, {".polydeukes/roi.log": "".join(rows)})
    project.sh("pdks report --html out.html")
    page = Page((project.root / "out.html").read_text())
    assert {"svg", "rect", "table"} <= page.tags
    assert not page.tags & {"script", "link", "img"}
    assert not page.attributes & {"src", "href"}
    assert {label, "2001-01-01 10:00: 2 blocked", "2001-01-03 10:00: 1 blocked"} <= set(page.texts)


@pytest.mark.parametrize(
    ("last", "unit"),
    [("2001-01-01T11", "hour"), ("2001-02-31T00", "day"), ("2002-01-01T00", "week"), ("9999-12-31T23", "30,660 days")],
)
def test_a_chart_of_any_period_holds_every_row_in_few_bars(last, unit):
    line = timeline({"2001-01-01T10": {"passed": 2}, last: {"passed": 3}})
    assert line.unit == unit
    assert (line.bars[0]["passed"], line.bars[-1]["passed"], len(line.bars) <= 97) == (2, 3, True)


@pytest.mark.parametrize(
    ("then", "acted"),
    [("git mv src/a src/b", 0), ("git switch -q main", 0), ("git branch old; echo done > src/a", 1)],
)
def test_only_a_repair_is_acting_on_advice(project, then, acted):
    project.adopt(POLICY)
    project.sh("git switch -qc topic")
    project.check({"src/a": "TODO\n"})
    project.commit()
    project.sh(then)
    rule = report(project)[1]["todo"]
    assert (rule["advice_acted_on"], rule["advice_followed_up"]) == (acted, 1)


def test_a_waived_line_beside_a_block_is_reported_and_opens_no_row(project):
    project.adopt(POLICY | {"waivers": [{"rule": "wip", "in": "src/a", "match": "banner", "reason": "agreed"}]})
    project.check({"src/a": "WIP banner\nWIP\n"})
    [detail] = json.loads(project.sh("grep blocked .polydeukes/roi.log | cut -f5"))
    assert detail == {"id": "forbid", "witnesses": [{"key": "WIP", "value": "WIP"}], "total": 1}
    assert report(project)[0]["waived_in_other_rows"] == {"wip": 1}
    assert "wip (1 finding)" in project.sh("pdks report")
    assert "agreed" in project.sh("pdks why")


@pytest.mark.parametrize("events", [EVENTS[:3], (*EVENTS, "asked")])
def test_the_text_fits_80_columns_and_loses_no_count(project, events):
    labels = ["todo", "conflict-markers/unresolved", "a-rule-" + "with-a-long-name" * 3]
    rows = [f"2001-01-01T10:00:00.000Z\t{event}\t{label}\ta\n" for event in events for label in labels]
    project.adopt(POLICY | {"use": ["secrets", "honest-tests", "git-safety"]}, {".polydeukes/roi.log": "".join(rows)})
    text = project.sh("pdks report")
    assert max(map(len, text.splitlines())) <= 80
    for label in labels:
        *counts, total = map(int, re.search(rf"(?m)^{label}\s+([\d ]+)$", text)[1].split())
        assert sum(counts) == total == len(events)
