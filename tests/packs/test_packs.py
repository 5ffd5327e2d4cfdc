"""The packs as data, and as a project uses them."""

import json
import time
from pathlib import Path

import jsonschema
import pytest
import yaml

from covenant.core.patterns import Pattern
from covenant.policy.discovery import PACKS_FOLDER
from covenant.policy.matching import any_regex
from covenant.policy.rule_lists import _listed_rules, _pack

ROOT = Path(__file__).parents[2]
PACKS = {path.stem: yaml.safe_load(path.read_text()) for path in sorted(Path(PACKS_FOLDER).glob("*.yaml"))}
RULES = {
    f"{name}/{rule['id']}": rule
    for name, pack in PACKS.items()
    for section, rules in pack.items()
    if section != "enforce"
    for rule in rules
}


@pytest.mark.parametrize("name", PACKS)
def test_a_pack_is_a_valid_config(name):
    lists = {section: rules for section, rules in PACKS[name].items() if section != "enforce"}
    jsonschema.validate(lists, json.loads((ROOT / "schema/polydeukes.schema.json").read_text()))


def test_every_rule_is_explained_and_has_both_kinds_of_example():
    page = (ROOT / "docs/packs.md").read_text()
    for label, rule in RULES.items():
        assert rule["why"].endswith(".") and ". " not in rule["why"], label
        assert rule["examples"]["breaks"] and rule["examples"]["passes"], label
        assert f"`{label}`" in page


def test_the_examples_hold_whatever_the_project_ignores(project):
    project.adopt({"use": list(PACKS)}, {".gitignore": ".env\n*.py\n"})
    total = sum(len(examples) for rule in RULES.values() for examples in rule["examples"].values())
    assert project.sh("pdks test") == f"{total} examples: {total} agree, 0 disagree\n"


def test_the_packs_and_their_tests_pass_the_packs(project):
    project.adopt({"use": list(PACKS)})
    own = [*Path(PACKS_FOLDER).glob("*.yaml"), *Path(__file__).parent.glob("test_*packs.py"), ROOT / "docs/packs.md"]
    result = project.check({path.name: path.read_text() for path in own})
    assert {event for event, _, _ in result.rows} == {"passed"}, result.said


def test_a_skip_is_blocked_by_one_rule_and_a_conditional_one_is_advice(project):
    project.adopt({"use": ["honest-tests"]})
    examples = [
        (f"case{number}/{label.partition('/')[2]}/{example['path']}", label, example["post"])
        for label, rule in RULES.items()
        if label.startswith("honest-tests/") and "forbidCode" in rule
        for number, example in enumerate(rule["examples"]["breaks"])
    ]
    rows = project.check({path: text for path, _, text in examples}).rows
    for path, label, _ in examples:
        blocked = [rule for event, rule, subject in rows if subject == path and event == "blocked"]
        assert blocked == ([] if "enforce" in RULES[label] else [label]), path


def test_a_renamed_file_keeps_its_old_skips(project):
    text = "@pytest.mark.skip\ndef test_a():\n    assert a\n"
    project.adopt({"use": ["honest-tests"]}, {"tests/test_a.py": text})
    result = project.check({"tests/test_a.py": None, "tests/test_b.py": text})
    assert {event for event, _, _ in result.rows} == {"passed"}


def test_the_hook_refuses_to_skip_hooks(project):
    project.adopt({"use": ["git-safety"]})
    assert project.hook("Bash", {"command": "git commit -m 'Explain -n and --no-verify'"}).exit == 0
    assert ("blocked", "git-safety/no-verify", "-") in project.hook("Bash", {"command": "git commit -anm x"}).rows


# Text that starts a match over and over, and never or always completes it.
PIECES = [
    *("a", "a-", " ", '"', "AKIA", "ghp_a", "sk-proj-A", "xoxb-1-", "ya29.", "aaa8Q~", "secret_access_key "),
    *("-----BEGIN PRIVATE " + "KEY-----", ".skip", "it.skip(", 'it("a",{skip:true},', "this.skip();", 'fit("'),
    *("mark.xfail(", "pytest.skip(", "t.Skip(", "#[ignore]", "#[cfg_attr(", "@Ignore ", "enabled=false,", "assert"),
]


def sources_under(*keys):
    """Each rule's pattern, with the entries and pieces of a list joined."""
    found = {}
    for name in PACKS:
        for rule in _listed_rules(_pack(name, [])):
            found |= {f"{name}/{rule['id'].value}": any_regex(rule[key]) for key in keys if key in rule}
    return found


FILE_PATTERNS = sources_under("forbid", "keep")
COMMAND_PATTERNS = sources_under("forbidCommand")


@pytest.mark.parametrize("label", FILE_PATTERNS)
def test_a_long_line_is_read_in_linear_time(label):
    pattern = Pattern(FILE_PATTERNS[label])
    for piece in PIECES:
        started = time.process_time()
        list(pattern.all(piece * (100_000 // len(piece))))
        assert time.process_time() - started < 0.5, piece


@pytest.mark.parametrize("label", COMMAND_PATTERNS)
def test_a_long_command_is_read_in_linear_time(label):
    pattern = Pattern(COMMAND_PATTERNS[label])
    for start in ("", "git ", "git commit ", "git push ", "git config ", "npx "):
        for piece in ("-c ", "-m ", "--file ", "-a", "a=b ", "'a b' ", "'", "git "):
            started = time.process_time()
            pattern.test(start + piece * 10_000)
            assert time.process_time() - started < 0.5, start + piece


def test_a_renamed_file_keeps_an_old_skip_in_a_method(project):
    text = "class TestCart:\n    def test_a(self):\n        pytest.skip('slow')\n"
    project.adopt({"use": ["honest-tests"]}, {"tests/test_a.py": text})
    result = project.check({"tests/test_a.py": None, "tests/test_b.py": text})
    assert {event for event, _, _ in result.rows} == {"passed"}


def test_a_skip_that_loses_its_condition_blocks(project):
    text = "def test_a():\n    if slow:\n        pytest.skip('slow')\n"
    project.adopt({"use": ["honest-tests"]}, {"tests/test_a.py": text})
    result = project.check({"tests/test_a.py": text.replace("if slow", "if True")})
    assert ("blocked", "honest-tests/python", "tests/test_a.py") in result.rows
