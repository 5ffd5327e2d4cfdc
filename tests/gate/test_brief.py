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
    assert "- rule-0 (advise): Finish it.\n" in synopsis and " more rules: " in synopsis


def test_the_projects_own_reasons_outlast_its_paths(project):
    rules = [{"id": f"rule-{number}", "forbid": "WIP" * 30, "why": f"Reason {number}."} for number in range(20)]
    paths = [f"services/service-{number}/deploy" for number in range(200)]
    project.adopt({"protectedPaths": [*paths, {"path": "ci", "enforce": "ask"}], "disciplines": rules})
    text = brief([open_project(str(project.root)).policy()], 2000)
    assert len(text) <= 2000 and "Reason 19." in text and "needs a human's yes: ci" in text
