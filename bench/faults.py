"""Faults that take too long for the tests: `python bench/faults.py [crowd|resident|kills|full|limits]`.

Exits 1 on any miss.
"""

import contextlib
import itertools
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import _pdks_launcher
import psutil
from harness import ENV, PDKS, WITH_RESIDENT, peak_megabytes, sh, start_resident, write_config

import covenant

POLICY = {"protectedPaths": ["vault"], "disciplines": [{"id": "tbd", "enforce": "block", "forbid": "TBD"}]}
HOOK, CHECK = [PDKS, "hook", "claude-code"], [PDKS, "covenant", "check"]


def adopt(root):
    root.mkdir(exist_ok=True)
    write_config(root, POLICY)
    sh("git init -q; git add -A; git commit -qm base", root)
    return root


def call(root, number):
    """A payload, the exit code that it must get, and the row that it must leave."""
    name = f"f{number}"
    tool, tool_input, code, row = [
        ("Write", {"file_path": f"{root}/{name}", "content": "fine"}, 0, ("passed", "tbd", name)),
        ("Write", {"file_path": f"{root}/{name}", "content": "TBD"}, 2, ("blocked", "tbd", name)),
        ("Bash", {"command": f"echo fine > {name}"}, 0, ("passed", "tbd", name)),
        ("Bash", {"command": f"rm -r vault/{name}"}, 2, ("blocked", "shell-mod", "vault")),
    ][number % 4]
    payload = {"session_id": "s", "cwd": str(root), "tool_name": tool, "tool_input": tool_input, "tool_use_id": name}
    return json.dumps({"hook_event_name": "PreToolUse", **payload}).encode(), code, row


def is_right(root, number):
    payload, code, _ = call(root, number)
    return subprocess.run(HOOK, input=payload, cwd=root, env=ENV, capture_output=True).returncode == code


def crowd(folder):
    root = adopt(folder)
    with ThreadPoolExecutor(32) as pool:
        right = sum(pool.map(lambda number: is_right(root, number), range(1000)))
    rows = Counter(tuple(line.split("\t")[1:4]) for line in (root / ".polydeukes/roi.log").read_text().splitlines())
    expected = Counter(call(root, number)[2] for number in range(1000))
    wrong = (rows - expected).total() + (expected - rows).total()
    return f"32 at once: {right} of 1,000 verdicts right, {wrong} rows lost, torn or extra", right == 1000 and not wrong


def resident(folder):
    """Calls run in a copy of the package, so that it can be changed."""
    root, copy, chance = adopt(folder / "repo"), folder / "copy", random.Random(1)
    package = Path(covenant.__file__).parent
    for name in ["covenant"] if (package / "_data").is_dir() else ["covenant", "adapters", "hooks", "schema"]:
        shutil.copytree(package.parent / name, copy / name)
    shutil.copy(_pdks_launcher.__file__, copy)
    (copy / "pdks").write_text(f"#!{sys.executable}\nfrom _pdks_launcher import launch\nlaunch()\n")
    (copy / "pdks").chmod(0o755)
    env = ENV | WITH_RESIDENT | {"PATH": f"{copy}{os.pathsep}{ENV['PATH']}", "HOME": str(folder)}
    sh("pdks init claude-code; git add -A; git commit -qm wire", root, **env)

    def ask(number):
        delegator = ["sh", ".claude/hooks/covenant-pretooluse"]
        return subprocess.run(delegator, input=call(root, number)[0], cwd=root, env=env, capture_output=True)

    answers = []
    with ThreadPoolExecutor(32) as pool:
        for fault in chance.sample(["kill", "kill all", "stop", "stop all", "upgrade"] * 2, 10):
            start_resident(root, env)
            batch = pool.map(ask, range(len(answers), len(answers) + 100))
            answers += itertools.islice(batch, chance.randrange(1, 40))
            inflict(fault, root, copy, chance)
            answers += batch
    rows = [tuple(line.split("\t")[1:4]) for line in (root / ".polydeukes/roi.log").read_text().splitlines()]
    # A call whose worker is lost halfway is refused as interrupted, and has one row: its own, or that of the refusal.
    lost = [number for number, answer in enumerate(answers) if b"[interrupted]" in answer.stderr]
    expected = [2 if number in lost else call(root, number)[1] for number in range(1000)]
    wrong = sum(answer.returncode != code for answer, code in zip(answers, expected, strict=True))
    missing = Counter(call(root, number)[2] for number in range(1000) if number not in lost) - Counter(rows)
    return (
        f"resident, 32 at once, 10 faults: {wrong} wrong verdicts, {len(lost)} refused as interrupted, "
        f"{len(rows):,} rows for 1,000 calls",
        not wrong and not missing and len(rows) == 1000,
    )


def inflict(fault, root, copy, chance):
    """A fault for "all" includes the workers that are in the middle of a call."""
    family = [each for each in psutil.process_iter(["cmdline"]) if str(root) in (each.info["cmdline"] or [])[-2:-1]]
    family = [each for each in family if "covenant.cli.resident" in each.info["cmdline"]]
    victims = family if fault.endswith("all") else sorted(family, key=psutil.Process.create_time)[:1]

    def send(number):
        for victim in victims:
            with contextlib.suppress(psutil.NoSuchProcess):
                victim.send_signal(number)

    if fault == "upgrade":
        with (copy / "covenant/core/version.py").open("a") as version:
            version.write(f'__version__ = "9.{chance.randrange(1000)}"\n')
    elif fault.startswith("kill"):
        send(signal.SIGKILL)
    else:
        send(signal.SIGSTOP)
        time.sleep(chance.uniform(0, 4))
        send(signal.SIGCONT)


