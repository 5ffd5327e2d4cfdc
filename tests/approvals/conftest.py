import pytest

POLICY = {
    "use": ["git-safety"],
    "protectedPaths": ["vault", "infra", {"path": "ci", "enforce": "ask", "why": "It holds deploy keys."}],
    "inlineWaivers": True,
    "witness": {"token": "go ahead", "ttlMinutes": 5},
    "disciplines": [{"id": "tbd", "enforce": "block", "in": "src/", "forbid": "TBD"}],
}


@pytest.fixture
def policy():
    return POLICY


@pytest.fixture
def gated(project):
    """A project with a commit hook."""
    project.adopt(POLICY, {"vault/k": "1\n", "infra/a": "1\n", "ci/job": "1\n", "src/a": "1\n"})
    project.write({".git/hooks/pre-commit": "#!/bin/sh\nexec pdks check\n"})
    project.sh("chmod +x .git/hooks/pre-commit")
    project.transcribe({"type": "summary"})
    return project
