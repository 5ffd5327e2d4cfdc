import json

import pytest

from covenant.agent import reads
from covenant.agent.disk_tree import effects_of
from covenant.agent.work_trees import WorkTrees
from covenant.git.project import Project
from covenant.git.repository import find_repository
from covenant.hosts.events import read_event

SECRET = {"id": "r", "enforce": "block", "forbidRead": [".env*", "!.env.example", "keys/"]}
FILES = {".gitignore": ".env\n", ".env.example": "TOKEN=\n", "src/a.py": "TOKEN = 1  # TODO\n", "keys/k.pem": "PEM\n"}


@pytest.fixture
def adopted(project):
    project.adopt({"sessionDisciplines": [SECRET]}, FILES)
    project.write({".env": "TOKEN=1\n"})
    project.sh("ln -s .env settings")
    return project


def secrets_among(project, found):
    root = str(project.root)
    files = reads.in_project(found, WorkTrees(Project(root, find_repository(root))))
    return {each.path for each in files if each.is_shown()} & {".env", "keys/k.pem"}


READING = """cat .env
head -1 < .env
cat settings
cd src && cat ../.e*
grep -c ABSENT .env
grep -r TOKEN .
grep -rv TOKEN keys
grep -r "$UNSET_NAME" .
rg PEM
rg -uu token -i
git grep PEM
git show HEAD:keys/k.pem
cp .env /tmp/copy
cp -r keys /tmp/copy
ditto keys /tmp/copy
ditto -c -k --keepParent . /tmp/all.zip
tar czf /tmp/all.tgz .
git log -p -- keys
diff -r -x .env . /tmp/copy
diff -r -x '.*' . /tmp/copy
diff -r -x keys keys /tmp/copy
ln -s keys other; diff -r other /tmp/copy
yq .env src/a.py
mv .env other
mv keys other
git mv keys/k.pem other
ln .env other
cp -l .env other
cp -b src/a.py .env
rename .env other .env
sed 'r .env' src/a.py
echo .env | cpio -o > other
patch -o other .env fix.diff
git archive HEAD > other
git hash-object -w .env
git checkout-index --prefix=other/ keys/k.pem
python3 -c 'import shutil; shutil.move(".env", "other")'
node -e 'require("fs").linkSync(".env", "other")'
source .env
. ./.env
echo "$(<.env)"
base64 .env
diff .env .env.example
find . -name '.env' -exec cat {} +
grep -rl PEM keys | xargs cat
python3 -c 'print(open(".env").read())'
node -e 'console.log(require("fs").readFileSync(".env", "utf8"))'
some-viewer .env""".splitlines()
NOT_READING = """ls -la .env keys
test -f .env && [ -s .env ] && [[ -e .env ]]
stat .env; du -sh keys; realpath .env; tree keys
find . -name '.env*'
cat .env.example
cp .env.example .env
ditto .env.example .env; ditto src /tmp/copy
diff -rq . /tmp/copy; diff -r -x '.env*' -x settings --exclude=keys . /tmp/copy
git diff keys; git diff .; git log -p src
gh issue list --search .env
mv .env.example .env; mv settings other; mv src lib
ln -s .env other; ln -sr .env src/other; cp -s .env third
python3 -c 'import os; os.symlink(".env", "other")'
git archive HEAD src > other
echo TOKEN=2 >> .env
echo .env >> .gitignore
grep .env .gitignore
grep -rn TODO .
grep -rl TOKEN .
grep -r TOKEN . --exclude='.env*'
grep -r TOKEN src
rg TOKEN
rg --files keys
git status --short .env; git check-ignore .env; git ls-files keys; git log --oneline -- keys/k.pem
git show --stat; git diff --name-only HEAD; git log --stat; git show -s; git diff --quiet
git rm --cached keys/k.pem
git commit -m 'Ignore .env'
chmod 600 .env; touch .env; rm .env
mkdir -p keys; cd keys
python3 -c 'import os; print(os.path.exists(".env"))'
ruff check . && pytest keys""".splitlines()


def test_which_commands_read(adopted):
    root = str(adopted.root)
    reading = [
        line for line in READING + NOT_READING if secrets_among(adopted, reads.of_command(effects_of(line, root)))
    ]
    assert reading == READING


