"""`jq` writes nothing. What it prints is worked out for filters made of paths, such as `.files[].name`."""

import json

from covenant.shell.invocation import Invocation
from covenant.shell.registry import program
from covenant.shell.streams import Stream
from covenant.shell.values import UNKNOWN, integer, join_lines, known

_SPEC = "r|raw-output c|compact-output e|exit-status n|null-input M|monochrome-output"
_MAX_FILTER = 1000


@program("jq gojq jaq")
def jq(call: Invocation) -> None:
    options = call.options(_SPEC)
    code, *files = options.operands or ["."]
    call.read(name for name in files if call.kind(name))
    if not options.has("r") or not options.only("r c e n M") or len(code) >= _MAX_FILTER:
        return
    source = Stream("null") if options.has("n") else call.input(files)
    call.predict(lambda: _output(call, code, source.text()))


def _output(call: Invocation, code: str, text: str) -> str:
    stages = [stage.strip().removesuffix("// empty").strip() for stage in code.split("|")]
    steps = [stage for stage in stages if not (stage.startswith("select(") and stage.endswith(")"))]
    try:
        values = [json.loads(text)]
        for step in steps:
            call.overlay.budget.spend(len(values))
            if step.startswith('"'):
                values = [json.loads(step)] * len(values)
            else:
                values = _follow(step, values)
    except ValueError:
        return UNKNOWN
    lines = [value if isinstance(value, str) and known(value) else UNKNOWN for value in values]
    return join_lines(lines, exact=steps == stages)


def _follow(path: str, values: list[object]) -> list[object]:
    if not path.startswith("."):
        raise ValueError
    for key in filter(None, path.replace("?", "").replace("[", ".[").split(".")):
        values = [found for value in values for found in _select(key, value)]
    return values


def _select(key: str, value: object) -> list[object]:
    if isinstance(value, dict) and key == "[]":
        return list(value.values())
    if isinstance(value, dict) and key.isidentifier():
        return [value.get(key)]
    if isinstance(value, list) and key == "[]":
        return value
    index = integer(key[1:-1])
    if isinstance(value, list) and key.startswith("[") and index is not None:
        return value[index:][:1]
    raise ValueError
