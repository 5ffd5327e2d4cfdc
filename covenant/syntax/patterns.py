"""Reading a pattern as its author means it.

ast-grep parses a pattern as a whole file. There `fmt.Println($$$)` is a conversion and `except: $$$` is an error. So
the pattern is put in each place where such code can stand, and every place where it parses gives one reading.
"""

import functools
import re

from msgspec import Struct

from covenant.syntax.definitions import by_parts, in_a_group, with_a_body
from covenant.syntax.languages import GRAMMARS
from covenant.syntax.outline import TreeNode, is_first_of_its_kind, outline
from covenant.syntax.parsed_pattern import ParsedPattern
from covenant.syntax.shapes import AstRule, comment_that_starts, other_shapes, ruby_class, token
from covenant.syntax.spellings import spellings
from covenant.syntax.stepwise import EXITS, has_a_choice, has_bare_exit, step_by_step

METAVARIABLE = re.compile(r"\$\$\$(?:[A-Z_][A-Z0-9_]*)?|\$\$?[A-Z_][A-Z0-9_]*")
# Where `$` cannot be part of a name, ast-grep replaces it with one of these before it parses.
_SIGILS = {
    **dict.fromkeys("csharp elixir go haskell hcl kotlin php python ruby rust swift".split(), "µ"),
    **dict.fromkeys(["c", "cpp"], "\U00010000"),
    **dict.fromkeys(["css", "nix", "zig"], "_"),
    "html": "z",
}
# Any text at all parses as one of these, and several statements as one of the last four.
_FORMLESS = {"string_scalar", "text", "inline", "plain_value", "statement_list", "statements", "block", "body"}


class _Setting(Struct, frozen=True):
    """Code around a pattern, which stands for the `…`."""

    code: str
    fits: str = ""  # A regular expression for the patterns that are worth trying here.


