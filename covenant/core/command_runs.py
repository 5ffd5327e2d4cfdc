"""What passes between a `run` rule and whoever runs its command."""

from msgspec import Struct

from covenant.core.text import shorten


class Complaint(Struct, frozen=True):
    """What a command said about a line. Line 0 stands for the whole file."""

    line: int
    text: str


class CommandRequest(Struct):
    """A first pass of the judge fills in the files, the runner the answer, and a second pass reads that."""

    root: str  # The folder of the rule's policy.
    command: str  # A shell script, whose arguments are the files if it takes them.
    takes_files: bool
    seconds: float
    files: dict[str, None] = {}  # Every changed file that the rule applies to, in order.

    is_answered: bool = False
    complaints: dict[str, list[Complaint]] = {}  # By path, whether or not the change touched it.
    failure: str = ""  # What went wrong that names no line.
    was_cut_short: bool = False  # A hook had to answer before the command's own time was up.

    @property
    def shown(self) -> str:
        return shorten(" ".join(self.command.replace('"$@"', "{files}").split()), 80)
