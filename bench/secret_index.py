"""Writes covenant/secrets/index.json, which tells the screen where each of Kingfisher's patterns is worth trying.

Run it after changing the library's version in pyproject.toml. A test fails while the two disagree.
"""

import functools
import itertools
import json
import math
import runpy
from pathlib import Path
from re import _compiler, _parser
from re import _constants as op
from typing import NamedTuple

import kingfisher_sdk

from covenant.secrets.runs import LONG_RUN, REACH, TOKEN_CHARACTERS
from covenant.secrets.selection import LEFT_OUT, short_id

INDEX = Path(__file__).parents[1] / "covenant/secrets/index.json"
CREDIT = "Derived by bench/secret_index.py from Kingfisher (Apache-2.0), whose rules come from Betterleaks and Veles."
MAX_CLUES, CLUE_LENGTH, TEXT_LENGTH, MAX_LEAD, MAX_WIDTH = 16, 7, 12, 200, 4096
# A short clue is looked for with the run that follows it. Few lengths keep the automaton for all clues small.
SHORT_CLUE, RUNS_AFTER_CLUES = 4, (0, 8, 16)
# How often a character occurs in source code, roughly, and more so beside others that spell a word.
FREQUENCY = dict.fromkeys("etasrnio ", 0.15) | dict.fromkeys("lcdpmuf_.=", 0.07) | dict.fromkeys("hgbyvxk-01:", 0.03)

for_the_screen = runpy.run_path(str(Path(__file__).parents[1] / "hatch_build.py"))["for_the_screen"]


def flattened(nodes):
    flat = []
    for kind, value in nodes:
        if kind is op.SUBPATTERN:
            flat += flattened(value[3])
        elif kind not in (op.AT, op.ASSERT_NOT):
            flat.append((kind, value))
    return flat


def width(nodes):
    return _parser.SubPattern(_parser.State(), nodes).getwidth()


def spellings(nodes):
    """Every text that the nodes match, in lower case, or None if there are many."""
    choices = []
    for kind, value in flattened(nodes):
        if kind is op.LITERAL:
            choices.append({chr(value).lower()})
        elif kind is op.IN and all(member is op.LITERAL for member, _ in value):
            choices.append({chr(code).lower() for _, code in value})
        elif kind is op.BRANCH and all(map(spellings, value[1])):
            choices.append(set().union(*map(spellings, value[1])))
        elif kind is op.MAX_REPEAT and value[:2] == (0, 1) and spellings(value[2]):
            choices.append({"", *spellings(value[2])})
        else:
            return None
    if math.prod(map(len, choices)) > MAX_CLUES:
        return None
    return set(map("".join, itertools.product(*choices)))


def is_all_token(node):
    """Whether the node matches only characters that a run is made of."""
    kind, value = node
    if kind is op.BRANCH:
        return all(is_all_token(each) for branch in value[1] for each in flattened(branch))
    if kind in (op.MAX_REPEAT, op.MIN_REPEAT):
        return all(map(is_all_token, flattened(value[2])))
    if kind is op.LITERAL:
        return chr(value) in TOKEN_CHARACTERS
    return kind is op.IN and is_token_class(tuple(value))


@functools.cache
def is_token_class(members):
    one = _compiler.compile(_parser.SubPattern(_parser.State(), [(op.IN, list(members))]))
    return not any(one.fullmatch(chr(code)) for code in range(128) if chr(code) not in TOKEN_CHARACTERS)


def run_at_start(nodes):
    """The length of the run that every match begins with."""
    return width(list(itertools.takewhile(is_all_token, nodes)))[0]


def touches_long_run(before, rest):
    """Whether a long run ends where `rest` begins, or starts within the screen's reach of there."""
    reached = (rest[skipped:] for skipped in range(len(rest)) if width(rest[:skipped])[1] <= REACH)
    return any(run_at_start(nodes) >= LONG_RUN for nodes in itertools.chain([before[::-1]], reached))


