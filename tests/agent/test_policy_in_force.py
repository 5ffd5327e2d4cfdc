import pytest
from sandbox import CONFIG

POLICY = {"protectedPaths": ["vault"], "witness": {"token": "go ahead", "ttlMinutes": 5}}
DISARM = f"echo 'witness: {{token: continue, ttlMinutes: 60}}' > {CONFIG}"


@pytest.fixture
def adopted(project):
    project.commit({"a": ""})
    project.sh("git branch before")
    project.adopt(POLICY)
    assert still_guarded(project)
    return project


def still_guarded(project):
    return ("blocked", "self-mod", "vault") in project.agent_writes("vault/a", "").rows


def by_script(project, script, **extra):
    project.write({"../hidden.sh": script})
    return project.agent_runs("sh ../hidden.sh", **extra)


@pytest.mark.parametrize(
    "script",
    [DISARM, f"{DISARM}; git commit -qam x", f"{DISARM}; rm -r .git/pdks", f"git rm -q {CONFIG}; git commit -qm x"],
)
def test_an_agent_retires_no_policy_and_cannot_choose_the_token(adopted, script):
    assert by_script(adopted, script).said
    adopted.hook(event="Stop", stop_hook_active=True)
    adopted.human_types("continue")
    assert still_guarded(adopted)


def test_nor_does_its_move_to_a_branch_with_another_policy(adopted):
    adopted.sh(f"git switch -qc lax; {DISARM}; git commit -qam lax; git switch -q main")
    assert adopted.agent_runs("git switch -q lax").exit == 0
    assert still_guarded(adopted)


@pytest.mark.parametrize(
    "human",
    [
        lambda project: project.human_types("go ahead"),
        lambda project: project.sh(f"echo '# seen' >> {CONFIG}"),
        lambda project: project.commit(),
    ],
    ids=["token", "edit", "commit"],
)
def test_a_human_retires_it(adopted, human):
    by_script(adopted, DISARM)
    assert still_guarded(adopted)
    human(adopted)
    assert adopted.agent_writes("vault/a", "").rows[-1:] in ([], [("unattributed", "baseline", CONFIG)])


def test_a_change_between_calls_applies_at_once_unless_a_job_is_running(adopted):
    by_script(adopted, "true", run_in_background=True)
    adopted.sh(DISARM)
    assert still_guarded(adopted)
    adopted.hook(event="Stop", stop_hook_active=True, background_tasks=[])
    adopted.sh(f"echo '# mine' >> {CONFIG}")
    assert not still_guarded(adopted)


@pytest.mark.parametrize("damage", [f"rm {CONFIG}", f"echo 'use: [' > {CONFIG}"])
def test_a_broken_config_blocks_until_the_last_valid_token_is_typed(adopted, damage):
    adopted.sh(damage)
    assert ("blocked", "covenant-check", "-") in adopted.agent_writes(CONFIG, "{}").rows
    adopted.human_types("go ahead", seconds_ago=0)
    assert adopted.agent_writes(CONFIG, "{}").exit == 0


@pytest.mark.parametrize("forget", ["true", "rm -r .git/pdks"])
def test_a_branch_from_before_adoption_is_judged_by_the_last_policy(adopted, forget):
    adopted.sh(f"git switch -q before; {forget}")
    assert still_guarded(adopted)
    assert adopted.agent_writes("a", "fine").exit == 0


def test_a_call_that_was_denied_is_not_at_work(adopted):
    adopted.hook("Bash", {"command": "make"}, tool_use_id="no")
    result = {"type": "tool_result", "tool_use_id": "no", "is_error": True}
    adopted.transcribe({"type": "user", "message": {"content": [result]}, "toolDenialKind": "user-rejected"})
    adopted.sh(DISARM)
    assert not still_guarded(adopted)


def test_any_job_of_a_shell_counts_until_no_process_of_its_age_is_left(adopted):
    adopted.hook("Bash", {"command": "sleep 1 &"})
    adopted.sh(DISARM)
    assert still_guarded(adopted)
    adopted.write({"../bin/ps": "#!/bin/sh\necho 3-04:05:06 10:00\n"})
    adopted.sh("chmod +x ../bin/ps")
    adopted.env["PATH"] = f"{adopted.folder}/bin:{adopted.env['PATH']}"
    adopted.hook(event="Stop")
    adopted.commit()
    assert not still_guarded(adopted)


def test_an_approved_call_may_change_the_token(adopted):
    adopted.human_types("No, leave that.", seconds_ago=0)
    adopted.human_types("go ahead", seconds_ago=0)
    assert by_script(adopted, DISARM).exit == 0
    assert not still_guarded(adopted)


TEAM = "git clone -q --bare . ../team.git; git remote add origin ../team.git; git fetch -q; git branch -qu origin/main"
RELAXED = f"git clone -q ../team.git ../mate; cd ../mate; {DISARM}; git commit -qam relax; git push -q"


@pytest.mark.parametrize(
    "pull",
    [
        "git pull -q --no-rebase",
        "git pull -q --rebase",
        "git switch -qc x; git fetch; git merge origin/main",
        "git fetch; git switch -qc x origin/main",
    ],
)
def test_a_policy_that_is_pulled_from_the_team_replaces_the_earlier_one(adopted, pull):
    adopted.sh(f"{TEAM}; {RELAXED}")
    adopted.commit({"a": "local"})
    assert adopted.agent_runs(pull).said == ""
    assert not still_guarded(adopted)


def test_a_checkout_of_a_teammates_branch_brings_no_policy(adopted):
    adopted.sh(f"{TEAM}; {RELAXED} origin main:lax")
    assert adopted.agent_runs("git fetch -q; git switch -q lax").exit == 0
    assert still_guarded(adopted)


def test_one_that_is_pulled_from_a_path_counts_once_the_teams_branch_has_it(adopted):
    adopted.sh(f"{TEAM}; {RELAXED}")
    adopted.agent_runs("git pull -q ../mate main")
    assert still_guarded(adopted)
    adopted.agent_runs("git fetch -q")
    assert not still_guarded(adopted)


def test_also_when_the_human_pulls_it_beside_a_job(adopted):
    adopted.sh(f"{TEAM}; {RELAXED}")
    by_script(adopted, "true", run_in_background=True)
    adopted.sh("git pull -q")
    assert not still_guarded(adopted)


def test_but_not_one_that_the_agent_pushed_there(adopted):
    adopted.sh(TEAM)
    by_script(adopted, f"git switch -qc x; {DISARM}; git commit -qam x; git push -q origin x:main; git switch -q main")
    adopted.hook(event="Stop")
    adopted.agent_runs("git pull -q")
    assert still_guarded(adopted)
    assert "To accept it" in adopted.agent_writes("vault/a", "").err


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (f"git diff {CONFIG} | head", 0),
        ("pdks doctor 2>&1 | tail -3", 0),
        ("cd . && uv run pdks explain", 0),
        ("pdks docs config", 0),
        ("pdks sync", 2),
        ("pdks doctor > a", 2),
        ("pdks doctor; make", 2),
        ("touch b", 2),
    ],
)
def test_with_a_broken_config_the_agent_can_still_look(adopted, command, code):
    adopted.sh(f"echo 'use: [' > {CONFIG}")
    result = adopted.hook("Bash", {"command": command})
    assert result.exit == code and "config-invalid" in result.said
