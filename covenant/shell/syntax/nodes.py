"""The syntax tree."""

from msgspec import Struct


class ShellNode(Struct, eq=False):
    """A command of any kind."""


class Script(ShellNode):
    """Commands in sequence. `rest` is the text from the first command that does not parse."""

    commands: list[ShellNode]
    rest: str = ""


class TextPart(Struct, frozen=True):
    text: str
    quoted: bool


class Parameter(Struct):
    """`${PREFIX NAME [INDEX] OPERATOR OPERAND / REPLACEMENT}`, where all but the name may be missing."""

    name: str
    quoted: bool
    prefix: str = ""
    index: "Word | None" = None
    operator: str = ""
    operand: "Word" = []
    replacement: "Word" = []


class Substitution(Struct, frozen=True):
    """`$(...)` or backticks when `kind` is `$`, else `<(...)` or `>(...)`."""

    body: Script
    kind: str
    quoted: bool


class Arithmetic(Struct, frozen=True):
    expression: "Word"
    quoted: bool


Part = TextPart | Parameter | Substitution | Arithmetic
Word = list[Part]


def plain(word: Word) -> str | None:
    """The text of a word that expands nothing."""
    texts = [part.text for part in word if isinstance(part, TextPart)]
    if len(texts) < len(word):
        return None
    return "".join(texts)


class Assignment(Struct):
    name: str
    index: Word | None
    append: bool
    value: Word = []
    elements: list[Word] | None = None  # For `name=(...)`.


class Redirect(Struct):
    """For a heredoc, `target` is the body and `span` is where the body lies in the text."""

    descriptor: str
    operator: str
    target: Word
    span: tuple[int, int] = (0, 0)


class Simple(ShellNode):
    assignments: list[Assignment] = []
    declared: list[Assignment] = []  # Those that follow `export`, `local` and their like.
    words: list[Word] = []
    redirects: list[Redirect] = []
    source: str = ""


class Redirected(ShellNode):
    body: ShellNode
    redirects: list[Redirect]


class Pipeline(ShellNode):
    commands: list[ShellNode]
    negated: bool


class Chain(ShellNode):
    """`first`, then commands that each follow `&&` or `||`."""

    first: ShellNode
    links: list[tuple[str, ShellNode]]


class Subshell(ShellNode):
    body: ShellNode
    background: bool = False


class If(ShellNode):
    branches: list[tuple[ShellNode, ShellNode]]
    otherwise: ShellNode


class Loop(ShellNode):
    """`while`, `until`, and `for ((...))` with its `step`."""

    condition: ShellNode
    body: ShellNode
    step: ShellNode | None = None


class For(ShellNode):
    name: str
    words: list[Word]
    body: ShellNode


class CaseCommand(ShellNode):
    """Each arm is its patterns, its body and the `;;`, `;&` or `;;&` that ends it."""

    subject: Word
    arms: list[tuple[list[Word], ShellNode, str]]


class Function(ShellNode):
    name: str
    body: ShellNode


class Conditional(ShellNode):
    """`[[ ... ]]`, with its operators among the words."""

    words: list[Word]


class Calculation(ShellNode):
    """`(( ... ))`."""

    expression: Word
