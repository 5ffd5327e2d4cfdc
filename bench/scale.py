"""Time and memory at one size and at ten times that: `python bench/scale.py [NAME...]`. Time may grow 12 times."""

import json
import sys
import tempfile
from pathlib import Path

from harness import PDKS, peak_megabytes, sh, twenty_rules, write_config

CHECK, HOOK = [PDKS, "covenant", "check"], [PDKS, "hook", "claude-code"]
POLICY = {
    "protectedPaths": ["vault", "*.pem"],
    "use": ["secrets", "honest-tests", "honest-checks", "git-safety", "conflict-markers"],
    "languages": {"py": {"productionGlob": "*", "testCmd": "true"}},
    "disciplines": [*twenty_rules(), {"id": "no-literal", "in": "*.py", "forbid": r"\d{9}|\s$"}],
}


def source(lines, salt=""):
    return "".join(f"value_{number} = compute({number}, 'some text'){salt}\n" for number in range(lines))


def staged(root, before, after):
    for files, script in ((before, "git add -A; git commit -qm before"), (after, "git add -A")):
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        sh(script, root)


def many_files(root, size, argv=CHECK):
    names = [f"d{number // 100}/f{number}.py" for number in range(2000 * size)]
    staged(
        root, {name: f"# {name}\n{source(40)}" for name in names}, {name: f"# {name}\n{source(41)}" for name in names}
    )
    return argv, b""


def huge_file(root, size):
    staged(root, {"a.py": source(100_000 * size)}, {"a.py": source(100_000 * size, "  # all changed")})
    return CHECK, b""


def long_line(root, size):
    staged(root, {"a.py": "x = 1;" * 10**5 * size}, {"a.py": "x = 1; console.log(x);" * 20_000 * size})
    return CHECK, b""


def many_findings(root, size):
    staged(root, {"a.py": ""}, {"a.py": source(10_000 * size, "; console.log(1)")})
    return CHECK, b""


def piped_diff(root, size):
    many_files(root, size)
    return [*CHECK, "--diff"], sh("git diff --cached", root).encode()


def wired_doctor(root, size):
    many_files(root, size)
    sh("git commit -qm after; pdks init git; pdks init claude-code", root)
    return [PDKS, "doctor"], b""


def cold_config(root, size):
    write_config(root, {"disciplines": [{"id": f"r{n}", "in": f"s{n}/", "forbid": f"w{n}"} for n in range(200 * size)]})
    return ["sh", "-c", f"rm -rf .git/pdks; exec {PDKS} explain"], b""


def deep_history(root, size):
    commits = "".join(
        f"commit refs/heads/main\ncommitter B <b@example.invalid> {number} +0000\ndata 0\n"
        f"M 644 inline f{number % 50}.py\ndata <<E\nx = {number}\n{source(20)}E\n"
        for number in range(1000 * size)
    )
    (root / "../commits").write_text(commits)
    sh("git fast-import --quiet < ../commits", root)
    return [PDKS, "replay", "-n", str(1000 * size)], b""


def tool_call(root, tool, **tool_input):
    staged(root, {"a": ""}, {})
    return HOOK, json.dumps({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": tool_input}).encode()


API = [sys.executable, "-c", "import covenant; exit(covenant.run_covenant_check().exit_code)"]
WORKLOADS = {
    "2,000 files": many_files,
    "2,000 files, work tree": lambda root, size: many_files(root, size, [*CHECK, "--worktree"]),
    "2,000 files, Python API": lambda root, size: many_files(root, size, API),
    "2,000 files, verify": lambda root, size: many_files(root, size, [PDKS, "verify"]),
    "2,000 files, doctor": wired_doctor,
    "2,000 files, diff": piped_diff,
    "5 MB file, all changed": huge_file,
    "one line, 20,000 findings": long_line,
    "10,000 findings": many_findings,
    "200 rules, cold": cold_config,
    "1,000 commits, replay": deep_history,
    "Write of 2 MB": lambda root, size: tool_call(
        root, "Write", file_path=f"{root}/a.py", content=source(50_000 * size)
    ),
    "heredoc of 400 kB": lambda root, size: tool_call(root, "Bash", command=f"cat >a.py <<E\n{source(10_000 * size)}E"),
    "200 commands": lambda root, size: tool_call(
        root, "Bash", command="; ".join(f"cp a b{n}" for n in range(200 * size))
    ),
}


def measure(workload, size):
    with tempfile.TemporaryDirectory() as scratch:
        (root := Path(scratch).resolve() / "repo").mkdir()
        write_config(root, POLICY)
        sh("git init -q -b main", root)
        argv, stdin = workload(root, size)
        return min((peak_megabytes(argv, root, stdin) for _ in range(3)), key=lambda result: result[1])


if __name__ == "__main__":
    print(f"{'':28}{'this size':>24}{'ten times':>24}  growth")
    for name, workload in WORKLOADS.items():
        if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
            small, large = measure(workload, 1), measure(workload, 10)
            cells = "".join(f"  exit {code} {seconds:6.2f} s {size:3.0f} MB" for code, seconds, size in (small, large))
            print(f"{name:28}{cells}  {large[1] / small[1]:5.1f} x", flush=True)
