"""The formats of keys and tokens: the library's, from the index that is derived from it, and our own."""

import functools
import re
from pathlib import Path

import msgspec

from covenant.secrets.selection import TELLING_ALONE, short_id

_INDEX = Path(__file__).with_name("index.json")
_PATTERNS = Path(__file__).with_name("patterns.json")  # Made from the library when the package is built.


class Format(msgspec.Struct, frozen=True, eq=False, dict=True):
    """A pattern, and how to find the few places at which it is worth trying."""

    id: str
    # Texts in lower case of which every match holds one, each with the length of the run that follows it.
    clues: dict[str, int]
    pattern: str = ""
    lead: tuple[int, int] = (0, 0)  # How far into the match the clue lies, at least and at most.
    text: str = ""  # Every match holds this too, in lower case.
    run: int = 0  # And a run of this length.
    width: int = 0  # No match is longer, if there is a limit.
    anywhere: bool = False  # Otherwise the clue is in a long run, or just in front of one.
    # It counts only near other parts, such as an account's id. For each part, texts of which it holds one.
    beside: tuple[tuple[str, ...], ...] = ()
    path: str = ""  # It counts only in files whose path matches.
    group: int = 0  # The group that holds the secret, if not the first that took part.
    library_id: str = ""  # The library's rule that has the last word. Without one, the shape is proof enough.

    @functools.cached_property
    def compiled(self) -> re.Pattern[bytes]:
        """Matches from the earliest place that the lead allows. Group 1 is the pattern's own match."""
        least, most = self.lead
        return re.compile(f"(?s:.{{0,{most - least}}}?)({self.pattern})".encode())


class _Index(msgspec.Struct):
    formats: list[Format]


class _Patterns(msgspec.Struct):
    patterns: dict[str, str]


def _own(name: str, clues: str, pattern: str, *, anywhere: bool = False) -> Format:
    return Format(name, dict.fromkeys(clues.split(), 0), pattern, anywhere=anywhere)


_IS_GIVEN = r"""[\\"'\] \t]{0,24}(?:[:=,> ]|:=|=>)[\\"' \t]{0,24}"""
_AZURE_EMULATORS = "Eby8vdM02xNO|C2y6yDjf5/R"  # Their keys are the same everywhere.
_WEBHOOK_SAMPLE = "MfKQ9r8GKYqr"  # From the manual of Svix, whose form is that of Stripe.

# What the library lacks: a key that stands without its other half, and forms and lengths that it does not know.
_OWN = [
    _own("age-secret-key", "age-sec", r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    _own("aws-key-id", "akia asia", r"(?:AKIA|ASIA)[A-Z2-7]{16}(?![A-Za-z0-9])", anywhere=True),
    _own(
        "aws-secret-key",
        "secret",
        rf"(?i:secret[_-]?access[_-]?key|(?<=aws_)secret_key){_IS_GIVEN}([A-Za-z0-9+/]{{40}})(?![\w+/=(])",
    ),
    _own(
        "azure-storage-key",
        "account storage",
        rf"(?i:(?:account|storage)[\w.-]{{0,12}}key){_IS_GIVEN}(?!{_AZURE_EMULATORS})([A-Za-z0-9+/]{{86}}==)",
    ),
    _own("gcp-oauth-secret", "gocspx-", r"GOCSPX-[\w-]{28}(?![\w-])"),
    _own("gcp-access-token", "ya29.", r"ya29\.(?:c\.)?[\w-]{60,}"),
    _own("gcp-refresh-token", "1//0", r"1//0[\w-]{40,}"),
    _own("anthropic-key", "sk-ant-", r"sk-ant-[a-z]+\d\d-[\w-]{40,}"),
    _own("dockerhub-token", "dckr_", r"dckr_pat_[\w-]{28,64}"),
    _own("github-installation-token", "ghs_", r"ghs_\d+_eyJ[\w-]+\.[\w-]+\.[\w-]+", anywhere=True),
    _own("gitlab-trigger-token", "glptt-", r"glptt-[\w-]{20,}", anywhere=True),
    _own("huggingface-token", "hf_", r"hf_(?=[a-z0-9]*[A-Z])[A-Za-z0-9]{34}\b"),
    _own("openai-key", "sk-proj sk-svca sk-admi", r"sk-(?:proj|svcacct|admin)-(?=[a-z0-9_-]{0,40}[A-Z])[\w-]{40,}"),
    _own("pypi-token", "pypi-ag", r"pypi-AgE[\w-]{50,}"),
    _own("slack-token", "xox", r"xox[abeprs]-\d{1,14}-(?:[A-Z0-9]{1,14}-){0,3}[A-Za-z0-9]{16,}", anywhere=True),
    _own("webhook-secret", "whsec_", rf"whsec_(?!{_WEBHOOK_SAMPLE})[A-Za-z0-9+/]{{32,88}}={{0,2}}"),
    _own("vault-token", "hvs.", r"hvs\.[A-Za-z0-9]{24}\b", anywhere=True),
]


@functools.cache
def all_formats() -> list[Format]:
    formats = list(_OWN)
    library = msgspec.json.decode(_PATTERNS.read_bytes(), type=_Patterns)
    library_ids = {short_id(name): name for name in library.patterns}
    for each in msgspec.json.decode(_INDEX.read_bytes(), type=_Index).formats:
        library_id = library_ids[each.id]
        each = msgspec.structs.replace(each, pattern=library.patterns[library_id], library_id=library_id)
        if each.id in TELLING_ALONE:
            each = msgspec.structs.replace(each, library_id="", beside=())
        formats.append(each)
    return formats