def test_a_file_may_move_to_a_name_that_is_as_unreadable(adopted):
    allowed = ["mv .env .env.old", "mv .env keys/", "git mv keys src/keys", "ln .env src/.env", "mv absent/.env x"]
    refused = ["mv .env .env.example", "mv .env ../.env", "mv .env .env.old; mv .env.old x", "mv keys/k.pem src"]
    refused += ["mv .env .env.old; cat .env.old", "mv keys src/keys; mv src/keys x"]
    assert [line for line in refused + allowed if adopted.hook("Bash", {"command": line}).exit] == refused


def test_a_patch_cannot_move_a_file_to_a_readable_name(adopted):
    for name, code in (("other", 2), (".env.old", 0)):
        patch = f"*** Begin Patch\n*** Update File: .env\n*** Move to: {name}\n@@\n+A=1\n*** End Patch"
        call = {"hook_event_name": "PreToolUse", "cwd": str(adopted.root), "session_id": "one"}
        call |= {"tool_name": "apply_patch", "tool_input": {"command": patch}}
        assert adopted.run("pdks hook codex", json.dumps(call)).exit == code


CALLS = [
    ("claude-code", "Read", {"file_path": "settings"}, True),
    ("claude-code", "Read", {"file_path": ".env.example"}, False),
    ("claude-code", "Read", {"renamed_path": ".env"}, True),
    ("claude-code", "Grep", {"pattern": "x", "path": ".env"}, True),
    ("claude-code", "Grep", {"pattern": "x", "glob": ".env"}, True),
    ("claude-code", "Grep", {"pattern": "PEM"}, False),
    ("claude-code", "Grep", {"pattern": "PEM", "output_mode": "content"}, True),
    ("claude-code", "Grep", {"pattern": "PEM", "output_mode": "content", "glob": "*.py"}, False),
    ("claude-code", "Grep", {"pattern": "TOKEN", "output_mode": "content"}, False),
    ("claude-code", "Grep", {"pattern": "TOKEN", "output_mode": "content", "glob": "*.py,.e*"}, True),
    ("claude-code", "Glob", {"pattern": ".env"}, False),
    ("claude-code", "SendUserFile", {"files": [".env"]}, True),
    ("claude-code", "mcp__fs__read_multiple_files", {"paths": ["src/a.py", ".env"]}, True),
    ("claude-code", "mcp__fs__get_file_info", {"path": ".env"}, False),
    ("claude-code", "mcp__fs__write_file", {"path": ".env", "content": ""}, False),
    ("claude-code", "mcp__forge__search_issues", {"query": ".env"}, False),
    ("claude-code", "Unheard", {"path": ".env"}, False),
    ("claude-code", "PowerShell", {"command": "$x = Get-Content .\\.env"}, True),
    ("claude-code", "PowerShell", {"command": "Test-Path .env; cat .gitignore"}, False),
    ("codex", "view_image", {"path": ".env"}, True),
    ("gemini", "read_file", {"file_path": "%2Eenv"}, True),
    ("gemini", "read_many_files", {"include": ["keys"]}, True),
    ("gemini", "read_many_files", {"include": ["**/*.pem"], "exclude": ["keys"]}, False),
    ("gemini", "grep_search", {"pattern": "pem", "dir_path": "keys"}, True),
    ("copilot", "view", {"path": ".env"}, True),
    ("copilot", "Read", {"path": ".env"}, True),
    ("copilot", "grep", {"pattern": "x", "paths": [".env"]}, True),
    ("copilot", "grep", {"pattern": "PEM"}, False),
    ("copilot", "grep", {"pattern": "PEM", "output_mode": "content"}, True),
    ("grok", "read_file", {"target_file": ".env"}, True),
]


def test_which_tools_read(adopted):
    for host, tool, given, is_reading in CALLS:
        payload = {"hook_event_name": "PreToolUse", "cwd": str(adopted.root), "tool_name": tool, "tool_input": given}
        event = read_event(json.dumps(payload).encode(), host, {})
        assert bool(secrets_among(adopted, reads.of_tool(tool, event.call, event.cwd))) == is_reading, (tool, given)


