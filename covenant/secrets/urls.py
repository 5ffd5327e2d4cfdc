"""URLs with a real password: one that nobody would guess, for a host that is not the developer's own."""

import itertools
import re
from collections.abc import Iterator

from covenant.core.credentials import Span
from covenant.core.patterns import holds
from covenant.secrets.harmless import is_placeholder
from covenant.secrets.runs import widened

_HOST = r"(?P<host>\[[0-9A-Fa-f:]+\]|[\w.-]{1,253})"
_BEFORE_HOST = rf"""://[^\s:/"'`]{{0,128}}:(?!\d{{1,5}}[,?])(?P<password>[^\s/"'`<>]{{6,256}})@{_HOST}"""
_IN_QUERY = rf"""://{_HOST}[^\s"'`]{{0,300}}?[?&;](?i:password|pwd)=(?P<password>[^\s&;"'`<>\\]{{6,256}})"""
_FOR_CURL = (
    rf"""curl (?=(?s:.{{0,400}}?)://{_HOST})(?:[^\n|;]|\\\n){{0,300}}?(?<= )(?:-u ?|--user[ =])"""
    r"""["']?[^\s:]{0,128}:["']?(?P<password>[^\s"'`]{6,256})"""
)
# A name without a dot is that of a container or a machine next door.
_LOCAL_HOST = r"(?i)[\w-]+|127\.[\d.]+|0\.0\.0\.0|\[::1?\]|.*\.(?:localhost|local|test|docker\.internal)"
_SAMPLE_HOST = r"(?i)(?:.*\.)?example(?:\.\w+)?"
_STOCK_WORD = r"(?i)p[a@4](?:ss|55|\$\$)|pwd|s[e3]cr[e3]t|token|test|admin|guest|hunter2|qwerty|foo|1234"
_REACH = 1024  # No match of the three goes further from its `://`.
_RANDOM = 14  # From this length on, a password that is no word is real wherever it stands.


def url_passwords(text: str, regions: list[Span]) -> Iterator[Span]:
    if not holds(text, "://"):
        return
    around_urls = []
    for start, end in regions:
        urls = [found.span() for found in re.compile("://").finditer(text, start, end)]
        around_urls += [(max(first, start), min(last, end)) for first, last in widened(urls, _REACH, _REACH)]
    for window, source in itertools.product(around_urls, (_BEFORE_HOST, _IN_QUERY, _FOR_CURL)):
        for match in re.compile(source).finditer(text, *window):
            if not re.fullmatch(_LOCAL_HOST, match["host"]) and _is_real(match["password"], match["host"]):
                yield match.span("password")


def _is_real(password: str, host: str) -> bool:
    password = re.sub(r"%[0-9A-Fa-f]{2}", "!", password)
    if re.search(r"[{}]|^\$|%[s(]|\\", password) or is_placeholder(password.replace("$", "!")):
        return False
    unguessable = re.sub(_STOCK_WORD, "", password)
    if len(unguessable) < (_RANDOM if re.fullmatch(_SAMPLE_HOST, host) else 8):
        return False
    has_digit_and_letter = re.search(r"\d", unguessable) and re.search(r"[A-Za-z]", unguessable)
    return bool(has_digit_and_letter) or len(unguessable) >= _RANDOM
