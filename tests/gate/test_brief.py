"""The rules as they are told to an agent, within the room that its host gives."""

from covenant.git.project import open_project
from covenant.report.brief import brief


def test_the_brief_shrinks_to_fit(project):
    rules = [{"id": f"rule-{number}", "forbid": "WIP", "why": "Finish it."} for number in range(60)]
    project.adopt({"use": ["secrets"], "disciplines": rules})
    policies = [open_project(str(project.root)).policy()]
    whole = brief(policies)
    assert "- secrets/cloud-key (block)" in whole
    assert "Packs: secrets." in brief(policies, len(whole) - 1)
    synopsis = brief(policies, 700)
    assert len(synopsis) <= 700
    assert "60 advising rules: rule-0, rule-1," in synopsis and ", …\n" in synopsis
