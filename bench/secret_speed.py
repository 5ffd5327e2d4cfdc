"""The `secrets` pack beside the scanners that are on PATH: `python bench/secret_speed.py`."""

import random
import resource
import shutil
import sysconfig
import tempfile
from pathlib import Path

from harness import PDKS, WITH_RESIDENT, Command, race, sh, show, start_resident, write_config

# No scanner may try a key online, look for an update, or fail on what it finds.
KINGFISHER = "kingfisher scan . --no-validate --no-update-check --quiet"
PEERS = {
    "gitleaks": ("gitleaks git --staged", "gitleaks git --log-opts=base..HEAD"),
    "kingfisher": (f"{KINGFISHER} --staged", f"{KINGFISHER} --since-commit base --branch HEAD"),
}
LIBRARY = Path(sysconfig.get_path("stdlib"))
SOURCES = [path for path in sorted(LIBRARY.rglob("*.py")) if not {"site-packages", "test"} & set(path.parts)]


def new_project(folder, name):
    root = Path(folder, name)
    root.mkdir()
    write_config(root, {"use": ["secrets"]})
    sh(
        "git init -q -b main; echo .polydeukes >> .git/info/exclude; git add -A; git commit -qm base; git tag base",
        root,
    )
    return root


def some_lines(source):
    return b"".join(source.read_bytes().splitlines(keepends=True)[-30:])


class ProcessorTime(Command):
    def seconds(self):
        start = resource.getrusage(resource.RUSAGE_CHILDREN)
        super().seconds()
        end = resource.getrusage(resource.RUSAGE_CHILDREN)
        return end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime


def beside_peers(title, root, options, column):
    lines = {name: f"{each[column]} || true" for name, each in PEERS.items() if shutil.which(name)}
    lines["pdks"] = f"{PDKS} check {options}"
    for clock, kind in (("waiting", Command), ("processor time", ProcessorTime)):
        commands = {name: kind(["sh", "-c", line], cwd=root) for name, line in lines.items()}
        if kind is Command:  # The resident is no child, so its processor time would not be counted.
            start_resident(root)
            commands["pdks, resident"] = Command(["sh", "-c", lines["pdks"]], cwd=root, env=WITH_RESIDENT)
        medians = race(commands, rounds=7)
        fastest_peer = min(medians.keys() & PEERS.keys(), key=medians.get, default="pdks")
        show(f"{title}: {clock}", medians, fastest_peer)
    sh("pdks resident stop", root)


def staged_files(folder):
    root = new_project(folder, "staged")
    for number in range(1000):
        (root / f"{number}.py").write_bytes(b"# %d\n%b" % (number, SOURCES[number % len(SOURCES)].read_bytes()))
    sh("git add -A", root)
    megabytes = sum(path.stat().st_size for path in root.glob("*.py")) / 1e6
    beside_peers(f"1,000 new files, {megabytes:.0f} MB", root, "", 0)

    sh("git commit -qm files", root)
    for number, path in enumerate(sorted(root.glob("*.py"))):
        path.write_bytes(path.read_bytes() + some_lines(SOURCES[number % len(SOURCES) - 1]))
    sh("git add -A", root)
    beside_peers("1,000 staged files, each with 30 new lines", root, "", 0)


def commit_range(folder):
    """Each commit brings 30 new lines to each of three files."""
    root, chance = new_project(folder, "range"), random.Random(1)
    files = [Path(shutil.copy(source, root / f"{number}.py")) for number, source in enumerate(SOURCES[:200])]
    sh("git add -A; git commit -qm files; git tag -f base", root)
    for number in range(200):
        for path in chance.sample(files, 3):
            lines = path.read_bytes().splitlines(keepends=True)
            place = chance.randint(0, len(lines))
            lines[place:place] = [some_lines(chance.choice(SOURCES))]
            path.write_bytes(b"".join(lines))
        sh(f"git commit -qam 'Change {number}' --allow-empty", root)
    sh("git gc -q", root)
    beside_peers("A range of 200 commits", root, "--range base..HEAD", 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for workload in (staged_files, commit_range):
            workload(scratch)