_ALONE = _Setting("…")
_NAME = r"^\w+$"
_TYPE = r"^(?!throws )[\w.:]+( \w+)*(<.*>)?$"
_SCRIPT_SETTINGS = (
    _ALONE,
    _Setting("(…)", r"^(\{|(async )?function\b)"),
    _Setting("({…})", r"^[\w$'\"]+\s*:"),
    _Setting(
        "class C {…}", r"^(?!function|if|for|while|switch|catch)[\w$# ]+\(.*\{|^(private|public|static|readonly) "
    ),
    _Setting("…\nclass C {}", "^@"),
    _Setting("try {} …", r"^(catch|finally)\b"),
    _Setting("if (x) {} …", r"^else\b"),
    _Setting("switch (x) {…}", r"^(case|default)\b"),
    _Setting("<a … />", r"^[\w-]+=[{'\"]"),
)
_TYPE_SETTINGS = (
    *_SCRIPT_SETTINGS,
    _Setting("let x: …", r"^[\w$.]+(<.*>|\[\])?$"),
    *(_Setting(code, r"^[\w$]+\??\s*:") for code in ("let …", "function f(…) {}", "type T = {…}", "class C {…}")),
)
_C_SETTINGS = (
    _Setting("void f() {\n…;\n}", "^[^#]"),
    _Setting("…\n", r"^#|\}$"),
    _Setting("void f() { try {} … }", r"^catch\b"),
    _Setting("struct S {\n…;\n};", r"^(?!(return|throw|delete|new|goto|using|typedef) )[\w$:]+(<.*>)?[ *&]+[\w$]"),
    _Setting("…;", _NAME),
    _Setting("… x;", _TYPE),
)
_CLASS_SETTINGS = (
    _Setting("class C { void f() {\n…;\n} }", r"^(?!import|package|namespace|using [^(]*$|#|throws )"),
    _Setting("…\n", "^#"),
    _Setting("class C { void f() … {} }", "^throws "),
    _Setting("…;", r"^(import|package|namespace|using)\b"),
    _Setting("…", r"^(\w+ )*(class|interface|enum|record|struct) .*\}$"),
    _Setting("class C { Object x = …; }", r"^[^{]*$"),
    _Setting("class C {\n…\n}", r"\}$"),
    _Setting(
        "class C {\n…;\n}", r"^(public|protected|private|internal|static|final|readonly|volatile|const)\b|^[@\[].* "
    ),
    _Setting("class C {\n…;\n}", r"^(?!(return|throw|var) )[\w.$]+(<.*>)? [\w$]+( =|$)"),
    _Setting("…\nclass C {}", r"^[@\[]"),
    _Setting("class C { void f() { try {} … } }", r"^(catch|finally)\b"),
    _Setting("… x;", _TYPE),
)
_SETTINGS: dict[str, tuple[_Setting, ...]] = {
    "c": _C_SETTINGS,
    "cpp": _C_SETTINGS,
    "csharp": _CLASS_SETTINGS,
    "css": (_Setting("…", r"\{|^@"), _Setting("a { …; }", r"^[^{]*:")),
    "dart": (_Setting("void f() {\n…;\n}"), _Setting("…;", r"^(import|export)\b"), _Setting("…", r"\}$")),
    "go": (
        _Setting("func f() {\n…\n}", r"^(?!(import|package)\b)"),
        _Setting("…\n", r"^(func|import|package)\b"),
        _Setting("var x …\n", r"^(interface|map|chan|struct|\[|\*|[\w.]+$)"),
        _Setting("var x = T{…}\n", r"^[\w$]+:[^=]"),
    ),
    "java": _CLASS_SETTINGS,
    "javascript": _SCRIPT_SETTINGS,
    "json": (_ALONE, _Setting("{…}", '^".*:')),
    "kotlin": (
        _Setting("…\n", "^[^@]"),
        _Setting("…\nclass C\n", "^@"),
        _Setting("try {} …\n", r"^catch\b"),
        _Setting("class C {\n…\n}", r"^(companion|init|constructor)\b"),
        _Setting("val x: …\n", _TYPE),
    ),
    "php": (
        _Setting("…;", "^[^#]"),
        _Setting("class C {\n…\n}", r"^(public|protected|private|static|final|function)\b"),
        _Setting("class C {\n…;\n}", r"^(public|protected|private)\b.*[^}]$"),
        _Setting("function f(… $x) {}", _NAME),
        _Setting("…\nclass C {}", r"^#\["),
        _Setting("try {} …", r"^catch\b"),
        _Setting("if ($x) {} …", r"^else\b"),
    ),
    "python": (
        _Setting("…", r"^(?!(except|finally|elif|else)\b)"),
        _Setting("…\ndef f(): pass", "^@"),
        _Setting("try: pass\n…", r"^(except|finally)\b"),
        _Setting("if x: pass\n…", r"^(elif|else)\b"),
        _Setting("f(…)", r"^[\w$]+=[^=]"),
        _Setting("def f(…): pass", r"^[\w$]+: "),
        _Setting("x: …", r"^[\w$]+\[.*\]$"),
    ),
    "ruby": (_ALONE, _Setting("begin\n…\nend", r"^(rescue|ensure)\b"), _Setting("f(…)", r"^[\w$]+: ")),
    "rust": (
        _Setting("fn f() {\n…;\n}", "^[^#]"),
        _Setting("…", r"^#|\}$"),
        _Setting("let _: …;", rf"{_TYPE}|^[&*]"),
        _Setting("fn f() { match x {…} }", r"^[^{]* => "),
    ),
    "solidity": (_Setting("contract C { function f() public {\n…;\n} }"), _Setting("contract C {\n…\n}", r"\}$")),
    "swift": (
        _ALONE,
        _Setting("let x: …", _TYPE),
        _Setting("…\nclass C {}", "^@"),
        _Setting("f(…)", r"^\w+: "),
    ),
    "tsx": _TYPE_SETTINGS,
    "typescript": _TYPE_SETTINGS,
    "yaml": (_ALONE, _Setting("{…}", r"^[\w$-]+: .")),
    "zig": (_Setting("fn f() void {\n…;\n}"), _Setting("…", r"\}$")),
}

# These are PHP's own, although they look like metavariables.
_SUPERGLOBAL = re.compile(r"\$(?:_(?:GET|POST|REQUEST|SERVER|COOKIE|FILES|SESSION|ENV)|GLOBALS)\b")


@functools.cache
def readings(
    pattern: str, language: str, strictness: str | None = None, compared: frozenset[str] = frozenset()
) -> list[AstRule]:
    """Rules that together match what the pattern stands for. There are none if it does not parse.

    `compared` has each `$$$NAME` that must be the same as in another pattern.
    """
    if "\0" in pattern:
        return []
    has_no_body = pattern.rstrip().endswith(";")
    pattern = _completed(pattern, language)
    if language == "php" and _SUPERGLOBAL.fullmatch(pattern):
        return [{"kind": "variable_name", "regex": f"^{re.escape(pattern)}$"}]
    if METAVARIABLE.fullmatch(pattern):
        return [{"pattern": pattern}]
    found = ruby_class(pattern) if language == "ruby" else []
    parsable = []
    for spelling in spellings(pattern, language, has_no_body=has_no_body):
        for node, parsed in _parses(spelling, language, compared):
            parsable.append(spelling)
            if strictness:
                found.append({"pattern": {"context": parsed.context, "selector": node.kind, "strictness": strictness}})
            else:
                found += _rules_for(node, parsed, has_no_body=has_no_body)
    if parsable:
        found += other_shapes(parsable[0], language)
    if found and language == "php" and _SUPERGLOBAL.search(pattern):
        names = [{"regex": rf"{re.escape(name)}\b"} for name in _SUPERGLOBAL.findall(pattern)]
        return [{"any": found, "all": names}]
    return found


