import os
import random

import pygit2
import pytest
from sandbox import CONFIG

POLICY = {"protectedPaths": ["vault"], "disciplines": [{"id": "tbd", "enforce": "block", "forbid": "^TBD"}]}
FILES = {"vault/key": "1\n", "a": "a\n", "b": "b\n", "debt": "TBD old\n"}
HOOK = "printf '#!/bin/sh\\nexec pdks covenant check\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit\n"
DIVERGE = (
    "git switch -qc side; echo 2 > vault/key; echo TBD > theirs; echo side > a; git add -A; git commit -qm side\n"
    "git switch -q main; echo main > a; git commit -qam main\n"
)
CHECK, WORKTREE = "pdks covenant check", "pdks covenant check --worktree"
A, VAULT, FAILED = ("tbd", "a"), ("self-mod", "vault"), ("covenant-check", "-")

STATES = {
    "commit -a": (HOOK + "echo TBD > a", "git commit -qam x", {A}),
    "commit PATH": (HOOK + "echo 2 > vault/key; git add -A; echo ok > a", "git commit -qm x a", set()),
    "partly staged": ("echo TBD > a; git add a; echo ok > a", CHECK, {A}),
    "staged and reverted": ("echo 2 > vault/key; git add -A; echo 1 > vault/key", WORKTREE, set()),
    "rm --cached": ("git rm -q --cached vault/key", WORKTREE, set()),
    "intent to add": ("echo x > vault/new; git add -N vault", CHECK, set()),
    "unborn": ("git checkout -q --orphan new; git rm -rq --cached vault", CHECK, {("tbd", "debt")}),
    "mode": ("chmod +x vault/key", WORKTREE, {VAULT}),
    "no file mode": ("git config core.fileMode false; chmod +x vault/key", WORKTREE, set()),
    "link": ("rm a; ln -s debt a", WORKTREE, set()),
    "file to folder": ("rm a; mkdir a; echo TBD > a/x", WORKTREE, {("tbd", "a/x")}),
    "gitlink": ("git update-index --add --cacheinfo 160000," + "7" * 40 + ",vault/sub", CHECK, {VAULT}),
    "nested empty repository": ("git init -q inner; echo TBD > a", WORKTREE, {A}),
    "assume unchanged": ("git update-index --assume-unchanged a; echo TBD > a", WORKTREE, set()),
    "sparse index": ("git sparse-checkout set --sparse-index none; echo TBD > a", WORKTREE, {A}),
    "outside the cone": ("git sparse-checkout set none; mkdir o; echo TBD > o/x", WORKTREE, {("tbd", "o/x")}),
    "split index": ("git update-index --split-index; echo TBD > a", WORKTREE, {A}),
    "clean filter": (
        "git config filter.f.clean 'tr x T'; echo 'a filter=f' > .gitattributes; echo xBD > a",
        WORKTREE,
        {A},
    ),
    "crlf": ("git config core.autocrlf true; rm vault/key; git checkout -q .; touch vault/key", WORKTREE, set()),
    "utf-16": (r"printf '\376\377\0T\0B\0D' > a", WORKTREE, {A}),
    "binary": (r"printf 'TBD\n\0\377' > a", WORKTREE, set()),
    "a file named HEAD": ("echo TBD > a; touch HEAD; git add -A", CHECK, {A}),
    "merge": (DIVERGE + "git merge side || echo both > a; git add -A", CHECK, set()),
    "merge in the work tree": (DIVERGE + "git merge side || echo TBD > a", WORKTREE, {A}),
    "merge with an edit": (DIVERGE + "git merge side || echo 3 > vault/key; git add -A", CHECK, {VAULT}),
    "merge with a rename": (
        "seq 9 >> debt; git commit -qam long; git switch -qc side; git mv debt moved; git commit -qm mv\n"
        "git switch -q main; echo more >> debt; git commit -qam more; git merge --no-commit side",
        CHECK,
        set(),
    ),
    "conflict": (DIVERGE + "git merge side || true", CHECK, {FAILED}),
    "three dots": (DIVERGE, f"{CHECK} --range side...main", set()),
    "two dots": (DIVERGE, f"{CHECK} --range side..", {VAULT}),
    "replaced": ("echo TBD > a; git commit -qam x; git replace HEAD HEAD~", f"{CHECK} --range HEAD~..HEAD", {A}),
    "option for a ref": ("", f"{CHECK} --range=--output=x..HEAD", {FAILED}),
    "subfolder": ("echo TBD > a", f"cd vault; {WORKTREE}", {A}),
    "separate git dir": ("mv .git ../g; echo TBD > a", f"GIT_DIR=../g GIT_WORK_TREE=. {WORKTREE}", {A}),
    "not a repository": ("rm -rf .git", CHECK, {FAILED}),
}


