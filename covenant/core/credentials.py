"""Credentials that are known by what stands around them: a URL's password, or the value of a telling name.

The same words are a secret in one file and harmless in another. `password=swordfish` passes a variable in Python,
and `password: Passwort` is a label in a translation. So the caller says what kind of text it has.
"""

import enum
import re
from collections.abc import Iterable, Iterator

MASK = "[masked]"

Span = tuple[int, int]

_CONTEXT = 200  # Characters on either side of a name that decide, so that the cost stays linear.


class TextKind(enum.Enum):
    SOURCE_CODE = enum.auto()
    TRANSLATION = enum.auto()
    OTHER = enum.auto()  # Settings, commands and messages.


# The patterns stay strings, which `re` compiles on first use: most runs quote nothing.
_SOURCE_FILE = (
    r"(?i)\.(?:py[iw]?|[cm]?[jt]sx?|vue|svelte|astro|rb|go|rs|java|kts?|scala|groovy|swift|c|h|[ch]pp|cc|cs|mm?|php"
    r"|dart|exs?|lua|pl|r|hs|clj|zig|tf)$"
)
_TRANSLATION_FILE = (
    r"(?i)(?:^|[/._-])(?:locales?|i18n|l10n|lang|languages|translations?)[/._-]|\.(?:pot?|arb|xlf|ftl|strings)$"
    r"|(?:^|[/._])(?:strings|messages|(?:en|de|fr|es|it|pt|nl|pl|ru|ja|ko|zh|sv|tr)(?:[-_][a-z]{2})?)\.\w+$"
)

# In each of these, the group that took part is the credential. A URL that was taken for a path has one slash.
_BY_POSITION = (
    r"://?[^\s/:@]{0,200}:(?!\d{1,5}/)([^\s/]{1,500}|[^\s@]{1,500})@",
    r"://?[^\s/:@]{0,200}:(?!\d{1,5}/)([^\s/]{0,100}@[^\s/.]{0,100}/[^\s@]{0,100})@",  # It holds both `@` and `/`.
    r"://?([\w.~%+=-]{20,500})(?::[^\s/@]{0,500})?@",  # A token in the place of the user.
    r"\b[\w.-]{1,64}:([^\s@]{1,200})@(?:tcp|unix)\(",
    r"\bBearer +((?=[a-z_.-]*[\dA-Z])[\w.~+/=-]{6,}|[\w.~+/=-]{16,})",
    r"(?i)\bauthorization\W{1,6}(?:bearer|basic|token|bot|apikey) +([\w.~+/=-]+)",
    r"\b(?:curl|wget)\b[^|;&\n]{0,300}? (?:-[a-zA-Z]*u ?|--(?:proxy-)?user[ =])[\"']?[^\s:]{0,100}:([^\s\"']+)",
    r"\b(?:mysql\w*|mariadb)\b[^|;&\n]{0,300}? -p(?:'([^']+)|\"([^\"]+)|(\S+))",
    r"\b(?:sshpass|login)\b[^|;&\n]{0,300}? -p ?(?:'([^']+)|\"([^\"]+)|(\S+))",
    r"\b(?:machine|login) \S{1,200} password (\S+)",
)

