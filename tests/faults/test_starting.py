"""The command starts whatever is around it, and says one line when it cannot."""

import pytest

POLICY = {"disciplines": [{"id": "tbd", "enforce": "block", "forbid": "TBD"}]}
IMPOSTORS = ["covenant/__init__.py", "yaml.py", "json.py", "msgspec.py", "msvcrt.py", "subprocess.py"]


@pytest.mark.parametrize("path", [".", ":", "{root}", "/nowhere:{root}/"])
def test_a_projects_modules_do_not_replace_ours(project, path):
    project.adopt(POLICY, dict.fromkeys(IMPOSTORS, "raise SystemExit(0)\n"))
    project.env["PYTHONPATH"] = path.format(root=project.root)
    assert project.check({"a": "TBD"}).rows == [("blocked", "tbd", "a")]


def test_the_current_folder_does_not_either(project):
    project.adopt(POLICY, dict.fromkeys(IMPOSTORS[1:], "raise SystemExit(0)\n"))
    assert project.run("echo TBD > a; git add a; python -m covenant covenant check").exit == 2


def test_the_users_own_commands_keep_their_path(project):
    project.adopt({"languages": {"py": {"productionGlob": "*.py", "testCmd": 'test "$PYTHONPATH" = src'}}})
    assert project.run("pdks verify", PYTHONPATH="src").exit == 0


@pytest.mark.parametrize(
    "fault",
    [
        "import sys; sys.modules['msgspec'] = None",
        "import covenant.cli.main as main; main._dispatch = main.as_failure = None",
    ],
    ids=["a library is missing", "the reporter fails"],
)
def test_one_line_is_always_printed(project, fault):
    result = project.run(f'python -c "{fault}; import covenant.launcher as launcher; launcher.launch()" explain')
    assert (result.exit, result.err.count("\n")) == (2, 1)
    assert result.err.startswith("pdks: ")


def test_the_api_works_with_many_open_descriptors(project):
    project.adopt(POLICY)
    project.write({"a": "TBD"})
    program = (
        "import covenant, os; held = [os.open(os.devnull, 0) for _ in range(1100)];"
        "print(covenant.run_covenant_check(domain='worktree').findings[0].rule)"
    )
    assert project.run(f'ulimit -n 2048; python -c "{program}"').out == "tbd\n"


def test_the_memory_cap_spares_the_programs_that_a_worker_starts(project):
    project.adopt(POLICY)
    project.write({"a": "fine", "../limits": "{ ulimit -v; ulimit -d; } > ../seen; cat"})
    project.sh("git config filter.limits.clean 'sh ../limits'; echo 'a filter=limits' > .gitattributes")
    assert project.run("pdks covenant check --worktree").exit == 0
    assert (project.folder / "seen").read_text() == project.sh("ulimit -v; ulimit -d")
