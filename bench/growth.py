"""Each feature through each interface, at one size and at ten times that. A scenario yields named costs."""

import functools
import random
import string
import sys

from limits import growth
from sandbox import code, edited, files, sandbox

_API = (sys.executable, "-c", "import covenant; exit(covenant.run_covenant_check().exit_code)")
_NO_TODO = {"id": "no-todo", "forbid": "TODO", "enforce": "block"}


def at_two_sizes(size, unit):
    def decorate(scenario):
        def costs(count):
            with sandbox() as box:
                return dict(scenario(box, count))

        @functools.wraps(scenario)
        def rows():
            small, large = costs(size), costs(10 * size)
            return [growth(f"{size:,} {unit}: {name}", small[name], large[name]) for name in small]

        return rows

    return decorate


def with_remote(box):
    box.sh("git init -q --bare .git/remote; git remote add origin .git/remote; git push -q --no-verify origin main")
    box.sh("git tag base")


@at_two_sizes(300, "edited files")
def ordinary_change(box, count):
    originals = files(count)
    box.configure(languages={"python": {"productionGlob": "src/", "testCmd": "true"}})
    box.commit(originals)
    with_remote(box)
    before, after = box.call("make format", lambda: box.write(edited(originals)))
    yield "a whole call", before + after
    yield "end of the turn", box.stop()
    yield "check --worktree", box.pdks("check", "--worktree")
    yield "check --all", box.pdks("check", "--all")
    yield "verify", box.pdks("verify")
    box.stage()
    yield "the API", box.run(*_API)
    yield "check --diff", box.pdks("check", "--diff", stdin=box.sh("git diff --cached").encode())
    yield "git commit", box.run("git", "commit", "-qm", "Format")
    yield "git push", box.run("git", "push", "-q", "origin", "main")
    yield "doctor", box.pdks("doctor")


@at_two_sizes(200, "files with findings")
def refused_change(box, count):
    def faulty(number):
        token = "".join(random.Random(number).choices(string.ascii_letters + string.digits, k=36))
        faults = (
            f"key = 'ghp_{token}'",
            f"@pytest.mark.skip\ndef test_{number}(): f()",
            f"x = {number}  # noqa",
            "# TODO",
        )
        return f"{code(number, 3)}{faults[number % len(faults)]}\n"

    box.configure(disciplines=[_NO_TODO])
    change = {f"tests/d{number // 50}/test_{number}.py": faulty(number) for number in range(count)}
    before, after = box.call("make generate", lambda: box.write(change), expect=2)
    yield "a whole call", before + after
    yield "end of the turn", box.stop(expect=2)
    box.stage()
    yield "check --format sarif", box.pdks("check", "--format", "sarif", expect=2)
    yield "git commit, refused", box.run("git", "commit", "-qm", "Add", expect=1)
    yield "why", box.pdks("why")
    yield "log --open", box.pdks("log", "--open")
    yield "report", box.pdks("report")
    yield "approve", box.pdks("approve", typed="pdks witness")
    yield "git commit, approved", box.run("git", "commit", "-qm", "Add")
    yield "doctor", box.pdks("doctor")


@at_two_sizes(200, "commits")
def history(box, count):
    with_remote(box)
    commits = (
        f"commit refs/heads/main\ncommitter B <b@example.invalid> {2_000_000_000 + number} +0000\ndata 4\nEdit\n"
        f"{'' if number else 'from base'}\nM 644 inline src/m{number % 50}.py\ndata <<E\n{code(number)}E\n"
        for number in range(count)
    )
    box.run("git", "fast-import", "--quiet", stdin="".join(commits).replace("\n\nM", "\nM").encode())
    box.sh("git reset -q --hard")
    yield "a range", box.pdks("check", "--range", "base..HEAD")
    yield "git push", box.run("git", "push", "-q", "origin", "main")
    yield "replay", box.pdks("replay", "-n", str(count))