_NAME = r"(?<![\w.-])[\w.-]{1,100}+"
_TELLING_WORD = r"(?i)pass|pwd|secret|token|key|credential|auth|cookie"
_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+"
_SECRET_WORD = (
    r"(?:password|passwd|passphrase|passcode|secret|token|credential"
    r"|(?:api|access|secret|private|signing|encryption|master|licen[cs]e|account|app|client|ssh) ?key)s?\b"
    r"|\b(?:pass|pwd|sshpass)$"
)
_DOUBTFUL_WORD = r"\b(?:key|auth|authorization|cookie)$"
# A name that ends in one of these tells about a secret, and holds none.
_ABOUT_A_SECRET = (
    r" (?:type|kind|name|id|url|uri|endpoint|path|file|dir|label|title|hint|placeholder|field|input|error|message"
    r"|length|size|count|limit|ttl|timeout|expiry|pattern|regex|header|prefix|policy|stdin|ref|arn)s?$"
)
_SEPARATOR = r"""(?x)
    (?P<tag> >(?=[^<]{1,500}</) )
  | (?P<operator> \\?["'`]?\]? (?: :\ ?[\w\[\]|&.?\ ]{1,40}?\ (?==) | \ string\ (?==) )?
        [ \t]{0,40} (?: :- | [:?+!=]?==?>? | :(?!:) | <-(?=\ ) ) [ \t]{0,40} )
  | (?P<attribute> ["'] (?: \ +value= | ,\ ?"value":\ ? ) )
  | (?P<argument> (?: ["'],\ ? | \( ) (?=["']) )
  | (?P<space> [ \t]{1,40} )
"""
_QUOTED = r"""(?s)[bfru@]{0,2}(\"{3}|'{3}|\\?["'`])((?:(?!\1)(?:\\.|.))*+)(?:\1(?P<more>[^\s,;:)}\]>/.]+))?"""
_STRING_OR_COMMENT = r"""(["'`])(?:\\.|(?!\1).)*+\1?|(?:\#|//|/\*|^\s*\*).*"""
_PLACEHOLDER = (
    r"(?i)\$[A-Z_]+\d?|\$\{[\w.]+\}?|\$\(.*|[$#]?\{\{.*|[#%]?\{[a-z_.]*\}|<[a-z_ -]+>|<%.*|%\w+%|%s"
    r"|\W{0,3}|\*+|[|>][+-]|\[masked\]|true|false|yes|no|null|none|nil|undefined|str|string"
    r"|bearer|basic|required|\d{1,3}|\d+:[\d:]*"
)
_EXPRESSION = (
    r"[A-Za-z_.]+(?:\(.*\)|\[.*\])[,;]?|[A-Za-z_.]+\($|\{[A-Za-z_. ]+\}/?>?|(?:process\.env|self|this)\.[\w.]+;?"
)
_SENTENCE = r"(?:[^\W\d_]|[ ,.!?:'’()…。、¿¡-]|(?<= )\d+(?= )|%?\{+ ?\w+ ?\}+|%[sd])+"
_RANDOM_RUN = (
    r"(?<![A-Za-z0-9])(?:(?=[a-z0-9]*[A-Z])(?=[A-Za-z]*\d|(?:[a-z]*[A-Z]){10})[A-Za-z0-9]{20,}|(?<=_)[0-9a-f]{32,})"
)


def kind_of_file(path: str) -> TextKind:
    if re.search(_SOURCE_FILE, path):
        return TextKind.SOURCE_CODE
    if re.search(_TRANSLATION_FILE, path):
        return TextKind.TRANSLATION
    return TextKind.OTHER


def hide_credentials(message: str) -> str:
    """For a message that may quote anything, where no policy is at hand. Whatever looks like a token goes too."""
    tokens = [match.span() for match in re.finditer(_RANDOM_RUN, message)]
    return cover(message, [*tokens, *credential_spans(message, TextKind.OTHER)])


def hide_credentials_in_path(path: str) -> str:
    """For a command's argument that was taken for a path. A file's name may well look like a token."""
    return cover(path, credential_spans(path, TextKind.OTHER))


def is_credential(name: str, value: str, kind: TextKind) -> bool:
    """For a member of a parsed document."""
    spans = _named_values(f"{name} = {value[:100]!r}", kind)
    return any(start <= len(f"{name} = '") for start, _ in spans)


def cover(text: str, spans: Iterable[Span]) -> str:
    """The text with one mask for each run of spans. A span may reach beyond either end."""
    parts: list[str] = []
    shown_from = 0
    for start, end in sorted(spans):
        if end <= shown_from or start >= len(text):
            continue
        if start > shown_from or not parts:
            parts += [text[shown_from : max(start, 0)], MASK]
        shown_from = end
    return "".join(parts) + text[shown_from:]


def credential_spans(text: str, kind: TextKind) -> Iterator[Span]:
    if re.search(r"@|Bearer|(?i:authorization)| -[a-zA-Z-]| password ", text):
        for source in _BY_POSITION:
            for match in re.finditer(source, text):
                group = match.lastindex or 0
                if not re.fullmatch(_PLACEHOLDER, match[group]):
                    yield match.span(group)
    if re.search(_TELLING_WORD, text):
        yield from _named_values(text, kind)


def _named_values(text: str, kind: TextKind) -> Iterator[Span]:
    covered_to = 0
    for name in re.finditer(_NAME, text):
        if name.start() < covered_to or not re.search(_TELLING_WORD, name[0]):
            continue
        span = _value_of(name, text, kind)
        if span:
            yield span
            if not re.compile(_NAME).fullmatch(text, *span):  # In `key="password" value="..."` it is the real name.
                covered_to = span[1]