def killed(argv, root, within, chance, stdin=b""):
    """Start a command and kill all its processes at a random moment. Returns its exit code."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(argv, cwd=root, env=ENV, start_new_session=True, **pipes) as process:
        process.stdin.write(stdin)
        process.stdin.close()
        time.sleep(chance.uniform(0, within))
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    return process.returncode


def duration(argv, root, stdin=b""):
    start = time.perf_counter()
    subprocess.run(argv, input=stdin, cwd=root, env=ENV, capture_output=True)
    return time.perf_counter() - start


def contents(root):
    paths = (path for path in root.rglob("*") if path.is_file() and "pdks" not in path.parts[len(root.parts) + 1 : -1])
    return {path.relative_to(root): path.read_bytes() for path in paths if path.suffix != ".tmp"}


def kills(folder):
    chance, root, wrong = random.Random(1), adopt(folder / "hook"), 0
    cold, warm = (duration(HOOK, root, call(root, 2)[0]) for _ in range(2))
    for number in range(300):
        if number % 3 == 0:
            shutil.rmtree(root / ".git/pdks")
        payload, code, _ = call(root, number)
        wrong += killed(HOOK, root, warm if number % 3 else cold, chance, payload) not in (code, -signal.SIGKILL)
        wrong += not is_right(root, number + chance.randrange(4))
    start = adopt(folder / "start")
    (folder / "org.yaml").write_text(json.dumps({"protectedPaths": [f"shared/{n}" for n in range(500)]}))
    write_config(start, {"extends": ["../org.yaml"]})
    sh("pdks sync; mkdir .claude; echo '{\"model\": \"m\"}' > .claude/settings.json; echo '#' >> ../org.yaml", start)
    partial = sum(
        interrupted(start, [PDKS, *words.split()], chance) for words in ("sync", "init git", "init claude-code")
    )
    return (
        f"kills: {wrong} wrong of 600 hook calls, {partial} bad files in 120 runs of init and sync",
        not wrong + partial,
    )


def interrupted(start, argv, chance):
    """Each file must be as before or as after, and a second run must finish the job."""
    copy, before, bad = start.with_name("copy"), contents(start), 0
    for attempt in range(41):
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(start, copy)
        if attempt == 0:
            seconds, after = duration(argv, copy), contents(copy)
            continue
        killed(argv, copy, seconds, chance)
        bad += sum(data not in (before.get(name), after.get(name)) for name, data in contents(copy).items())
        duration(argv, copy)
        bad += contents(copy) != after
    return bad


def full(folder):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", folder], capture_output=True).returncode:
        return "full and read-only disk: not run, since it needs the right to mount a tmpfs", True
    try:
        root, right = adopt(folder / "repo"), 0
        for script in ("cat /dev/zero > ../filler || true", f"rm ../filler; mount -o remount,ro {folder}"):
            sh(script, root)
            right += sum(is_right(root, number) for number in range(8))
    finally:
        subprocess.run(["umount", folder], check=True)
    return f"full and read-only disk: {right} of 16 verdicts right", right == 16


def limits(folder):
    root, over = adopt(folder), b"a" * ((64 << 20) + 1)
    (root / "dump").write_bytes(over)
    sh("git add dump", root)
    bash = {"hook_event_name": "PreToolUse", "tool_name": "Bash"}
    cases = {
        "text above 64 MiB": (CHECK, b"", None),
        "the same in the work tree": ([*CHECK, "--worktree"], b"", None),
        "payload above 64 MiB": (HOOK, b'{"a":"' + over + b'"}', None),
        "payload nested past 200": (HOOK, b"[" * 10**7, None),
        "command nested past 200": (HOOK, json.dumps(bash | {"tool_input": {"command": "$(" * 10**5}}).encode(), None),
        "diff above 64 MiB": ([*CHECK, "--diff"], over, None),
        "config above 1 MiB": (CHECK, b"", "#" * (60 << 20)),
        "config nested past 64": (CHECK, b"", "[" * 10**6),
        "config of aliases": (CHECK, b"", "a: &0 x\n" + "".join(f"k{n}: &{n + 1} [*{n},*{n}]\n" for n in range(60))),
    }
    lines, held = [], True
    for name, (argv, stdin, config) in cases.items():
        if config:
            (root / "polydeukes.config.yaml").write_text(config)
        code, seconds, megabytes = peak_megabytes(argv, root, stdin)
        lines.append(f"{name:28} exit {code} {seconds:5.2f} s {megabytes:4.0f} MB")
        held = held and code == 2 and seconds < 2 and megabytes < 500
    return "\n".join(lines), held


if __name__ == "__main__":
    faults, missed = {"crowd": crowd, "resident": resident, "kills": kills, "full": full, "limits": limits}, False
    for name in sys.argv[1:] or faults:
        with tempfile.TemporaryDirectory() as scratch:
            text, held = faults[name](Path(scratch).resolve())
        print(text + ("" if held else "  <- MISSED"), flush=True)
        missed = missed or not held
    sys.exit(missed)
