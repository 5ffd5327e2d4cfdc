"""Work that has been slow, each with the limit that it must keep. A workload yields its rows."""

import functools
import random
import string
from typing import NamedTuple

from sandbox import best, code, edited, encoded_picture, files, sandbox

_GROWTH = 12  # At ten times the size.
_LINE = 20_000_000
_RECURSIVE = """python3 - <<'EOF'
def walk(depth):
    if depth == 0:
        return 1
    left = walk(depth - 1)
    right = walk(depth - 1)
    return left + right + walk(depth - 2)

print(walk(40))
EOF"""
_COPY_INTO_GIT = "git -c core.bigFileThreshold=1 add -A; git write-tree"
_WAIVERS = {
    "path": lambda number: {"in": f"src/d{number // 50}/m{number}.py"},
    "glob": lambda number: {"in": f"**/m{number}.p[yx]" if number % 2 else f"src/*/m{number}.*"},
    "match": lambda number: {"in": "*.py", "match": rf"\bticket[- ]{number}\b"},
    "short match": lambda number: {"in": "src/", "match": rf"(ticket|issue).{number}\)"},
}


class Row(NamedTuple):
    work: str
    figure: str
    must_be: str
    is_met: bool


def growth(work, small, large):
    times = large.seconds / small.seconds
    is_met = max(times, large.megabytes / small.megabytes) <= _GROWTH
    return Row(work, f"{small}; then {large}: {times:.1f} x", f"at most {_GROWTH} x", is_met)


def within(work, cost, factor, baseline, name):
    times = cost.seconds / baseline.seconds
    return Row(work, f"{cost}: {times:.1f} x {baseline.seconds:.2f} s", f"within {factor} x {name}", times <= factor)


def under(work, cost, seconds):
    return Row(work, str(cost), f"under {seconds} s", cost.seconds < seconds)


def waivers():
    def measure(count, waiver):
        with sandbox() as box:
            box.configure(
                disciplines=[{"id": "no-todo", "forbid": "TODO", "in": "*.py", "enforce": "block"}],
                waivers=[{"rule": "no-todo", "reason": "Known."} | waiver(number) for number in range(count)],
            )
            box.stage({f"src/d{number // 50}/m{number}.py": f"# TODO(ticket {number})\n" for number in range(count)})
            return best(lambda: box.pdks("check"), 2)

    for name, waiver in _WAIVERS.items():
        yield growth(f"300 and 3,000 waivers by {name}", measure(300, waiver), measure(3000, waiver))


def created_files():
    for shapes in (["code"], ["tests"], ["text", "binary"]):
        with sandbox() as box:
            _, after = box.call("make generate", lambda: box.write(files(10_000, *shapes)))  # noqa: B023
            stop = box.stop()
            box.sh("git add -A")
            staged = box.pdks("check")
        for moment, cost in (("after the call", after), ("end of the turn", stop)):
            row = within(f"10,000 new files ({', '.join(shapes)}), {moment}", cost, 2, staged, "staged, and 100 MB")
            yield row._replace(is_met=row.is_met and cost.megabytes <= 100)


def dirty_work_tree():
    """Starting Python costs the same in any project, so what counts is the time above that in an empty one."""

    def whole_call(box):
        before, after = box.call("make build", lambda: box.write({"out.txt": str(random.random())}))
        return before + after

    def rows(work, box):
        status = "git status --porcelain -uall"
        first = whole_call(box)  # It copies the uncommitted files, once in a turn.
        box.sh("cp .git/index .git/trial")
        add = box.run("env", "GIT_INDEX_FILE=.git/trial", "sh", "-c", _COPY_INTO_GIT)
        costs = [(whole_call(box), whole_call(empty), box.run("sh", "-c", f"{status}; {status}")) for _ in range(5)]
        dirty, clean, git = map(min, zip(*costs, strict=True))
        extra = dirty._replace(seconds=dirty.seconds - clean.seconds)
        yield within(f"What {work} add to a call", extra, 1.5, git, "two git status")
        extra = first._replace(seconds=first.seconds - clean.seconds)
        yield within(f"What {work} add to a turn's first call", extra, 1.5, git + add, "those, add and write-tree")

    with sandbox() as empty, sandbox() as box:
        box.write(files(20_000, "code", "binary"))
        yield from rows("20,000 untracked files", box)
        box.stop()
        box.sh("git clean -fdq")
        originals = files(5000, "code", "tests")
        box.commit(originals)
        box.write(edited(originals))
        yield from rows("5,000 edited files", box)


