import random
import re

import pytest
from fuzzing import FILES, SEEDS, TARGETS, run

ODDITIES = [b"", b"\0", b"\xff", b"null", b"1", b"[]", b"{}", b"true", b"''", b"\n", b"\\", b"..", b"/"]


def mutated(seeds, chance):
    parts = re.findall(rb"\w+|.", chance.choice(seeds).encode(), re.DOTALL)
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(parts) + 1)
        parts[start : start + chance.choice([0, 1, 1, 5])] = [chance.choice(chance.choice([parts or [b""], ODDITIES]))]
    return b"".join(parts)


@pytest.mark.parametrize("target", TARGETS)
def test_a_parser_accepts_or_refuses_but_does_not_crash(target, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    chance, crashes = random.Random(target), []
    for data in (mutated(SEEDS[target], chance) for _ in range(600)):
        try:
            run(target, data, str(tmp_path))
        except Exception as error:
            crashes.append((data, error))
    assert crashes == []