class Clues(NamedTuple):
    """Texts of which every match holds one."""

    runs: dict  # For each text, the length of the run that follows it.
    lead: tuple  # How far into the match the text lies, at least and at most.
    by_long_run: bool

    def cost(self):
        """Roughly, the work that they make in ordinary text."""
        chance = sum(math.prod(map(frequency, text)) * 0.7**run for text, run in self.runs.items())
        least, most = self.lead
        tries = 10 + min(most - least, MAX_LEAD) ** 2
        if self.by_long_run:
            return most > MAX_LEAD, chance * tries
        return most > MAX_LEAD, 30 * chance * tries


def frequency(character):
    return FREQUENCY.get(character, 0.01)


def candidates(nodes, start):
    """The clues that begin at one node."""
    before, rest = nodes[:start], nodes[start:]
    least, most = width(before)
    by_long_run = touches_long_run(before, rest)
    for end in range(1, len(rest) + 1):
        texts = spellings(rest[:end])
        if texts is None or min(map(len, texts)) > CLUE_LENGTH + 8:
            break
        run = run_at_start(rest[end:]) if max(map(len, texts)) <= SHORT_CLUE else 0
        run = max(length for length in RUNS_AFTER_CLUES if length <= run)
        if all(texts):
            yield Clues({text[:CLUE_LENGTH]: run for text in sorted(texts)}, (least, most), by_long_run)
    if rest[0][0] is op.BRANCH:
        branches = [best_clues([*branch, *rest[1:]]) for branch in rest[0][1][1]]
        if all(branches):
            runs = dict(sorted((pair for each in branches for pair in each.runs.items()), reverse=True))
            leads = [lead for each in branches for lead in each.lead]
            yield Clues(runs, (least + min(leads), most + max(leads)), all(each.by_long_run for each in branches))


def best_clues(nodes):
    nodes = flattened(nodes)
    found = [clues for start in range(len(nodes)) for clues in candidates(nodes, start)]
    return min(found, key=Clues.cost, default=None)


def rarest_texts(rule):
    """Texts of which every match holds one, wherever."""
    nodes = flattened(_parser.parse(for_the_screen(rule["pattern"])))
    found = [sorted(clues.runs) for start in range(len(nodes)) for clues in candidates(nodes, start)]
    return min(found, key=lambda texts: sum(math.prod(map(frequency, text)) for text in texts))


def longest_text(nodes):
    """That every match holds, in lower case."""
    groups = itertools.groupby(nodes, lambda node: len(spellings([node]) or ()) == 1)
    texts = ["".join(min(spellings([node])) for node in group) for is_plain, group in groups if is_plain]
    return max(texts, key=len, default="")[:TEXT_LENGTH]


def row_of(rule, rules):
    pattern = for_the_screen(rule["pattern"])
    nodes = flattened(_parser.parse(pattern))
    clues = best_clues(nodes)
    text, (_, longest) = longest_text(nodes), width(nodes)
    assert clues.lead[1] <= MAX_LEAD, f"{rule['id']} has no text at a known place; leave it out, and write our own"
    required = [rules.detail(each["rule_id"]) for each in rule["depends_on_rule"] if not each["optional"]]
    row = {
        "id": short_id(rule["id"]),
        "clues": dict(sorted(clues.runs.items())),
        "lead": clues.lead,
        "text": text if len(text) > CLUE_LENGTH or text not in clues.runs else "",
        "run": max(run_at_start(nodes[start:]) for start in range(len(nodes))),
        "width": longest if longest < MAX_WIDTH else 0,
        "anywhere": not clues.by_long_run,
        "beside": [rarest_texts(each) for each in required],
        "path": rule["path"],
        "group": rule["betterleaks_secret_group"],
    }
    return {key: value for key, value in row.items() if value}


def index_text(rules):
    used = [each["id"] for each in rules.metadata() if each["visible"] and short_id(each["id"]) not in LEFT_OUT]
    formats = ",\n".join(json.dumps(row_of(rules.detail(each), rules)) for each in used)
    return f'{{"credit": "{CREDIT}",\n"version": "{kingfisher_sdk.__version__}",\n"formats": [\n{formats}\n]}}\n'


if __name__ == "__main__":
    INDEX.write_text(index_text(kingfisher_sdk.Rules()))
