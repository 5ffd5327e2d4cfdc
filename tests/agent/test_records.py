import json

import pytest
from resident_kit import write_call


@pytest.mark.parametrize("setup", [":", "git config core.logAllRefUpdates false; rm -rf .git/logs"])
def test_a_refusal_is_recorded_with_the_commit_that_is_checked_out(project, setup):
    project.adopt({"disciplines": [{"id": "tbd", "enforce": "block", "forbid": "TBD"}]})
    project.sh(setup)
    for move in (":", ":", "git commit -q --allow-empty -m more", "git checkout -q --detach HEAD~"):
        project.sh(move)
        project.run("pdks hook claude-code", write_call(project, "a", "TBD"))
        decision = (project.root / ".polydeukes/roi.log.decisions").read_text().splitlines()[-1]
        assert json.loads(decision)["base"] == project.sh("git rev-parse HEAD").strip()
