"""The commit hook and an agent's hook find the same pdks, also with a bare PATH."""

import sys

import pytest

COMMIT = "git commit -qm next --allow-empty"
CALL = "sh .codex/hooks/covenant-pretooluse"


@pytest.mark.parametrize("start", [".", "../linked"])
def test_the_order_of_the_search(project, stand_in, start):
    project.commit({"app/polydeukes.config.yaml": "{}"})
    project.sh("cd app; pdks init git; pdks init codex")
    project.commit()
    project.sh("git worktree add -q ../linked")
    script = f"cd {start}; {COMMIT}; cd app; {CALL}"
    result = project.run(f"cd {start}; {COMMIT}", PATH=stand_in())
    assert result.exit == 0 and "nothing was judged" in result.err

    project.write({".git/pdks/bin/pdks": f"#!/bin/sh\n#{project.folder}/re membered/pdks\n"})
    assert project.run(script, PATH=stand_in()).err.count("not installed") == 2
    for place in ("home/.local/bin", "project/app/.venv/bin", "re membered", "tools"):
        path = stand_in(project.folder / place / "pdks", f"echo '{place}' $1")
        result = project.run(script, PATH=path)
        assert (result.err, result.out) == (f"{place} covenant\n{place} check\n", f"{place} hook\n")


@pytest.mark.parametrize(("lock", "is_at_risk"), [("", True), ('name = "pdks-covenant"', False), (None, False)])
def test_an_environment_that_uv_would_empty(project, init, monkeypatch, lock, is_at_risk):
    if lock is not None:
        project.write({"uv.lock": lock})
    monkeypatch.setattr(sys, "argv", [str(project.root / ".venv/bin/pdks")])
    assert ("uv sync" in init("git")) == is_at_risk
