"""Reading a project's JSON, YAML and TOML files."""

from pathlib import PurePosixPath

from covenant.core import jsontext
from covenant.core.observation import Side
from covenant.core.text import MAX_TEXT_BYTES

DATA_SUFFIXES = (".json", ".yaml", ".yml", ".toml")


def parse_document(path: str, text: Side) -> object:
    """By the file's suffix, and as JSON if that is unknown. Raises ValueError with the cause."""
    if not isinstance(text, str):
        raise ValueError("it is not text")
    suffix = PurePosixPath(path).suffix.lower()
    # Both parsers are slow to load, and few rules need one.
    if suffix == ".toml":
        import tomli

        return tomli.loads(text)
    if suffix in (".yaml", ".yml"):
        from covenant.core.yaml12 import Document

        return with_merges(Document(text, MAX_TEXT_BYTES).value)
    return jsontext.loads(text)


def with_merges(value: object) -> object:
    """With YAML's `<<` keys applied, which most programs that read such files honour."""
    if isinstance(value, list):
        return [with_merges(member) for member in value]
    if not isinstance(value, dict):
        return value
    own = {key: with_merges(member) for key, member in value.items()}
    bases = own.pop("<<", [])
    if not isinstance(bases, list):
        bases = [bases]
    inherited = {}
    for base in bases:
        if isinstance(base, dict):
            inherited.update(base)
    return inherited | own
