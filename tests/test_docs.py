import json
import re
from pathlib import Path

import pytest
from sandbox import CONFIG

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
POLICY_KEYS = r"(?m)^(protectedPaths|adapters|use|\w*[dD]isciplines|witness|languages|waivers):"
CONFIGS = {
    f"{page.stem}-{number}": block
    for page in PAGES
    for number, block in enumerate(re.findall(r"(?ms)^```yaml\n(.*?)^```", page.read_text()))
    if re.search(POLICY_KEYS, block)
}


@pytest.mark.parametrize("name", CONFIGS)
def test_every_config_in_the_docs_loads_and_every_rule_agrees_with_its_examples(project, name):
    project.write({CONFIG: CONFIGS[name]})
    summary = project.sh("pdks test")
    assert name.startswith("README") or "without examples" not in summary


def test_every_key_of_a_rule_is_in_one_of_those_configs():
    schema = json.loads((ROOT / "schema/polydeukes.schema.json").read_text())
    used = set(re.findall(r"(\w+):", "".join(CONFIGS.values())))
    assert set(schema["$defs"]["rule"]["properties"]) <= used


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        text = (page.parent / name if name else page).read_text()
        headings = [
            re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in re.findall(r"(?m)^#+ (.*)", text)
        ]
        assert not anchor or anchor in headings


def test_every_page_is_a_topic_and_in_the_readme(project):
    listed = project.sh("pdks docs")
    for page in PAGES[1:]:
        assert f"  {page.stem} " in listed and f"docs/{page.name}" in PAGES[0].read_text()
    assert project.sh("pdks docs witness").splitlines()[-1].startswith("See also: pdks docs ")
    assert project.sh("pdks docs rules").startswith("# Rules\n")
    assert "try `pdks docs discipline`" in project.run("pdks docs forbidcode").err
    unknown = project.run("pdks docs nope")
    assert (unknown.exit, unknown.out) == (2, "") and "install" in unknown.err


def test_the_manual_is_short_enough_to_be_read():
    assert sum(len(page.read_text().split()) for page in PAGES) < 15_000