def _value_of(name: re.Match[str], text: str, kind: TextKind) -> Span | None:
    """Where the name's value stands, if it has one that could be a secret."""
    is_code = kind is TextKind.SOURCE_CODE
    own_name = name[0].rpartition(".")[2] if is_code else name[0]  # `token.line` is a line.
    words = " ".join(re.findall(_WORD, own_name)).lower()
    is_certain = bool(re.search(_SECRET_WORD, words))
    if re.search(_ABOUT_A_SECRET, words) or not (is_certain or re.search(_DOUBTFUL_WORD, words)):
        return None
    separator = re.compile(_SEPARATOR).match(text, name.end())
    if separator is None:
        return None

    before = text[max(name.start() - _CONTEXT, 0) : name.start()].rpartition("\n")[2]
    bare_value = _bare_value_pattern(separator, before, kind)
    start = separator.end()
    quoted = re.compile(_QUOTED).match(text, start)
    if quoted:
        start = quoted.start(2)
        end = max(quoted.end(2), quoted.end("more"))
    else:
        end = _end_of(bare_value, text, start, start + _CONTEXT)
    value = text[start:end]

    if re.fullmatch(_PLACEHOLDER, value) or value == name[0] or _is_label(value, kind):
        return None
    if not quoted and re.fullmatch(_EXPRESSION, value):
        return None
    is_scrambled = _is_scrambled(value)
    is_long_word = re.search(r"^[A-Za-z]{8,}$" if is_code else r"[A-Za-z]{8}", value)
    if not (is_certain or is_scrambled or is_long_word):
        return None

    if separator["space"]:
        is_setting = name[0].startswith("-") or bool(re.search(r"(?:ENV|ARG|define|config|set) +$", before))
        is_given = (is_setting and not value.startswith("-")) or (is_certain and is_scrambled)
    elif separator["argument"]:
        has_default = name[0].isupper() and before.endswith(("('", '("'))
        is_given = is_scrambled or has_default or words.startswith(("set ", "with "))
    elif is_code and re.search(r"[=!]=", separator[0]):  # Parsers compare tokens and keys with plain words.
        is_given = is_scrambled or (bool(quoted) and not words.endswith(("token", "key")))
    elif quoted or separator["tag"]:
        is_given = True
    elif is_code and not _ends_in_string_or_comment(before + name[0] + separator[0]):
        is_given = is_scrambled and not re.search(r"[.(\[{]", value)
    else:
        runs_on_as_prose = separator[0].endswith(": ") and re.match(r",? \w", text[end : end + 3])
        is_given = is_scrambled or not runs_on_as_prose

    if not is_given:
        return None
    if not quoted:
        end = _end_of(bare_value, text, start, len(text))
    return start, end


def _bare_value_pattern(separator: re.Match[str], before: str, kind: TextKind) -> str:
    """How far a value without quotes reaches depends on where its name stands."""
    if separator["tag"]:
        return r"[^<]*"
    if before.endswith(("?", "&")):  # In the query of a URL.
        return r"[^\s&\"'`]*"
    if kind is TextKind.SOURCE_CODE:
        return r"[^\s\"'`]*(?<![,;)])"
    opens_line = re.fullmatch(r"[\s#;-]*", before)
    if opens_line and separator["operator"] and separator[0].endswith(" "):
        return r"(?:(?!\s#).)*"
    return r"(?:\\ |\S)*(?<![,;\"'`])"


def _end_of(source: str, text: str, start: int, limit: int) -> int:
    match = re.compile(source).match(text, start, limit)
    return match.end() if match else start


def _is_label(value: str, kind: TextKind) -> bool:
    """Words for a person to read, such as `Forgot your password?`."""
    if kind is TextKind.TRANSLATION:
        is_wording = " " in value or not re.search(r"[a-z][A-Z]|^[a-z]+$", value)
    else:
        is_wording = bool(re.match(r"(?:Password|Token|Secret|Key)$|[A-Z].* (?:password|token|key)\b", value))
    return is_wording and bool(re.fullmatch(_SENTENCE, value))


def _is_scrambled(value: str) -> bool:
    """Unlike a word or a variable's name."""
    return len(value) >= 6 and bool(re.search(r"\d[A-Za-z!@#$%^&*]|[A-Za-z]\d|\d{6}|(?:[a-z][A-Z]+){3}", value))


def _ends_in_string_or_comment(code: str) -> bool:
    # A character more is taken in by a string that is still open, and not by one that has just closed.
    return any(match.end() > len(code) for match in re.finditer(_STRING_OR_COMMENT, code + " "))
