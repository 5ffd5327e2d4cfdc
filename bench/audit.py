"""Time `pdks replay` beside `git log -p`, and measure `pdks report` on a million rows. Exits 1 on a missed target."""

import json
import random
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from harness import ENV, PDKS, Command, peak_megabytes, race, sh, show, stdlib_repository, twenty_rules

from covenant.git.project import decisions_path
from covenant.report import logfile, stored

COMMITS, ROWS = 1000, 1_000_000
REPLAY_TARGET, REPORT_TARGET_MB = 3, 200
BREAKING_EVERY = 50


def edit(lines, donor, chance):
    """Replace a few lines with a few from another file."""
    at, start = chance.randrange(len(lines)), chance.randrange(len(donor))
    lines[at : at + chance.randint(0, 8)] = donor[start : start + chance.randint(1, 20)]


def add_history(root, sources):
    """Each commit edits one to five files in one to three places. Every fiftieth breaks a rule."""
    chance, stream = random.Random(1), []
    texts = {path: path.read_bytes().splitlines(keepends=True) for path in sources if path.stat().st_size > 2000}
    paths = [path for path in texts if "test" not in path.relative_to(root).parts]
    for number in range(COMMITS):
        stream.append(b"commit refs/heads/main\ncommitter Bench <bench@example.invalid> %d +0000\n" % (2e9 + number))
        stream.append(b"data 4\nedit\n" + (b"" if number else b"from refs/heads/main^0\n"))
        for index, path in enumerate(chance.sample(paths, chance.randint(1, 5))):
            for _ in range(chance.randint(1, 3)):
                edit(texts[path], texts[chance.choice(paths)], chance)
            if not index and not number % BREAKING_EVERY:
                texts[path].insert(0, b"# DO NOT COMMIT %d\n" % number)
            data = b"".join(texts[path])
            stream.append(b"M 100644 inline %s\ndata %d\n%s\n" % (bytes(path.relative_to(root)), len(data), data))
    subprocess.run(["git", "fast-import", "--quiet"], input=b"".join(stream), cwd=root, env=ENV, check=True)
    sh("git reset -q --hard; git repack -adfq", root)


def time_replay(root):
    answer = json.loads(sh(f"pdks replay -n {COMMITS} --format json", root))
    commands = {
        "git log -p": Command(["git", "log", "-p", f"-{COMMITS}"], cwd=root),
        "pdks replay": Command([PDKS, "replay", "-n", str(COMMITS)], cwd=root),
    }
    medians = race(commands, rounds=7)
    show(f"{answer['commits']:,} commits under 20 rules, {answer['blocked']} of them blocked", medians, "git log -p")
    return medians["pdks replay"] / medians["git log -p"]


def add_records(root, sources):
    """Runs of 20 rules on one file over 90 days, through the rotating writer. Half of the runs have new advice."""
    chance, log, start = random.Random(2), str(root / ".polydeukes/roi.log"), datetime(2026, 1, 1)
    labels, runs = [rule["id"] for rule in twenty_rules()], ROWS // 20
    context = {"version": stored.RECORD_VERSION, "surface": "claude-code before", "exit_code": 0, "root": str(root)}
    context["base"] = sh("git rev-parse HEAD", root).strip()
    Path(log).parent.mkdir(exist_ok=True)
    for run in range(runs):
        time = f"{(start + timedelta(days=90 * run / runs)).isoformat(timespec='milliseconds')}Z"
        path, broken = str(chance.choice(sources).relative_to(root)), chance.choice(labels) if run % 2 else None
        rows = (f"{time}\t{'advised' if label == broken else 'passed'}\t{label}\t{path}\n" for label in labels)
        logfile.append(log, "".join(rows))
        if broken:
            text = f"value = compute({run})  # HACK!"
            finding = {"rule": broken, "code": "rule-broken", "event": "advised", "path": path, "subject": path}
            finding |= {"line": 1, "text": text, "key": "HACK!", "mark": f"{run:012x}", "message": f"adds: {text}"}
            decision = context | {"time": time, "shown": {broken: 180}, "total": 1, "findings": [finding]}
            logfile.append(decisions_path(log), json.dumps(decision) + "\n")


def measure_report(root):
    total = json.loads(sh("pdks report --format json", root))["total"]
    code, seconds, megabytes = peak_megabytes([PDKS, "report", "--html", "report.html"], root)
    print(f"\n{total['rows']:,} rows, with {total['advice_followed_up']:,} findings to follow up")
    print(f"  {'pdks report --html':34}{1000 * seconds:9.1f} ms {megabytes:7.0f} MB")
    return sys.exit(f"pdks report exited {code}") if code else megabytes


def main():
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        sources = stdlib_repository(root, {"disciplines": twenty_rules()})
        add_history(root, sources)
        ratio = time_replay(root)
        add_records(root, sources)
        megabytes = measure_report(root)
    print(f"\nTargets: replay within {REPLAY_TARGET} x git log -p, and report under {REPORT_TARGET_MB} MB.")
    return int(ratio > REPLAY_TARGET or megabytes >= REPORT_TARGET_MB)


if __name__ == "__main__":
    sys.exit(main())