def mass_move():
    with sandbox() as box:
        box.commit(files(5000, "code") | {f"flat/{number}.py": code(number, 2) for number in range(5000)})
        (box.root / "lib").mkdir()
        for command in ("git mv src lib", "git mv flat/*.py lib/"):
            yield under(f"Before `{command}`, 5,000 files", best(lambda: box.before(command)), 0.58)  # noqa: B023


def hundred_thousand_files():
    with sandbox() as box:
        box.sh("echo '*.o' >> .gitignore")
        box.commit({f"build/d{number}/main.c": "int main;\n" for number in range(1000)})
        box.write({f"build/d{number % 1000}/{number}.o": "" for number in range(100_000)})
        for command in ("git clean -fdX build", "find . -name '*.o' -delete"):
            yield under(f"Before `{command}`, 100,000 files", best(lambda: box.before(command), 2), 2)  # noqa: B023
        yield under("`doctor`, 100,000 ignored files", box.pdks("doctor"), 5)
        box.sh("sed -i.o '$d' .gitignore")
        box.commit()
        yield under("`doctor`, 100,000 tracked files", box.pdks("doctor"), 5)
        command = "find . -name '*.o' -delete"
        yield under(f"Before `{command}`, all tracked", best(lambda: box.before(command), 2), 2)


def huge_lines():
    def measure(content, expect=0):
        box.stage({"bundle.js": content})
        return box.pdks("check", expect=expect)

    token = "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36)).encode()
    half = b"var a=1,b=[2,3];" * (_LINE // 32)  # The plainer it is, the less a clean one costs.
    with sandbox() as box:
        box.pdks("check")  # The policy is compiled once.
        clean = measure(half * 2)
        for prefix in (b"ghp", b"npm"):  # Only the second needs the library.
            cost = measure(b'%b"%b_%b";%b' % (half, prefix, token, half), 2)
            yield within(f"A 20 MB bundle with one {prefix.decode()} key", cost, 2, clean, "the clean file")
        yield within("A 20 MB line of base64", measure(encoded_picture(_LINE)), 2, clean, "the clean file")


def runaway_pattern():
    with sandbox() as box:
        box.configure(disciplines=[{"id": "no-strings", "forbid": r'"(?:[^"\\]|\\.)*"', "in": "*.js"}])
        box.stage({"bundle.js": b'x = "%b"' % (b"some text " * (_LINE // 10))})
        cost = box.pdks("check", expect=2)
    is_met = cost.megabytes < 1024 and "no-strings" in cost.output
    yield Row("A pattern for quoted strings on a 20 MB line", str(cost), "under 1 GB, and the rule named", is_met)


def recursive_heredoc():
    with sandbox() as box:
        plain, recursive = (best(lambda: box.before(each), 5) for each in ("python3 -c 'open(x, y)'", _RECURSIVE))  # noqa: B023
    extra = recursive._replace(seconds=max(recursive.seconds - plain.seconds, 0))
    yield under("What a recursive Python heredoc adds to a call", extra, 0.1)


def long_turn():
    """Each call changes one line of a large file, and one small file in a large folder."""

    def state():
        return sum(path.stat().st_size for path in (box.root / ".git/pdks").rglob("*") if path.is_file()) / 1e6

    def edit(number):
        lines[number] = b"changed\n"
        box.write({f"flat/{number}.py": code(number, 3), "data.txt": b"".join(lines)})

    lines = [b"%d\n" % random.Random(number).getrandbits(200) for number in range(10_000)]
    with sandbox() as box:
        box.commit({f"flat/{number}.py": code(number, 2) for number in range(10_000)} | {"data.txt": b"".join(lines)})
        sizes = []
        for number in range(60):
            box.call("make build", functools.partial(edit, number))
            sizes.append(state())
    grown = 1000 * (max(sizes[-10:]) - max(sizes[:10])) / (len(sizes) - 10)
    figure = f"{max(sizes):.1f} MB at most, {grown:.0f} kB a call"
    yield Row("State of a turn of 60 calls, each with 1 MB to copy", figure, "under 50 kB a call", grown < 50)


LIMITS = [
    waivers,
    created_files,
    dirty_work_tree,
    mass_move,
    hundred_thousand_files,
    huge_lines,
    runaway_pattern,
    recursive_heredoc,
    long_turn,
]
