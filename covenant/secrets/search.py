"""All the secrets of a text."""

import bisect
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from covenant.core.credentials import Span
from covenant.secrets import harmless, library
from covenant.secrets.encoded import encoded_texts
from covenant.secrets.private_keys import private_keys
from covenant.secrets.runs import long_runs, widened
from covenant.secrets.screen import Shape, shapes
from covenant.secrets.selection import SecretKind, kind_of
from covenant.secrets.urls import url_passwords

_LAYERS_OF_BASE64 = 2
_CONTEXT = 300  # Around a changed line, a key's name or the start of its command can stand this far away.


class Suspect(Struct, frozen=True):
    """What is a secret, unless the library has a doubt about its shape."""

    kind: SecretKind
    format: str
    span: Span  # In the searched text.
    value: str  # Decoded and unwrapped, so that it is the same however it is written.
    doubt: tuple[Shape, bytes] | None = None  # With the data in which the shape lies.


def suspects(text: str, path: str = "", within: list[Span] | None = None) -> list[Suspect]:
    """In the order of the text. With `within`, only those that touch these spans, and every private key."""
    found = [Suspect(SecretKind.PRIVATE_KEY, "private-key", span, body) for span, body in private_keys(text)]
    if within is None:
        found += _tokens(text, [(0, len(text))], path, _LAYERS_OF_BASE64)
    elif within:
        near = _tokens(text, widened(within, _CONTEXT, _CONTEXT), path, _LAYERS_OF_BASE64)
        found += [each for each in near if _touches(each.span, within)]
    return sorted(found, key=_precedence)


def spans_to_mask(text: str) -> list[Span]:
    """Every suspect, and every other shape too: a real key that is taken for a placeholder must not be shown."""
    data, whole = text.encode("ascii", "replace"), [(0, len(text))]
    every_shape = shapes(data, whole, long_runs(data, whole), "")
    return [each.span for each in suspects(text)] + [shape.value for shape in every_shape]


def confirmed(found: list[Suspect], path: str) -> list[Suspect]:
    """One for each secret, though several formats may fit it. Only a doubt makes the library load."""
    secrets: list[Suspect] = []
    for each in found:
        if secrets and _are_one(secrets[-1], each):
            continue
        if each.doubt is None or library.confirms(*each.doubt, path):
            secrets.append(each)
    return secrets


def _precedence(suspect: Suspect) -> tuple[int, bool, bool]:
    """A token that is a URL's password is a token."""
    return suspect.span[0], suspect.kind is SecretKind.URL_PASSWORD, suspect.doubt is not None


def _are_one(first: Suspect, second: Suspect) -> bool:
    """The secrets of one encoded text have the same span, but not the same value."""
    if first.span == second.span:
        return first.value in second.value or second.value in first.value
    return second.span[0] < first.span[1]


def _touches(span: Span, spans: list[Span]) -> bool:
    earlier = bisect.bisect_left(spans, (span[1], 0))
    return earlier > 0 and spans[earlier - 1][1] > span[0]


def _tokens(text: str, regions: list[Span], path: str, layers: int) -> Iterator[Suspect]:
    data = text.encode("ascii", "replace")  # One byte for each character, so that offsets agree.
    runs = long_runs(data, regions)
    for shape in shapes(data, regions, runs, path):
        if not _is_harmless(shape, text):
            name = shape.format.id
            doubt = (shape, data) if shape.format.library_id else None
            yield Suspect(kind_of(name), name, shape.value, text[slice(*shape.value)], doubt)
    for span in url_passwords(text, regions):
        yield Suspect(SecretKind.URL_PASSWORD, "url-password", span, text[slice(*span)])
    if not layers:
        return
    for span, decoded in encoded_texts(data, runs):
        for _, body in private_keys(decoded):
            yield Suspect(SecretKind.PRIVATE_KEY, "private-key", span, body)
        for each in _tokens(decoded, [(0, len(decoded))], path, layers - 1):
            yield replace(each, span=span)


def _is_harmless(shape: Shape, text: str) -> bool:
    return (
        harmless.is_placeholder(text[slice(*shape.value)])
        or harmless.is_part_of_more(text, shape.match, follows_escape=shape.follows_escape)
        or harmless.is_published(shape.format.id, text, shape.value)
    )
