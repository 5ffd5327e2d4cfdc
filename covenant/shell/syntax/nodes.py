"""The syntax tree."""

from __future__ import annotations


class TextPart:
    __slots__ = ("quoted", "text")

    def __init__(self, text: str, quoted: bool) -> None:
        self.text, self.quoted = text, quoted


class Parameter:
    """`${PREFIX NAME [INDEX] OPERATOR OPERAND / REPLACEMENT}`, where all but the name may be missing."""

    __slots__ = ("index", "name", "operand", "operator", "prefix", "quoted", "replacement")

    def __init__(self, name: str, quoted: bool, prefix: str = "") -> None:
        self.name, self.quoted, self.prefix = name, quoted, prefix
        self.operator = ""
        self.index: Word | None = None
        self.operand: Word = []
        self.replacement: Word = []


class Substitution:
    """`$(...)` or backticks when `kind` is `$`, else `<(...)` or `>(...)`."""

    __slots__ = ("body", "kind", "quoted")

    def __init__(self, body: Script, kind: str, quoted: bool) -> None:
        self.body, self.kind, self.quoted = body, kind, quoted


class Arithmetic:
    __slots__ = ("expression", "quoted")

    def __init__(self, expression: Word, quoted: bool) -> None:
        self.expression, self.quoted = expression, quoted


Part = TextPart | Parameter | Substitution | Arithmetic
Word = list[Part]


def plain(word: Word) -> str | None:
    """The text of a word that expands nothing."""
    texts = [part.text for part in word if isinstance(part, TextPart)]
    return "".join(texts) if len(texts) == len(word) else None


class Assignment:
    """`elements` is set for `name=(...)`."""

    __slots__ = ("append", "elements", "index", "name", "value")

    def __init__(self, name: str, index: Word | None, append: bool) -> None:
        self.name, self.index, self.append = name, index, append
        self.value: Word = []
        self.elements: list[Word] | None = None


class Redirect:
    """For a heredoc, `target` is the body and `span` is where the body lies in the text."""

    __slots__ = ("descriptor", "operator", "span", "target")

    def __init__(self, descriptor: str, operator: str, target: Word) -> None:
        self.descriptor, self.operator, self.target = descriptor, operator, target
        self.span = (0, 0)


class ShellNode:
    """A command of any kind."""

    __slots__ = ()


class Script(ShellNode):
    """Commands in sequence. `rest` is the text from the first command that does not parse."""

    __slots__ = ("commands", "rest")

    def __init__(self, commands: list[ShellNode], rest: str = "") -> None:
        self.commands, self.rest = commands, rest


class Simple(ShellNode):
    """`declared` holds the assignments that follow `export`, `local` and their like."""

    __slots__ = ("assignments", "declared", "redirects", "source", "words")

    def __init__(self) -> None:
        self.assignments: list[Assignment] = []
        self.declared: list[Assignment] = []
        self.words: list[Word] = []
        self.redirects: list[Redirect] = []
        self.source = ""


class Redirected(ShellNode):
    __slots__ = ("body", "redirects")

    def __init__(self, body: ShellNode, redirects: list[Redirect]) -> None:
        self.body, self.redirects = body, redirects


class Pipeline(ShellNode):
    __slots__ = ("commands", "negated")

    def __init__(self, commands: list[ShellNode], negated: bool) -> None:
        self.commands, self.negated = commands, negated


class Chain(ShellNode):
    """`first`, then commands that each follow `&&` or `||`."""

    __slots__ = ("first", "links")

    def __init__(self, first: ShellNode, links: list[tuple[str, ShellNode]]) -> None:
        self.first, self.links = first, links


class Subshell(ShellNode):
    __slots__ = ("background", "body")

    def __init__(self, body: ShellNode, background: bool = False) -> None:
        self.body, self.background = body, background


class If(ShellNode):
    __slots__ = ("branches", "otherwise")

    def __init__(self, branches: list[tuple[ShellNode, ShellNode]], otherwise: ShellNode) -> None:
        self.branches, self.otherwise = branches, otherwise


class Loop(ShellNode):
    """`while`, `until`, and `for ((...))` with its `step`."""

    __slots__ = ("body", "condition", "step")

    def __init__(self, condition: ShellNode, body: ShellNode, step: ShellNode | None = None) -> None:
        self.condition, self.body, self.step = condition, body, step


class For(ShellNode):
    __slots__ = ("body", "name", "words")

    def __init__(self, name: str, words: list[Word], body: ShellNode) -> None:
        self.name, self.words, self.body = name, words, body


class CaseCommand(ShellNode):
    """Each arm is its patterns, its body and the `;;`, `;&` or `;;&` that ends it."""

    __slots__ = ("arms", "subject")

    def __init__(self, subject: Word, arms: list[tuple[list[Word], ShellNode, str]]) -> None:
        self.subject, self.arms = subject, arms


class Function(ShellNode):
    __slots__ = ("body", "name")

    def __init__(self, name: str, body: ShellNode) -> None:
        self.name, self.body = name, body


class Conditional(ShellNode):
    """`[[ ... ]]`, with its operators among the words."""

    __slots__ = ("words",)

    def __init__(self, words: list[Word]) -> None:
        self.words = words


class Calculation(ShellNode):
    """`(( ... ))`."""

    __slots__ = ("expression",)

    def __init__(self, expression: Word) -> None:
        self.expression = expression
