"""Spellings that would load and then match nothing, each with its cure.

A spelling that can also be meant literally, such as the pattern `/api/` or a path with spaces, is left alone.
"""

import re

_CLASS = r"\[(?:\\.|[^]\\])*\]"
_PATTERN_TOKEN = re.compile(rf"\\x\{{|\\p[LNPSZ](?![a-z])|\\e\\\[|\\.|\{{,\d+\}}|{_CLASS}", re.DOTALL)
_FOREIGN_ESCAPES = {
    r"\A": "write ^",
    r"\Z": "write $",
    r"\z": "write $",
    r"\G": "write ^",
    r"\h": r"write [ \t]",
    r"\H": r"write [^ \t]",
    r"\R": r"write \r?\n",
    r"\K": "write (?<=...) around what comes before it",
    r"\Q": "put a backslash before each special character",
    r"\x{": r"write \u{...}",
    r"\e\[": r"write \x1b\[",
    **{rf"\p{letter}": rf"write \p{{{letter}}}" for letter in "LNPSZ"},
}
_POSIX_CLASSES = {
    "alnum": "A-Za-z0-9",
    "alpha": "A-Za-z",
    "ascii": r"\x00-\x7f",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": r"\d",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\s",
    "upper": "A-Z",
    "word": r"\w",
    "xdigit": "0-9A-Fa-f",
}
_POSIX_CLASS = re.compile(rf"\[:\^?({'|'.join(_POSIX_CLASSES)}):\]")
# Why the engine refuses a pattern, where its own words do not say.
_FOREIGN_SYNTAX = [
    (r"^\*|\*\*", "this is a regular expression, not a glob"),
    (r"\(\?i\)", "write (?i:...) to ignore case"),
    (r"\(\?[a-z]+\)", "a flag encloses what it applies to, as in (?s:...), and is one of i, m and s"),
    (r"\(\?P<", "write (?<name>...) without the P"),
    (r"\(\?P=", r"write \k<name>"),
    (r"\(\?>", "there are no atomic groups; write (?:...)"),
    (r"\(\?#", "a pattern holds no comments"),
    (r"(?<!\\)[*+?}]\+", "there are no possessive repeats; drop the last +"),
    (r"\\[pP]\{", r"with \p{...}, name a property as in \p{L} or \p{Script=Han}, and escape only special characters"),
]

_BETWEEN_SLASHES = re.compile(rf"/((?:\\.|{_CLASS}|[^/\\[])+)/([dgimsuvyx]*)")
_USUAL_FLAGS = re.compile("g?i?m?s?u?|ig|mi|si|gmi|igm")
_NO_FOLDER_NAME = re.compile(r"^\^|(?<!\\)\$$|\\[bs(]|^[^(]*\||\s")
_DOTTED_NAME = re.compile(r"\w\\\.\w")

_GLOB_MISTAKES = [
    (
        r"^!?\^|[\w)*/]\$$|\.\*\\\.|\.\+(?!\w)|\]\+|\(\?|\\[dws][+*{]|^\\\.\w+$",
        "is a regular expression; write a gitignore pattern, such as src/**/*.py",
    ),
    (r"(?<!\\)\||[@+]\(", "gitignore patterns have no alternatives; list each pattern"),
    (
        r"(?<!\\)\{[^{}]*(,|\.\.)[^{}]*\}|[.*]\{(?!(dir|stem|\d)\})[^{}]*\}",
        "gitignore patterns have no braces; list each pattern",
    ),
    (r"\\\w|\w\\(\*|$)", "separate folders with /, not with a backslash"),
    (r"\s//|^//\s|/\*\s.*\*/", "holds a comment, which starts with # here"),
    (r"/[,;\s]|[,;]\s*\*|,$|\*\.\w+[,;]?\s+\S*\*", "is several entries in one; write a list, with one in each item"),
    (r"^\$(HOME|\{HOME\})/", "variables are not expanded; write ~/"),
]


def pattern_mistake(source: str, *, over_paths: bool, plain_python: bool) -> str | None:
    """`plain_python` reads Python's anchors and open range as the plain text that they are in ECMAScript."""
    if mistake := _slashes(source, over_paths):
        return mistake
    for token in _PATTERN_TOKEN.findall(source):
        if plain_python and token.startswith((r"\A", r"\Z", "{")):
            continue
        if mistake := _foreign_token(token):
            return mistake
    if over_paths and re.search(r"/\*\.\w|\.\{[A-Za-z][\w,]*\}", source):
        return r"is a glob; write a regular expression, such as ^src/.*\.(js|ts)$"
    return None


def _foreign_token(token: str) -> str | None:
    if token.startswith("{"):
        return f"{token} is plain text in an ECMAScript pattern; write {{0{token[1:]}"
    if token in _FOREIGN_ESCAPES:
        return f"{token} has no special meaning in an ECMAScript pattern; {_FOREIGN_ESCAPES[token]}"
    if not token.startswith("["):
        return None
    if posix := _POSIX_CLASS.search(token):
        return f"ECMAScript patterns have no {posix[0]}; write [{_POSIX_CLASSES[posix[1]]}]"
    if r"\h" in re.findall(r"\\.", token):
        return _foreign_token(r"\h")
    return None


def _slashes(source: str, over_paths: bool) -> str | None:
    """A pattern written as JavaScript's literal, unless it reads as well as a folder's name."""
    written = _BETWEEN_SLASHES.fullmatch(source)
    if not written:
        return None
    body, flags = written.groups()
    has_flags = flags and _USUAL_FLAGS.fullmatch(flags)
    is_code = _NO_FOLDER_NAME.search(body) or (not over_paths and _DOTTED_NAME.search(body))
    if not has_flags and not is_code:
        return None
    kept = "".join(flag for flag in "is" if flag in flags)
    meant = f"(?{kept}:{body})" if kept else body
    return f"a pattern has no slashes around it; write '{meant}', or start with \\/ if the slashes are text"


def syntax_hint(source: str) -> str:
    """What to add to the engine's refusal of a pattern."""
    for habit, cure in _FOREIGN_SYNTAX:
        if re.search(habit, source):
            return f"; {cure}"
    return ""


def glob_mistake(glob: str) -> str | None:
    for habit, cure in _GLOB_MISTAKES:
        if re.search(habit, glob):
            return f"'{glob}': {cure}"
    return None
