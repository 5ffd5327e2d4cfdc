"""Compiling the config's patterns: regular expressions, and gitignore patterns into scopes."""

import re
from typing import Literal

from msgspec.structs import replace
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from covenant.core.patterns import Pattern
from covenant.core.scopes import Clause, Scope, ScopeRow
from covenant.policy.faults import Node
from covenant.policy.mistakes import glob_mistake, pattern_mistake, syntax_hint

Haystack = Literal["line", "path", "text"]

_EVERYTHING = ScopeRow("", "", admits=True)


def _refuse_curly_quotes(node: Node) -> None:
    """An editor that curls quotes makes them part of the value, which would then silently match nothing."""
    if re.fullmatch("[‘“].+[’”]", node.value):
        node.fault("is between typographic quotes; use straight ones")


def regex(node: Node, *, over: Haystack = "line", plain_python: bool = False) -> str:
    """The pattern's source, checked. `over` is what it will be tried on."""
    _refuse_curly_quotes(node)
    source: str = node.value
    if node.layout and node.layout.is_block:
        source = source.rstrip("\n")
    if "\b" in source:
        node.fault("holds a backspace, which is what \\b means between double quotes; use single quotes, or \\\\b")
    if _is_broken_up(node, spans_lines=over == "text" or source.startswith("(?m:")):
        node.fault("its line breaks would be part of the pattern; write it on one line, with | between alternatives")
    elif not source and node.value:
        node.fault("must not be empty")
    elif mistake := pattern_mistake(source, over_paths=over == "path", plain_python=plain_python):
        node.fault(mistake)
    try:
        Pattern(source)
    except ValueError as error:
        node.fault(f"is not a valid ECMAScript pattern: {error}{syntax_hint(source)}")
        return "()"
    return source


def any_regex(node: Node) -> str:
    """One pattern, or any of a list. An entry that is itself a list holds pieces that follow one another."""
    entries = node.one_or_many()
    sources = [_joined(entry.one_or_many()) for entry in entries]
    for entry, source in zip(entries, sources, strict=True):
        if source.startswith("(?m:") != sources[0].startswith("(?m:"):
            entry.fault("either every pattern of a list starts with (?m: and sees the whole file, or none does")
    pieces = [piece for entry in entries for piece in entry.one_or_many()]
    for piece in pieces[1:]:
        if any(escape.isdigit() for escape in re.findall(r"\\(.)", piece.value)):
            piece.fault("refers to a group by number, which only the first of a list can; name the group")
    joined = "|".join(sources)
    if len(pieces) > 1:
        try:
            Pattern(joined)
        except ValueError as error:
            node.fault(f"is not a valid ECMAScript pattern as a whole: {error}")
            return "()"
    return joined


def _joined(pieces: list[Node]) -> str:
    sources = [regex(piece) for piece in pieces]
    if len(sources) == 1:
        return sources[0]
    return "".join(f"(?:{source})" if _has_alternatives(source) else source for source in sources)


def _has_alternatives(source: str) -> bool:
    """Whether it has a `|` outside every group."""
    depth = 0
    for char in _bare(source):
        depth += (char == "(") - (char == ")")
        if char == "|" and not depth:
            return True
    return False


def _bare(source: str) -> str:
    """With a stand-in for each escape and character class."""
    return re.sub(r"\\.|\[(?:\\.|[^]\\])*\]", "_", source, flags=re.DOTALL)


def _is_broken_up(node: Node, *, spans_lines: bool) -> bool:
    """Whether a pattern was laid out over lines as if the breaks did not count. YAML folds one into a space."""
    layout = node.layout
    if layout is None or len(layout.lines) < 2:
        return False
    if re.search(r"(?<!\\)[|(]\n|\n[|)]", "\n".join(layout.lines)):
        return True
    return layout.is_block and "\n" in node.value and not spans_lines


def path_text(node: Node) -> str:
    """A gitignore pattern or a protected entry, trimmed and checked."""
    _refuse_curly_quotes(node)
    text: str = node.value.strip()
    if "\n" in text or (node.layout and len(node.layout.lines) > 1):
        node.fault("runs over several lines, which would be one entry; write a list, with one in each item")
    elif mistake := glob_mistake(text):
        node.fault(mistake)
    return text


def has_group(source: str) -> bool:
    """Whether the pattern has a capturing group."""
    return bool(re.search(r"\((?!\?)|\(\?<(?![=!])", _bare(source)))


def glob_row(node: Node, glob: str) -> ScopeRow:
    """One gitignore pattern as a row of a clause."""
    anchored = re.sub(r"^(!?)(\./)+", r"\1/", glob)
    try:
        source, admits = GitIgnoreSpecPattern.pattern_to_regex(anchored)
    except ValueError:
        source = None
    if source is None:
        node.fault(f"'{glob}' is not a gitignore pattern that can match a path")
        return _EVERYTHING
    # The two spellings in pathspec's output that ECMAScript reads differently.
    source = str(source).replace("(?P<ps_d>", "(?:")
    source = re.sub(r"(?<!\\)(\[\^?)\]", r"\1\\]", source)
    return ScopeRow(source, "s", bool(admits))


def glob_clause(node: Node) -> Clause:
    """One gitignore pattern or a list. A list of exceptions alone takes them from everything."""
    rows = tuple(glob_row(glob, path_text(glob)) for glob in node.one_or_many())
    if rows and not any(row.admits for row in rows):
        return (_EVERYTHING, *rows)
    return rows


def excepting(node: Node) -> Scope:
    """The scope that leaves out these gitignore patterns, if there are any."""
    rows = [replace(row, admits=not row.admits) for row in glob_clause(node)]
    if not rows:
        return ()
    return ((_EVERYTHING, *rows),)


def regex_scope(node: Node) -> Scope:
    """The `scope` of a declaration."""
    over: Haystack = "path" if node["source"].value == "target.path" else "text"
    flags = "i" if node["excludeIgnoreCase"].value else ""
    include = [ScopeRow(regex(each, over=over), "", admits=True) for each in node["include"].children()]
    exclude = [ScopeRow(regex(each, over=over), flags, admits=False) for each in node["exclude"].children()]
    if not include and not exclude:
        return ()
    return ((*(include or [_EVERYTHING]), *exclude),)
