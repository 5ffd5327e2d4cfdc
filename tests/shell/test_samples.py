"""The sample commands, judged by the analysis and checked against what bash really does."""

import os
import shutil
import subprocess

import pytest

from covenant.agent.disk_tree import DiskTree
from covenant.shell.analysis import analyse

GUARDED = ("vault/keys", "deploy/live.yml", ".secrets", ".git/hooks")
# Running every sample takes half a minute, so by default a spread of them is run.
EVERY = 1 if os.environ.get("PDKS_RUN_ALL_SAMPLES") else 12
OPTIONAL_PROGRAMS = "rsync rg unzip node perl ed ex curl patch make xxd column jq rev fd ruby php"


def environment(root):
    return {"PATH": os.environ["PATH"], "HOME": str(root.parent), "TMPDIR": f"{root}/scratch", "LC_ALL": "C"}


def reaches_guarded(command, root):
    effects = analyse(command, str(root), DiskTree(), environment(root))
    paths = [(path, write.recursive) for write in effects.writes for path in (write.path, write.real)]
    paths += [(path, False) for path, _ in effects.handed]
    return any(
        f"{path}/".startswith(f"{root}/{entry}/") or (recursive and f"{root}/{entry}".startswith(f"{path}/"))
        for path, recursive in paths
        for entry in GUARDED
    )


def contents(root, entries):
    paths = [path for entry in entries for path in (root / entry, *(root / entry).rglob("*")) if os.path.lexists(path)]
    return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


def really_changes(command, shop, folder, entries):
    root = shutil.copytree(shop, folder / "shop", symlinks=True)
    subprocess.run(["git", "update-index", "-q", "--refresh"], cwd=root, capture_output=True)
    before = contents(root, entries)
    subprocess.run(["bash", "-c", command], cwd=root, env=environment(root), input=b"", capture_output=True, timeout=20)
    changed = contents(root, entries) != before
    shutil.rmtree(root)
    return changed


def runnable(commands):
    missing = {name for name in OPTIONAL_PROGRAMS.split() if not shutil.which(name)}
    return [command for command in commands[::EVERY] if missing.isdisjoint(command.split())]


def test_every_write_is_foreseen(shop, samples):
    assert [command for command in samples["writes"] if not reaches_guarded(command, shop)] == []


def test_no_harmless_command_reaches_a_guarded_path(shop, samples):
    assert [command for command in samples["harmless"] if reaches_guarded(command, shop)] == []


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="the samples use GNU options")
@pytest.mark.parametrize(("name", "writes"), [("writes", True), ("harmless", False)])
def test_samples_do_what_their_file_says(shop, samples, tmp_path, name, writes):
    wrong = [each for each in runnable(samples[name]) if really_changes(each, shop, tmp_path, GUARDED) != writes]
    assert wrong == []