@at_two_sizes(5000, "functions in a file")
def large_file(box, count):
    text = code(0, count)
    yield (
        "a Write",
        box.hook("PreToolUse", tool_name="Write", tool_input={"file_path": f"{box.root}/a.py", "content": text}),
    )
    yield "a heredoc", box.before(f"cat > a.py <<'E'\n{text}E")
    box.configure(disciplines=[_NO_TODO])
    box.commit({"a.py": text})
    box.stage({"a.py": text.replace("value", "amount")})
    yield "all changed", box.pdks("check")
    box.stage({"a.py": text.replace(":\n", ":  # TODO\n")})
    yield "a finding in each", box.pdks("check", expect=2)
    box.stage({"a.py": text.replace(":\n", ": TODO;").replace("\n", ";")})
    yield "those on one line", box.pdks("check", expect=2)


@at_two_sizes(500, "items in a file")
def dense_file(box, count):
    def repeated(text):
        return "".join(text.replace("@", str(number)) for number in range(count))

    only_code = {"id": "code", "in": "*.js", "forbid": "debugger", "within": "code"}
    tables = {"id": "tables", "in": "a.toml", "schema": {"additionalProperties": {"required": ["b"]}}}
    box.configure(disciplines=[only_code, tables, {"id": "list", "in": "a.json", "schema": {"uniqueItems": True}}])
    box.commit({"a.test.js": repeated("it('adds @', () => { expect(f(@)).toBe(1); });\n")})
    changes = {
        "skipped tests": ({"a.test.js": repeated("it.skip('adds @', () => { expect(f(@)).toBe(1); });\n")}, 2),
        "strings of a minified line": (
            {"a.js": repeated('function f@(a){return g("key @",a,"b","c")}') + "debugger"},
            0,
        ),
        "faulty TOML tables": ({"a.toml": repeated("[k@]\na = 1\n")}, 0),
        "unique JSON objects": ({"a.json": "[" + repeated('{"a": @},\n') + "{}]"}, 0),
    }
    for name, (change, expect) in changes.items():
        box.sh("git reset -q --hard")
        box.stage(change)
        yield name, box.pdks("check", expect=expect)


@at_two_sizes(20, "packages")
def monorepo(box, count):
    partner = {"id": "tested", "in": "*.py", "changesWith": "{dir}/test_{stem}.py"}
    box.configure(disciplines=[partner])
    box.commit({f"p{number}/polydeukes.config.yaml": "protectedPaths: [keys]\n" for number in range(count)})
    with_remote(box)
    box.stage({f"p{number // 20}/m{number}.py": code(number, 2) for number in range(20 * count)})
    yield "check", box.pdks("check")
    box.sh(f"for number in $(seq {count}); do git tag v$number; done")
    yield "git push --tags", box.run("git", "push", "-q", "origin", "--tags")


@at_two_sizes(100, "rules or commands")
def large_policy(box, count):
    def rule(number):
        examples = {"breaks": [{"path": f"s{number}/a", "post": f"w{number}"}]}
        return {"id": f"r{number}", "in": f"s{number}/", "forbid": f"w{number}", "examples": examples}

    box.configure(disciplines=[rule(number) for number in range(count)])
    box.stage({f"s{number}/a.py": code(number) for number in range(count)})
    yield "check, cold", box.pdks("check")
    yield "explain", box.pdks("explain")
    yield "test", box.pdks("test")
    yield "a line of commands", box.before("; ".join(f"cp a b{number}" for number in range(count)))


@at_two_sizes(30_000, "rows")
def long_log(box, count):
    box.stage(files(8, "code"))
    box.pdks("check")
    log = box.root / ".polydeukes/roi.log"
    rows = log.read_text()
    log.write_text(rows * (count // rows.count("\n")))
    yield "log", box.pdks("log", "--rule", "secrets")
    yield "report --html", box.pdks("report", "--html", "report.html")


GROWTH = [ordinary_change, refused_change, history, large_file, dense_file, monorepo, large_policy, long_log]
