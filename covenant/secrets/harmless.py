"""What has the shape of a secret and is none."""

import itertools
import re

from covenant.core.credentials import Span

_FILLER_WORDS = "example sample dummy placeholder redacted changeme your fake".split()
_FILLER = "|".join(spell(word) for word in _FILLER_WORDS for spell in (str.lower, str.upper, str.title))
_BLANKED = r"[xX]{8}|0{8}|\*{4}|\.\.\."
_VARIABLE = r"\$[{(A-Za-z_]|\{\{|^[\"']?[{<\[%].*[}>\]%][\"']?$"
_WORD = r"[A-Z]?[a-z]{2,}|[A-Z]{3,}(?![a-z])"
_UNPRONOUNCEABLE = r"(?i)^[^aeiouy]+$|[^aeiouy]{5}|q[^ul]|^(?=.{13}).*[^aeiou]{4}|^akia"
_RARE_LETTER = r"[jz]|q(?!u)|(?<!e)x"
_FIREBASE_NAME = r"""(?i)(?:firebase[\w.-]*|(?<![\w-])(?:api_?key|current_key))(?:\W|key>|string>){1,40}$"""
_FIREBASE_SETUP = r"(?i)firebase|auth_?domain|messaging_?sender_?id|mobilesdk_app_id|GCM_SENDER_ID"
_SETUP_REACH = 800
_BASE64_BEFORE, _BASE64_AFTER = r"[A-Za-z0-9+/]*$", r"[A-Za-z0-9+/]*"


def is_placeholder(value: str) -> bool:
    """Whether a person made the value up by hand, to show where a secret goes."""
    if re.search(_FILLER, value) or re.search(_BLANKED, value) or re.search(_VARIABLE, value):
        return True
    return is_monotonous(value) or reads_as_words(value)


def is_monotonous(value: str) -> bool:
    """As `aaaaaa`, `abcdef123456` and `abc123abc123abc123` are, behind any prefix."""
    tail = value[len(value) // 4 :][-64:].lower()
    steps = [ord(second) - ord(first) for first, second in itertools.pairwise(tail)]
    predictable = steps.count(0) + steps.count(1)
    return predictable > 0.75 * len(steps) or (len(tail) >= 14 and len(set(tail)) <= 6)


def reads_as_words(value: str) -> bool:
    """As the name of a variable or a region does."""
    words = [word for word in re.findall(_WORD, value) if not re.search(_UNPRONOUNCEABLE, word)]
    letters = "".join(words).lower()
    if len(letters) < 0.85 * sum(map(str.isalnum, value)) or len(re.findall(r"\d+[A-Za-z]", value)) > 1:
        return False
    vowels = sum(map(letters.count, "aeiou"))
    rare = len(re.findall(_RARE_LETTER, letters))
    return vowels >= 0.28 * len(letters) and rare <= len(value) // 22


def is_published(format_id: str, text: str, value: Span) -> bool:
    """Keys that are meant to be seen: Firebase's for a browser or an app, and Stripe's for tests."""
    start, end = value
    if format_id == "stripe-access-token":
        return "_test_" in text[start:end]
    if format_id != "gcp-api-key" or not re.search(_FIREBASE_NAME, text[max(start - 100, 0) : start]):
        return False
    return re.search(_FIREBASE_SETUP, text[max(start - _SETUP_REACH, 0) : end + _SETUP_REACH]) is not None


def is_part_of_more(text: str, match: Span, *, follows_escape: bool) -> bool:
    """Whether a match lies by chance in a longer word, or in the base64 of a picture or a checksum."""
    start, end = match
    if not text[start:end].isalnum():
        return False
    before = text[max(start - 64, 0) : start]
    if before[-1:].isalnum() and not follows_escape:
        return True
    around = re.findall(_BASE64_BEFORE, before)[0] + re.findall(_BASE64_AFTER, text[end : end + 64])[0]
    has_both_cases = not around.islower() and not around.isupper()
    return len(around) >= 16 and has_both_cases and not reads_as_words(around)
