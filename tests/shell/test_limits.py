"""No command, however large or broken, may crash or stall the analysis."""

import os
import random

import pytest

from covenant.agent.disk_tree import DiskTree
from covenant.shell import machine, overlay
from covenant.shell.analysis import analyse
from covenant.shell.runs import commands_run, without_heredoc_data

ROUNDS = int(os.environ.get("PDKS_FUZZ_ROUNDS", "600"))
FRAGMENTS = [
    *"\"'`\\$(){}[]<>|&;#*?!~=-/.,: \n\0%",
    "$(",
    "${",
    "<<",
    "((",
    "))",
    "--",
    "''",
    "$X",
    "\udc80",
    "²",
    "-1",
]


def mutated(generator, commands):
    words = generator.choice(commands).split(" ")
    for _ in range(generator.randint(1, 3)):
        index = generator.randrange(len(words))
        word, cut = words[index], generator.randint(0, len(words[index]))
        words[index] = generator.choice(
            [
                "",
                word[:cut],
                generator.choice(FRAGMENTS),
                word[:cut] + generator.choice(FRAGMENTS) + word[cut:],
                generator.choice(generator.choice(commands).split(" ")) + " " + word,
            ]
        )
    return " ".join(words)


def test_mutated_commands_are_analysed(shop, samples):
    generator, commands = random.Random(1), samples["writes"] + samples["harmless"]
    for command in (mutated(generator, commands) for _ in range(ROUNDS)):
        effects = analyse(command, str(shop), DiskTree(), {})
        assert all(write.path.startswith("/") and write.real.startswith("/") for write in effects.writes), command
        assert all(commands_run(command)), command
        assert len(without_heredoc_data(command)) <= len(command), command


EXPLOSIVE = {
    "braces": "echo " + "{a,b}" * 40,
    "sequence": "touch scratch/{1..999999999}",
    "recursion": "f() { f; f; }; f",
    "eval": "x='eval $x; eval $x'; eval $x",
    "loops": "for a in {1..900}; do for b in {1..900}; do echo $a; done; done",
    "endless": "i=0; while :; do i=$((i+1)); done",
    "doubling": "a=xx; " + "a=$a$a; " * 60,
    "copies": "echo a > f; " + "cat f f > g; cat g g > f; " * 40,
    "branches": "".join(f"make && v{n}=1; make && cd d{n}; " for n in range(60)) + "cd $ROOT",
    "pattern": "ls " + "*a" * 200 + "b",
    "regex": "rm $(echo " + "a" * 200 + " | grep -E '(a+)+b')",
    "links": "ln -s a b; ln -s b a; touch a/x",
    "heredoc": "cat > x <<END\n" + "some text on a line\n" * 100_000 + "END",
    "python": "python3 -c 'def f(a):\n f(a+a); f(a); f(a); f(a); f(a)\nf(\"a\")'",
}


def removes_vault(command, shop):
    effects = analyse(command, str(shop), DiskTree(), {"ROOT": str(shop)})
    return f"{shop}/vault" in [write.path for write in effects.writes if write.recursive]


@pytest.mark.parametrize("name", EXPLOSIVE)
def test_explosive_commands_end_and_hide_nothing(shop, name):
    assert removes_vault(f"{EXPLOSIVE[name]}\nrm -r $ROOT/vault", shop)


@pytest.mark.parametrize(
    "shape",
    [
        "{ COSTLY; rm -r vault; }",
        "COSTLY && rm -r vault",
        "bash -c 'COSTLY; rm -r vault'",
        "if make; then COSTLY; sudo rm -r vault; fi",
        "f() { COSTLY; rm -r vault; }; f",
        "trap 'rm -r vault' EXIT; COSTLY",
    ],
)
def test_a_spent_budget_hides_no_later_write_at_any_depth(shop, shape, monkeypatch):
    monkeypatch.setattr(machine, "_STEPS", 500)
    assert removes_vault(shape.replace("COSTLY", EXPLOSIVE["loops"]), shop)


def test_recursive_python_is_cut_short_and_the_code_after_it_is_followed(shop, monkeypatch):
    monkeypatch.setattr(overlay, "_LOOKS", 10_000)
    code = "def f(a):\n f(a+a); f(a); f(a); f(a); f(a)\nf('a')\nimport shutil\nshutil.rmtree('vault')"
    assert removes_vault(f"python3 - <<END\n{code}\nEND", shop)
