"""Which of a data file's faults a change has brought in."""

import functools

from covenant.core.observation import UNKNOWN, Change, Observation, Side
from covenant.core.scopes import Scope
from covenant.rules.combinators import cancel, key_and_value, key_of
from covenant.rules.data_files import DataFile, KeyPath
from covenant.rules.documents import DATA_SUFFIXES
from covenant.rules.items import Item, Particular, Place, Skip, Unjudgeable
from covenant.rules.json_schemas import JsonSchema, Misfit
from covenant.rules.renames import earlier_self


class _Found(Item, frozen=True, kw_only=True):
    """Its key leaves out positions in lists, which shift."""

    document: int
    misfit: Misfit


class DataCheck:
    """One rule on one observation. If the change edits a file of the schema, both versions judge."""

    def __init__(self, observation: Observation, schema: object, scope: Scope) -> None:
        self._observation, self._schema, self._scope = observation, schema, scope
        self._changes = {change.path: change for change in observation.changes + observation.inherited}
        self._edits_schema = False

    def new_faults(self, change: Change, text: str) -> list[Item]:
        new = DataFile(change.path, text)
        is_data_by_name = change.path.lower().endswith((*DATA_SUFFIXES, ".jsonc"))
        if new.error:
            old = self._old_file(change)
            if not is_data_by_name and (old is None or old.error):
                raise Skip
            if old and old.error:
                return []
            return [Item("syntax", f"does not parse: {new.error}", _place(change.path, new, new.error_line))]
        if not self._schema or change.path == self._schema:
            return []
        faults = self._gained(self._current, change, new, "")
        if self._edits_schema and not faults and self._earlier:
            return self._gained(self._earlier, change, new, " (by the schema as it was before this change)")
        return faults

    @functools.cached_property
    def _current(self) -> JsonSchema:
        def read(path: str) -> Side:
            self._edits_schema |= path in self._changes
            return self._observation.read(path)

        return JsonSchema(self._schema, read)

    @functools.cached_property
    def _earlier(self) -> JsonSchema | None:
        def read(path: str) -> Side:
            change = self._changes.get(path)
            return change.sides()[0] if change and change.whole else self._observation.read(path)

        try:
            return JsonSchema(self._schema, read)
        except Unjudgeable:  # The change adds it, or repairs it.
            return None

    def _old_file(self, change: Change) -> DataFile | None:
        earlier = earlier_self(self._observation, change, self._scope)
        pre = earlier.sides()[0] if earlier else None
        if pre is UNKNOWN:
            raise Skip
        return DataFile(earlier.path, pre) if earlier and isinstance(pre, str) else None

    def _gained(self, schema: JsonSchema, change: Change, new: DataFile, remark: str) -> list[Item]:
        try:
            found = _violations(schema, new)
            old = self._old_file(change) if found else None
            earlier = _violations(schema, old) if old else []
        except Unjudgeable:
            if schema is self._current:
                raise
            return []
        for same in (key_and_value, key_of):
            found, earlier = cancel(found, earlier, same)
        # What was wrong with a file that did not parse cannot be told, so its old lines are forgiven.
        old_lines = set(old.lines) - {""} if old and old.error else set()
        faults: list[Item] = []
        for each in found:
            assert isinstance(each, _Found)
            place = _place(change.path, new, new.line_of(each.document, each.misfit.path))
            if place.text not in old_lines:
                name = _dotted(each.misfit.path)
                said = f"{name}: {each.misfit.problem}" if name else each.misfit.problem
                faults.append(Particular(name, said + remark, place, about=said))
        return faults


def _violations(schema: JsonSchema, file: DataFile) -> list[Item]:
    found: list[Item] = []
    for number, document in enumerate(file.documents):
        for misfit in schema.misfits(document):
            names = [part for part in misfit.path if isinstance(part, str)]
            found.append(_Found(f"{names} {misfit.problem}", misfit.value, document=number, misfit=misfit))
    return found


def _dotted(path: KeyPath) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).removeprefix(".")


def _place(path: str, file: DataFile, line: int | None) -> Place:
    """The only line of a file is all of it, and is not quoted."""
    if line is None:
        return Place(path, removed=False)
    line = min(line, len(file.lines))
    return Place(path, removed=False).below(line - 1, file.lines[line - 1] if len(file.lines) > 1 else "")