def test_only_a_pattern_with_a_tilde_reaches_the_home_folder(project):
    rule = SECRET | {"forbidRead": ["~/.ssh/", "!*.pub", "~/.aws/cred*", "~/.netrc", "notes"]}
    project.adopt({"sessionDisciplines": [rule]})
    project.sh("cd; mkdir .aws dot; ln -s dot .ssh; echo KEY | tee .ssh/id .ssh/id.pub .aws/creds .netrc notes")
    refused = ["cat ~/.ssh/id", "cat $HOME/dot/id", "grep -r KEY ~/.aws", "cp -r ~/.ssh x", "cd && head .netrc"]
    refused += ["mv ~/.aws ~/old", "mv ~/.ssh/id ~/.ssh/x.pub"]
    allowed = ["cat ~/.ssh/id.pub ~/notes", "mv ~/.ssh/id ~/.ssh/id.old", "ls ~/.ssh", "grep -r ABSENT ~/.aws"]
    assert [line for line in refused + allowed if project.hook("Bash", {"command": line}).exit] == refused


def test_a_refusal_names_the_file_and_shows_none_of_it(adopted):
    for result in (adopted.hook("Read", {"file_path": "settings"}), adopted.hook("Bash", {"command": "cat .env"})):
        assert (result.exit, result.rows) == (2, [("blocked", "r", "-")])
        assert ".env" in result.err and "TOKEN" not in result.said


def test_a_call_that_no_rule_is_about_leaves_nothing(project):
    project.adopt({"use": ["git-safety"], "protectedPaths": ["vault"]})
    for tool, given in (("Read", {"file_path": "vault"}), ("Read", 7), ("TodoWrite", {})):
        result = project.hook(tool, given)
        assert (result.exit, result.said, result.rows) == (0, "", [])


def test_any_tool_can_be_forbidden(project):
    project.adopt({"disciplines": [{"id": "r", "enforce": "block", "forbidTool": "^(WebFetch|Read)$|create_issue$"}]})
    tools = ["WebFetch", "Read", "mcp__forge__create_issue", "WebSearch", "mcp__forge__get_issue"]
    assert [project.hook(tool, {}).exit for tool in tools] == [2, 2, 2, 0, 0]
    assert project.check({"a": ""}).exit == 0


def examples_agree(project, rule, breaks, passes):
    examples = {"breaks": [{"command": each} for each in breaks], "passes": [{"command": each} for each in passes]}
    project.write({"polydeukes.config.yaml": {"disciplines": [{"id": "r", **rule, "examples": examples}]}})
    project.sh("pdks test")


def test_an_exception_excuses_only_its_own_command(project):
    breaks = ["pytest", "uv run pytest; pytest", "echo uv run && pytest # uv run ", "uv run echo $(pytest)"]
    breaks += ["sh -c 'uv run pytest; pytest'", "for p in .venv/bin/pytest pytest; do $p; done", "tox"]
    passes = [".venv/bin/pytest | tail", "cd a && CI=1 timeout 9 uv run pytest", "sh -c 'uv run pytest'"]
    examples_agree(project, {"forbidCommand": ["^pytest", "^tox"], "unless": r"^\.venv/bin/|uv run "}, breaks, passes)
    breaks = ["bash -c pytest", "uv run bash -c ls; bash -c pytest", 'uv run bash -c "echo $(pytest)"']
    passes = ["uv run bash -c pytest", "CI=1 timeout 9 uv run sh -c 'cd a && pytest | tail'", "uv run sh <<< pytest"]
    examples_agree(project, {"forbidCommand": "^pytest", "unless": "^uv run"}, breaks, passes)
    breaks = ["f() { pytest; }; f --co", "sh -c 'pytest;ls --co'", "sh -c 'pytest;run--co'"]
    examples_agree(project, {"forbidCommand": "^pytest", "unless": "--co"}, breaks, ["f() { pytest $1; }; f --co"])
    rule = {"forbidCommand": "^git commit", "unless": r"\[wip\]|> *\S+log"}
    examples_agree(project, rule, ["git commit -m x"], ["git commit -m 'a [wip]'", "git commit >a.log"])


def test_a_generated_file_is_for_its_program(project):
    project.adopt({}, {"api/a.py": "1\n", "a.in": ""})
    by = "sed s/a/b/ a.in > api/a.py"
    breaks = ["sed -i s/1/2/ api/a.py", "echo 2 >> api/a.py", "cp a.in api/new.py", f"{by} && echo 2 >> api/a.py"]
    breaks += ["cat > api/a.py <<EOF\n$(date)\nx\nEOF", 'python3 -c \'open("api/a.py", "w").write("2")\'']
    passes = [by, f"cd . && {by}; ls", "./gen > api/a.py", "./gen > t && mv t api/a.py", "./gen | tee api/a.py"]
    passes += ["rm -r api && make", "git checkout api", "ruff format api", "chmod +x api/a.py", "mkdir -p api/sub"]
    examples_agree(project, {"generated": "api/", "by": by, "enforce": "block"}, breaks, passes)
    result = project.agent_writes("api/a.py", "2\n")
    assert result.exit == 2 and by in result.err
    assert project.check({"api/a.py": "2\n"}).rows[-1] != ("blocked", "r", "api/a.py")


