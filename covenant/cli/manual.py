"""`pdks docs`: the pages under docs/, served from the installed package."""

import re
from collections import Counter
from pathlib import Path

from covenant.core.errors import Failure
from covenant.core.resources import data_path

# The commands and plain words that a page is about, where its name is another.
_ABOUT = {
    "discipline": ("rule", "rules", "disciplines", "test", "verify"),
    "witness": ("approve", "approval", "approvals"),
    "covenant": ("check",),
    "config": ("policy", "sync", "explain"),
    "agents": ("brief", "hook"),
    "install": ("init", "resident"),
    "audit": ("doctor", "why", "log", "replay", "report"),
}


def _pages() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(data_path("docs")).glob("*.md"))}


def contents() -> str:
    titles = {topic: path.read_text("utf-8").partition("\n")[0].lstrip("# ") for topic, path in _pages().items()}
    if not titles:
        raise Failure("docs-missing", "this installation has no manual; install pdks again")
    rows = "".join(f"  {topic:14}{title}\n" for topic, title in titles.items())
    schema = data_path("schema", "polydeukes.schema.json")
    return f"Topics, for `pdks docs TOPIC`:\n\n{rows}\nThe config's JSON Schema: {schema}\n"


def _where_to_look(word: str, pages: dict[str, Path]) -> str:
    mentions = Counter({name: path.read_text("utf-8").lower().count(word.lower()) for name, path in pages.items()})
    likeliest = [f"`pdks docs {name}`" for name, times in mentions.most_common(2) if times and word]
    hint = f"try {' or '.join(likeliest)}. The" if likeliest else "the"
    return f"{hint} topics are {', '.join(pages)}"


def page(topic: str) -> str:
    pages = _pages()
    topic = next((name for name, words in _ABOUT.items() if topic in words), topic)
    if topic not in pages:
        raise Failure("unknown-topic", f"no topic '{topic}'; {_where_to_look(topic, pages)}")
    text = pages[topic].read_text("utf-8")
    linked = [name for name in dict.fromkeys(re.findall(r"\]\(([\w-]+)\.md", text)) if name in pages and name != topic]
    return f"{text}\nSee also: {', '.join(f'pdks docs {name}' for name in linked) or 'pdks docs'}\n"
