"""`run`: a command of the project's own passes on the changed files."""

import re

from covenant.policy.faults import Node, nearest
from covenant.policy.short.base import Demand, Regex, ShortRule, Surroundings
from covenant.rules.plan import Extraction
from covenant.rules.relations import Empty
from covenant.rules.sources.complaints import ComplaintsSource

_FILES = "{files}"
_SHELL_TOKEN = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#[^\n]*|[^\s;&|()<>`'"\\]+""", re.DOTALL)
_LIKE_A_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Run(ShortRule, frozen=True):
    run: Node
    timeout_seconds: float = 60
    when: Regex | None = None

    def demand(self, surroundings: Surroundings) -> Demand:
        typed = self.run.value.strip()
        script = _SHELL_TOKEN.sub(self._with_arguments, typed)
        if "\0" in script:
            self.run.fault("holds a NUL, which no command can")
        if "<<" not in script and re.search("['\"]", _SHELL_TOKEN.sub("", script)):  # A heredoc may hold one.
            self.run.fault("has a quote that is never closed")
        source = ComplaintsSource(
            script, script != typed, self.timeout_seconds, surroundings.paths, surroundings.excepted, self.when
        )
        return Demand(
            relation=Empty(),
            operands=[Extraction(source)],
            message="{value}",
            summary=f"`{' '.join(typed.split())}` passes",
            fix=f"Make this pass: {typed}",
        )

    def _with_arguments(self, token: re.Match[str]) -> str:
        """The files are the script's arguments, so that the shell never reads a name as code."""
        word = token[0]
        if word in (_FILES, f"'{_FILES}'", f'"{_FILES}"'):
            return '"$@"'
        if _FILES in word and not word.startswith("#"):
            self.run.fault(f"{_FILES} stands for several arguments, so it must be a word of its own, outside quotes")
        misspelt = _LIKE_A_PLACEHOLDER.fullmatch(word)
        if misspelt and nearest(misspelt[1], ["files", "paths"], 0.5):
            self.run.fault(f"unknown placeholder {word}; did you mean '{_FILES}'?")
        return word
