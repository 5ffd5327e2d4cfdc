"""The README's first screen and the guide, as printed, through real processes."""

import json
import re
from pathlib import Path

from sandbox import CONFIG, at_terminal

ROOT = Path(__file__).parent.parent
CART = "def total(prices):\n    return sum(prices)\n"
NOISY_CART = "def total(prices):\n    print(prices)\n    return sum(prices)\n"
SKIPPED_TEST = "import pytest\n\n@pytest.mark.skip\ndef test_tax():\n    assert tax(100) == 20\n"


def blocks(page):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (ROOT / page).read_text())


def left_on(screen):
    """Without the progress lines that were painted over."""
    lines = [line.rpartition("\r")[2] for line in screen.split("\r\n")]
    return re.sub(r"\x1b\[[\d;]*[Km]", "", "\n".join(lines))


def test_an_agent_is_asked_as_the_readme_shows(project):
    shown = dict(blocks("README.md"))
    project.adopt(shown["yaml"], {"src/app.py": CART})
    reply = json.loads(project.agent_writes("src/app.py", NOISY_CART).out)["hookSpecificOutput"]
    assert reply["permissionDecision"] == "ask"
    assert reply["permissionDecisionReason"] == shown["text"].rstrip()


def test_the_guide_runs_as_printed(project):
    moment = "2026-03-01T09:30:00Z"  # It fixes the names of the commits.
    project.env |= {"GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}
    project.commit({"shop/cart.py": CART, "tests/test_cart.py": SKIPPED_TEST}, "Add the cart")
    project.commit({"shop/cart.py": NOISY_CART}, "Debug the totals")

    for language, block in blocks("docs/guide.md"):
        if language == "yaml":
            project.write({CONFIG: (project.root / CONFIG).read_text() + block})
            continue
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            command, _, printed = step.partition("\n")
            code, screen = at_terminal(project, command, "pdks witness\n")
            pattern = ".*".join(re.escape(part) for part in re.split(r"\.\.\.\n?", printed))
            assert re.fullmatch(pattern, left_on(screen), re.DOTALL), f"$ {command}\n{left_on(screen)}"
            assert code == (2 if "--all" in command else 0), command

    assert project.sh("git log -1 --format=%s && git status --short") == "Forbid print\n"
    assert ("witnessed", "self-mod", CONFIG) in project.rows()
    project.write({CONFIG: (project.root / CONFIG).read_text().replace("enforce: block", "enforce: advise")})
    assert project.run("git commit -am 'The approval covers no other change'").exit