def _rules_for(node: TreeNode, parsed: ParsedPattern, *, has_no_body: bool) -> list[AstRule]:
    text = parsed.text(node).removesuffix(";")
    if has_no_body and text in EXITS:
        return [{"kind": node.kind, "regex": rf"^{text}\s*;?$"}]
    if parsed.language == "php" and node.kind == "name":  # After a `$`, it is another thing.
        return [{"kind": "name", "not": {"inside": {"kind": "variable_name"}}} | token(text)]
    definition = by_parts(node, parsed)
    is_import = definition and node.kind == "import_statement"  # Its parts say all that the steps would.
    stepwise = None if is_import else step_by_step(node, parsed)
    rules = [stepwise] if stepwise else []
    if not (stepwise and (has_bare_exit(node, parsed) or has_a_choice(node, parsed))):
        rules.append({"pattern": {"context": parsed.context, "selector": node.kind}})
    if node.kind in GRAMMARS[parsed.language].comments.split():
        rules.append(comment_that_starts(text, node.kind))
    if definition and has_no_body:
        definition["not"] = with_a_body(node, parsed.language)
    if definition:
        rules.append(definition)
    grouped = in_a_group(node, parsed)
    if grouped:
        rules.append(grouped)
    return rules


def _completed(pattern: str, language: str) -> str:
    """A semicolon would hold the pattern to whole statements, and the head of a block needs a body."""
    pattern = pattern.strip()
    if language == "python" and re.fullmatch(r"(async|class|def|except|for|if|while|with)\b[^:]*", pattern):
        pattern += ":"
    if language == "python" and pattern.endswith(":"):
        return f"{pattern} $$$"
    return pattern.removesuffix(";")


def _parses(pattern: str, language: str, compared: frozenset[str]) -> list[tuple[TreeNode, ParsedPattern]]:
    """For each tree that the pattern can be: its node, and code in which it is the first of that kind."""
    sigil = _SIGILS.get(language, "$")
    parsable = METAVARIABLE.sub(lambda variable: variable[0].replace("$", sigil), pattern)
    names = METAVARIABLE.findall(pattern.replace("$µ", "$"))  # In PHP, one can be the name of a variable.
    variables = {name.replace("$", sigil): name for name in names}
    parses: dict[tuple[str, ...], tuple[TreeNode, ParsedPattern]] = {}
    for setting in _SETTINGS.get(language, (_ALONE,)):
        if not re.search(setting.fits, pattern, re.DOTALL):
            continue
        before, _, after = setting.code.partition("…")
        code = (before + parsable + after).encode()
        tree = outline(code, language, "cst")
        if any(_is_faulty(node, code, variables) for node in tree):
            continue
        if any(node.kind == pattern for node in tree):  # A keyword, which is a node of no kind that can be named.
            tree = outline(code, language, "ast")
        start, end = len(before), len(code) - len(after)
        whole = _node_at(tree, code, start, end)
        if whole:
            parts = [node.kind for node in tree if start < node.start < node.end <= end]
            parsed = ParsedPattern(language, before + pattern + after, code, variables, tree, compared)
            parses.setdefault((whole.kind, *parts), (whole, parsed))
    return list(parses.values())


def _is_faulty(node: TreeNode, code: bytes, variables: dict[str, str]) -> bool:
    """A metavariable can stand where no name could, such as for the members of a class."""
    if node.is_missing:
        follows_variable = code[: node.start].decode().rstrip().endswith(tuple(variables))
        return node.kind != ";" and not (follows_variable and node.kind.isidentifier())
    return node.kind == "ERROR" and code[node.start : node.end].decode() not in variables


def _node_at(tree: list[TreeNode], code: bytes, start: int, end: int) -> TreeNode | None:
    """The innermost node which is the pattern, with at most the end of a statement after it."""
    for node in reversed(tree[1:]):
        if node.start != start or node.end < end or code[end : node.end].strip(b";\n"):
            continue
        if node.kind in _FORMLESS or not is_first_of_its_kind(node, tree):
            return None
        return node
    return None
