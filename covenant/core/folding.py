"""Which spellings of a path name one file, on a file system that ignores case or how accents are composed."""

import re
import unicodedata

from msgspec import Struct

_ESCAPE_OR_CLASS = re.compile(r"\\.|\[(?:\\.|[^]\\])*\]", re.DOTALL)
_LETTER_RANGE = re.compile(r"[a-z]-[a-z]|[A-Z]-[A-Z]")


class Folding(Struct, frozen=True):
    case: bool = False
    accents: bool = False

    def compose(self, text: str) -> str:
        if self.accents:
            return unicodedata.normalize("NFC", text)
        return text

    def fold(self, path: str) -> str:
        """The same text for every spelling of a path."""
        if self.case:
            path = path.lower()
        return self.compose(path)

    def fold_pattern(self, source: str, flags: str) -> tuple[str, str]:
        """A pattern for composed paths that matches every spelling."""
        source = self.compose(source)
        if not self.case or "i" in flags:
            return source, flags
        return _ESCAPE_OR_CLASS.sub(_keep_case_of_range, source), flags + "i"


def _keep_case_of_range(token: re.Match[str]) -> str:
    """Whoever writes `[A-Z]` is asking about case. Folded, a rule against capitals would match every name."""
    if _LETTER_RANGE.search(token[0]):
        return f"(?-i:{token[0]})"
    return token[0]


EXACT = Folding()
LOOSEST = Folding(case=True, accents=True)
