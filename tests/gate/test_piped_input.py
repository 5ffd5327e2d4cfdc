import json

import pytest

POLICY = {
    "protectedPaths": ["vault"],
    "witness": {"token": "go ahead", "ttlMinutes": 5},
    "disciplines": [{"id": "tbd", "enforce": "block", "forbid": "TBD"}],
}
DIFF, JSON = "pdks covenant check --diff", "pdks covenant check --enforce block"
TOOLS = {"mutating": ["Save"], "shell": ["Run"], "commandArgs": ["line"]}


@pytest.fixture
def adopted(project):
    project.adopt(POLICY, {"vault/k e\ty": "1\n2\n3\n4\n5\n", "a": "TBD old\n" + "line\n" * 9, "é": "-- x\n"})
    return project


@pytest.mark.parametrize(
    "edit",
    [
        "echo TBD >> a; echo 'TBD ++' > é",
        "git mv vault/k* out",
        "git mv vault/k* out; echo TBD >> out",
        "chmod +x vault/k*",
        ": > 'vault/em pty'",
        r"printf '\0\377' > vault/bin",
        r"printf 'caf\351\r\nTBD' > new; rm é",
        r"sed -i.bak 's/TBD old/TBD  old/' a; rm a.bak",
    ],
)
@pytest.mark.parametrize("options", ["", "--no-prefix -U0", "--binary --src-prefix=old/ --dst-prefix=newer/"])
def test_a_diff_blocks_where_the_staged_change_does(adopted, edit, options):
    def blocks(result):
        return result.exit, sorted(line.split(": ")[0] for line in result.err.splitlines() if ": block " in line)

    adopted.sh(edit)
    staged = adopted.check()
    assert blocks(adopted.run(f"git diff --cached {options} | {DIFF}")) == blocks(staged)


def test_a_plain_diff_and_a_mailed_patch(adopted):
    assert adopted.run(f"cp a ../a.orig; echo TBD >> a; diff -u ../a.orig a | {DIFF}").err.startswith("a:11: block")
    assert adopted.run(f"git commit -qam x; git format-patch -1 --stdout | {DIFF}").err.startswith("a:11: block")
    assert adopted.run(DIFF, "").exit == 0


@pytest.mark.parametrize(
    "text",
    [
        "hello\n",
        "--- a/a\n+++ b/a\n@@ -1,3 +1,3 @@\n-x\n",
        "@@ -1 +1 @@\n-a\n+b\n",
        "--- a\n+++ b\n",
        "--- /dev/null\n+++ b/n\n@@ -0,0 +1 @@\n+a\n+TBD\n",
        "diff --git a/a b/a\n",
        "diff --git a/a b/a\nindex 1234567..89abcde 100644\n",
        "diff --git a/a b/a\nold mode 100644\nnew mode 100755\nSubmodule vault/s 0000000...1234567 (new submodule)\n",
    ],
)
def test_a_malformed_diff_is_refused(adopted, text):
    result = adopted.run(DIFF, text)
    assert (result.exit, result.rows) == (2, [("blocked", "covenant-check", "-")])
    assert "diff" in result.err


def observation(*calls, **more):
    return json.dumps({"toolCalls": calls, "subagentSpawns": [], "userMessages": [], **more})


def change(**fields):
    return {"name": "Save", "fileChange": fields}


@pytest.mark.parametrize(
    ("call", "row"),
    [
        (change(kind="create", path="n", post="TBD"), ("blocked", "tbd", "n")),
        (change(kind="modify", path="n", pre="TBD", post="TBD\nx"), ("passed", "tbd", "n")),
        (change(kind="delete", path="x/../vault/gone"), ("blocked", "self-mod", "vault")),
        ({"name": "Save", "args": {"path": "vault/a"}}, ("blocked", "self-mod", "vault")),
        ({"name": "Run", "args": {"line": "touch new"}, "cwd": "vault"}, ("blocked", "shell-mod", "vault")),
    ],
)
def test_an_observation_in_json(adopted, call, row):
    assert row in adopted.run(JSON, observation(call, tools=TOOLS)).rows


def test_the_level_the_layer_and_the_log_can_be_chosen(adopted):
    adopted.write({"../more.yaml": {"disciplines": [{"id": "extra", "enforce": "block", "forbid": "B"}]}})
    options = "--enforce advise --config-layer ../more.yaml --telemetry-path ../moved.log"
    result = adopted.run(f"pdks covenant check {options}", observation(change(kind="create", path="n", post="TBD")))
    assert (result.exit, result.rows) == (0, [])
    assert adopted.sh("cut -f2,3 ../moved.log") == "advised\ttbd\nadvised\textra\n"
    adopted.write({"../more.yaml": {"protectedPaths": []}})
    assert "only lists of rules" in adopted.run("pdks covenant check --config-layer ../more.yaml").err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "--staged"),
        ("{", "not JSON"),
        ("[]", "must be an object"),
        ("{}", "`toolCalls`"),
        (observation(change(kind="rename", path="a")), "kind"),
        (observation(change(kind="modify", path="a", post="")), "`pre`"),
        (observation({"name": "Run", "args": {}}, tools=TOOLS), "commandArgs"),
    ],
)
def test_a_malformed_observation_is_refused_with_the_cause(adopted, text, cause):
    result = adopted.run(JSON, text)
    assert result.exit == 2 and cause in result.err


def test_a_diff_of_two_folders(project):
    project.adopt({"disciplines": [{"id": "frozen", "immutable": "/db"}]})
    project.write({"../old/db/1": "a\n", "../new/db/1": "b\n", "../new/db/2": "new\n"})
    assert project.run(f"(cd ..; diff -ruN old new) | {DIFF}").rows == [
        ("advised", "frozen", "db/1"),
        ("passed", "frozen", "db/2"),
    ]
    assert "diff -N" in project.run(f"(cd ..; diff -ru old new) | {DIFF}").err