def test_a_copy_is_an_edit_unless_it_passes_on_what_a_program_made(project):
    rule = {"id": "r", "enforce": "block", "generated": ["api/", "*_pb.py"], "by": "make"}
    project.adopt({"disciplines": [rule]}, {"api/a.py": "1\n", "src/b_pb.py": "1\n", "other/a.py": "2\n"})
    project.write({".gitignore": "dist\n", "dist/a.py": "3\n", "../mine/a.py": "4\n"})
    refused = ["cp other/a.py api", "ditto other api", "mv src/b_pb.py api", "make; cp src/b_pb.py api/a.py"]
    refused += ["make; t=$(mktemp); sed s/1/2/ api/a.py > $t; mv $t api/a.py"]
    refused += ["mkdir api/v2 && cp ../mine/a.py api/v2", "mv other api/v2", "cp dist/a.py api"]
    refused += ["pytest; cp ../mine/a.py api", "make && mv other/a.py api"]
    allowed = ["mv src lib", "cp -r src lib", "./gen -o ../out && mv ../out api/a.py", "./gen other; cp other/* api"]
    allowed += ["cp api/a.py ../kept; make; cp ../kept api/a.py", "./build && cp dist/* api", "make; mv src lib"]
    assert [line for line in refused + allowed if project.hook("Bash", {"command": line}).exit] == refused


def test_a_guide_must_have_been_read(project):
    rule = {"id": "r", "enforce": "block", "in": "pkg/", "requirePrecedent": {"read": "{1}/{2}/GUIDE.md"}}
    project.adopt({"sessionDisciplines": [rule]}, {f"pkg/{name}/GUIDE.md": "" for name in "abcde"})

    def did(tool, given, cwd="", failed=False):
        use = {"type": "tool_use", "id": "x", "name": tool, "input": given}
        result = {"type": "tool_result", "tool_use_id": "x", "is_error": failed}
        project.transcribe({"type": "assistant", "cwd": str(project.root / cwd), "message": {"content": [use]}})
        project.transcribe({"type": "user", "message": {"content": [result]}})

    did("Read", {"file_path": f"{project.root}/pkg/a/GUIDE.md"})
    did("Bash", {"command": "cd b && sed -n 1,99p GUIDE.md"}, cwd="pkg")
    did("Bash", {"command": "cat pkg/c/*.md"})
    did("Bash", {"command": "ls pkg/d/GUIDE.md; cp pkg/d/GUIDE.md /tmp; echo cat pkg/d/GUIDE.md"})
    did("Read", {"file_path": f"{project.root}/pkg/e/GUIDE.md"}, failed=True)
    results = [project.agent_writes(f"pkg/{name}/x.py", "", tool_use_id="x") for name in "abcdef"]
    assert [each.exit for each in results] == [0, 0, 0, 2, 2, 0]
    assert "pkg/d/GUIDE.md" in results[3].err


@pytest.mark.parametrize(
    ("rule", "fault"),
    [
        ("forbidReed: a", "forbidRead"),
        ("forbidLoss: default-brunch", "default-branch"),
        ("requirePrecedent: {read: '{dirr}/a'}", "dir"),
        ("forbidTool: '('", "not a valid"),
        ("forbidTool: a, in: b", "does not judge files"),
        ("forbid: a, unless: b", "forbidCommand"),
        ("forbid: a, by: b", "generated"),
        (r"forbidCommand: ['(a)', '(b)\1']", "name the group"),
    ],
)
def test_faults(project, rule, fault):
    project.write({"polydeukes.config.yaml": f"disciplines:\n- {{id: r, {rule}}}\n"})
    result = project.run("pdks test")
    assert result.exit == 2 and fault in result.err and "yaml:2" in result.err


def test_doctor_warns_of_a_matcher_that_a_rule_cannot_work_with(adopted):
    adopted.sh('pdks init codex && sed -i \'s/"[.][*]"/"apply_patch|Bash"/\' .codex/hooks.json')
    assert "leaves out tools that a rule is about: r" in adopted.run("pdks doctor").said
    assert "leaves out" not in adopted.run("pdks init codex && pdks doctor").said