@pytest.fixture
def adopted(project):
    project.adopt(POLICY, FILES)
    return project


def blocked(result):
    found = {row[1:] for row in result.rows if row[0] == "blocked"}
    assert bool(result.exit) == bool(found), result.said
    return found


@pytest.mark.parametrize("state", STATES)
def test_repository_states(adopted, state):
    setup, command, expected = STATES[state]
    adopted.sh(setup)
    assert blocked(adopted.run(command)) == expected


@pytest.mark.parametrize("seed", range(6))
def test_the_three_domains_agree_with_each_other_and_with_libgit2(project, seed):
    chance = random.Random(seed)
    names = ["vault/k", "é ü", "q\"'", *(f"d{number % 3}/f{number}" for number in range(60 if seed % 2 else 6))]

    def content():
        lines = chance.choices(["TBD 1", "TBD 2", "fine", " TBD"], k=chance.randrange(5))
        return chance.choice(["\n", "\r\n"]).join(lines).encode(chance.choice(["utf-8", "utf-16"]))

    old = {name: content() for name in names if chance.random() < 0.7}
    project.adopt(POLICY, old)
    project.write({name: None if name in old and chance.random() < 0.2 else content() for name in names})
    results = [project.run(WORKTREE), project.check()]
    project.commit()
    results.append(project.run(f"{CHECK} --range HEAD~..HEAD"))
    assert len({(each.exit, *each.rows, each.err.rpartition("Next:")[0]) for each in results}) == 1
    changed = {delta.new_file.path for delta in pygit2.Repository(project.root).diff("HEAD~", "HEAD").deltas}
    assert {subject for _, label, subject in results[0].rows if label == "tbd"} == changed


def test_a_check_writes_nothing_of_the_users(adopted):
    adopted.sh("echo TBD > new; echo x >> a")
    listing = "find .git -type f -not -path '.git/pdks/*' | sort | xargs cksum; git status --short"
    before = adopted.sh(listing)
    assert adopted.run(WORKTREE).exit == 2
    assert adopted.sh(listing) == before
    assert os.listdir(adopted.env["TMPDIR"]) == []


def test_a_shallow_clone_says_what_to_fetch(adopted):
    adopted.commit({"a": "2\n"})
    result = adopted.run(f"git clone -q --depth 1 file://$PWD ../c; cd ../c; {CHECK} --range HEAD~..HEAD")
    assert result.exit == 2
    assert "git fetch --unshallow" in result.err


def test_a_partial_clone_fetches_its_blobs_in_one_go(adopted):
    adopted.commit({f"f{number}": f"TBD {number}\n" for number in range(9)})
    adopted.commit({f"f{number}": f"TBD {number}\nmore\n" for number in range(9)})
    adopted.sh("git config uploadpack.allowFilter true; git clone -q --filter=blob:none file://$PWD ../c")
    packs = adopted.folder / "c/.git/objects/pack"
    before = len(list(packs.glob("*.pack")))
    assert adopted.run(f"cd ../c; {CHECK} --range HEAD~..HEAD").exit == 0
    assert len(list(packs.glob("*.pack"))) == before + 1


def test_a_project_below_the_top_has_its_own_paths(project):
    config = POLICY | {"protectedPaths": ["vault", "../shared"]}
    project.commit({f"app/{CONFIG}": config})
    project.write({"app/a": "TBD\n", "vault/key": "TBD\n", "shared/x": "1"})
    result = project.run(f"cd app; {WORKTREE}")
    assert [line.split(": ")[0] for line in result.err.splitlines() if ": block " in line] == [
        f"{project.root}/shared/x",
        "a:1",
    ]


@pytest.mark.parametrize("domain", ["--worktree", "--staged", "--range HEAD~..HEAD"])
def test_a_frozen_file_cannot_be_deleted_on_its_own_branch(project, domain):
    project.adopt({"disciplines": [{"id": "m", "enforce": "block", "immutable": "m/", "onceIn": "main"}]}, {"m/1": ""})
    project.sh("git rm -q m/1" + ("; git commit -qm x" if "range" in domain else ""))
    assert blocked(project.run(f"{CHECK} {domain}")) == {("m", "m/1")}


def test_once_in_falls_back_to_the_remote_and_then_fails(project):
    project.adopt({"disciplines": [{"id": "m", "immutable": "m/", "onceIn": "trunk"}]}, {"m/1": ""})
    assert "trunk is neither here nor on a remote" in project.check({"m/1": "x"}).err
    project.sh("git update-ref refs/remotes/up/trunk HEAD")
    assert project.check().rows == [("advised", "m", "m/1")]
