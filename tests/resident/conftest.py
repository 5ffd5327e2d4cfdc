import pytest

POLICY = {
    "protectedPaths": ["vault"],
    "witness": {"token": "let it pass", "ttlMinutes": 5},
    "disciplines": [{"id": "tbd", "enforce": "block", "forbid": "TBD"}],
}


@pytest.fixture
def adopted(project):
    project.adopt(POLICY)
    del project.env["PDKS_RESIDENT"]
    yield project
    if project.root.exists():
        project.run("pdks resident stop")
