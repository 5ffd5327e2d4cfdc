"""Inline Python: walks the code with the values that are known, and leaves calls to `python_library`."""

import ast
import operator
import warnings
from pathlib import PurePosixPath
from typing import Any

from covenant.shell.inline.python_library import FOREIGN, Library, Name, is_known, text_of
from covenant.shell.invocation import Invocation
from covenant.shell.programs.printers import format_once
from covenant.shell.values import UNKNOWN

_HOLE = "_unknown_to_pdks_"  # Parses both inside a string and outside one.
_MAX_CODE = 1 << 20
_MAX_ITEMS = 2000
_MAX_DEPTH = 8
_MAX_LENGTH = 1 << 16
_MUTATORS = "append extend insert update add pop popitem setdefault clear remove discard sort reverse"
_COMPARISONS = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.In: lambda left, right: left in right,
    ast.NotIn: lambda left, right: left not in right,
}

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def follow(call: Invocation, code: str, args: list[str]) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(code.replace(UNKNOWN, _HOLE)) if len(code) < _MAX_CODE else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        module = None
    if module is None:
        call.unreadable(code)
        return
    walker = _Walker(Library(call, args), _flags(module))
    walker.block(module.body)
    walker.run_uncalled()
    if walker.library.lost:
        strings = [
            each.value for each in ast.walk(module) if isinstance(each, ast.Constant) and each not in walker.read
        ]
        walker.library.hand([*strings, *walker.built, *args])


def _flags(module: ast.Module) -> set[str]:
    """Names set to constants where one pass cannot tell which holds: in `while` and `try`, or from a function."""
    names: set[str] = set()
    pending: list[tuple[ast.AST, bool]] = [(module, False)]
    while pending:
        node, unsure = pending.pop()
        match node:
            case ast.Global() | ast.Nonlocal():
                names.update(node.names)
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant()) if unsure:
                names.add(name)
        unsure |= isinstance(node, (ast.While, ast.Try, ast.Match))
        pending += [(child, unsure) for child in ast.iter_child_nodes(node)]
    return names


class _Walker:
    def __init__(self, library: Library, flags: set[str]) -> None:
        self.library, self.flags = library, flags
        self.variables: dict[str, Any] = {}
        self.read: set[ast.AST] = set()  # What only names a file to read.
        self.built: list[Any] = []  # Values kept in variables, which code that is not followed can reach.
        self.uncalled: dict[Function, None] = {}
        self.returned: list[Any] = []
        self.depth = 0

    def block(self, statements: list[ast.stmt]) -> bool:
        """Whether the end may be reached."""
        return all(self._statement(statement) for statement in statements)

    def _statement(self, node: ast.stmt) -> bool:
        match node:
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case ast.Assign(targets=targets, value=value):
                self._bind(targets, self.value(value))
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._bind([target], self.value(value))
            case ast.AugAssign(target=target, op=op, value=value):
                self._bind([target], self.value(ast.BinOp(target, op, value)))
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.variables[node.name], self.uncalled[node] = node, None
            case ast.If():
                return self._if(node)
            case ast.For(target=target, iter=source, body=body, orelse=orelse):
                for item in self._items(source):
                    self._bind([target], item)
                    self.block(body)
                self.block(orelse)
            case ast.With():
                for item in node.items:
                    self._bind([item.optional_vars] if item.optional_vars else [], self.value(item.context_expr))
                return self.block(node.body)
            case ast.Return(value=value):
                self.returned.append(self.value(value) if value else None)
            case ast.Expr(value=ast.Name(id=name)) if _HOLE in name:
                self.library.lost = True
            case _:
                self._children(node)
        return not isinstance(node, (ast.Continue, ast.Break, ast.Return, ast.Raise))

    def _children(self, node: ast.AST) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.stmt):
                self._statement(child)
            elif isinstance(child, ast.expr):
                self.value(child)
            else:
                self._children(child)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            full = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
            bound = alias.asname or alias.name.partition(".")[0]
            self.variables[bound] = Name(full if alias.asname or isinstance(node, ast.ImportFrom) else bound)
            self.library.imported(full)

    def _bind(self, targets: list[ast.expr], value: Any) -> None:
        self.built += [value] if isinstance(value, (str, PurePosixPath)) else []
        for target in targets:
            if isinstance(target, ast.Name):
                self.variables[target.id] = value
            elif isinstance(target, (ast.Tuple, ast.List)):
                fits = isinstance(value, list) and len(value) == len(target.elts)
                for index, element in enumerate(target.elts):
                    self._bind([element], value[index] if fits else UNKNOWN)
            else:
                self._children(target)
                self._forget(getattr(target, "value", None))

    def _forget(self, container: ast.AST | None) -> None:
        """A list or dict that is changed in place may now hold anything besides what it held."""
        held = self.variables.get(container.id) if isinstance(container, ast.Name) else None
        if isinstance(held, list) and held[-1:] != [UNKNOWN]:
            held.append(UNKNOWN)
        elif isinstance(held, dict):
            held[UNKNOWN] = UNKNOWN

    def _if(self, node: ast.If) -> bool:
        truth = self._truth(node.test)
        if truth is not None:
            return self.block(node.body if truth else node.orelse)
        before = dict(self.variables)
        reached = self.block(node.body)
        taken, self.variables = self.variables, before
        reached |= self.block(node.orelse)
        differing = [name for name, value in taken.items() if self.variables.setdefault(name, value) is not value]
        self.variables |= {name: UNKNOWN for name in differing if not isinstance(self.variables[name], Name)}
        return reached

    def _truth(self, node: ast.expr) -> bool | None:
        value = self.value(node)
        flagged = self.flags and any(isinstance(each, ast.Name) and each.id in self.flags for each in ast.walk(node))
        return bool(value) if is_known(value) and not flagged else None

    def _items(self, node: ast.expr) -> list[Any]:
        items = self.library.items(self.value(node))
        if len(items) > _MAX_ITEMS:
            self.built += items
        return items if len(items) <= _MAX_ITEMS else [*items[:_MAX_ITEMS], UNKNOWN]

    def run_uncalled(self) -> None:
        """Methods and callbacks, whose arguments are not known."""
        while self.uncalled:
            self._apply(next(iter(self.uncalled)), [], {}, defaults=False)

    def _apply(self, function: Function, args: list[Any], keywords: dict[str, Any], defaults: bool = True) -> Any:
        self.uncalled.pop(function, None)
        if self.depth > _MAX_DEPTH:
            self.library.lost = True
            return UNKNOWN
        names = [each.arg for each in function.args.posonlyargs + function.args.args]
        bound = dict.fromkeys((each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)), UNKNOWN)
        bound |= zip(names[::-1], map(self.value, function.args.defaults[::-1] if defaults else []), strict=False)
        outer, self.returned = (self.variables, self.returned), []
        self.variables, self.depth = (
            self.variables | bound | dict(zip(names, args, strict=False)) | keywords,
            self.depth + 1,
        )
        self.block([ast.Return(function.body)] if isinstance(function, ast.Lambda) else function.body)
        result = self.returned[0] if len(self.returned) == 1 else UNKNOWN
        (self.variables, self.returned), self.depth = outer, self.depth - 1
        return result

    def value(self, node: ast.expr) -> Any:
        self.library.call.overlay.budget.spend()
        match node:
            case ast.Constant(value=constant):
                return constant.replace(_HOLE, UNKNOWN) if isinstance(constant, str) else constant
            case ast.Name(id=name):
                return self.library.passed(self._named(name))
            case ast.Attribute(value=owner, attr=name):
                return self.library.passed(self.library.attribute(self.value(owner), name))
            case ast.Call():
                return self._call(node)
            case ast.List(elts=elements) | ast.Tuple(elts=elements) | ast.Set(elts=elements):
                return self._sequence(elements)
            case ast.Dict(keys=keys, values=values):
                return {
                    text_of(key and self.value(key)): self.value(each) for key, each in zip(keys, values, strict=True)
                }
            case ast.JoinedStr(values=values):
                return "".join(text_of(self.value(each)) for each in values)[:_MAX_LENGTH]
            case ast.FormattedValue(value=inner, format_spec=None, conversion=-1):
                return self.value(inner)
            case ast.ListComp() | ast.GeneratorExp() | ast.SetComp():
                return self._comprehension(node.elt, node.generators)
            case ast.Lambda():
                self.uncalled[node] = None
                return node
        return self._operation(node)

    def _named(self, name: str) -> Any:
        if name == "__name__" or _HOLE in name:
            return UNKNOWN if _HOLE in name else "__main__"
        return self.variables.get(name, Name(name))

    def _sequence(self, elements: list[ast.expr]) -> list[Any]:
        groups = [self._items(each.value) if isinstance(each, ast.Starred) else [self.value(each)] for each in elements]
        return [item for group in groups for item in group]

    def _operation(self, node: ast.expr) -> Any:
        match node:
            case ast.BinOp(left=left, op=op, right=right):
                return _combine(self.value(left), op, self.value(right))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                truth = self._truth(operand)
                return UNKNOWN if truth is None else not truth
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() as number)):
                return -number
            case ast.BoolOp(op=op, values=values):
                found = [self.value(each) for each in values]
                decisive = (each for each in found if is_known(each) and bool(each) == isinstance(op, ast.Or))
                result = next(decisive, found[-1] if is_known(found) else UNKNOWN)
                return result if isinstance(result, bool) or is_known(found) else UNKNOWN
            case ast.Compare(left=left, ops=[op], comparators=[right]) if type(op) in _COMPARISONS:
                sides = [self.value(left), self.value(right)]
                return _attempt(_COMPARISONS[type(op)], *sides) if is_known(sides) else UNKNOWN
            case ast.Subscript(value=owner, slice=index):
                return self._subscript(self.value(owner), index)
            case ast.NamedExpr(target=target, value=value):
                self._bind([target], self.value(value))
                return self.variables[target.id]
        self._children(node)
        return UNKNOWN

    def _subscript(self, owner: Any, index: ast.expr) -> Any:
        bounds = [index.lower, index.upper, index.step] if isinstance(index, ast.Slice) else [index]
        keys = [each and self.value(each) for each in bounds]
        if owner is FOREIGN or not isinstance(owner, (str, list, dict)) or not is_known(keys) or UNKNOWN in owner:
            return FOREIGN if owner is FOREIGN else UNKNOWN
        return _attempt(operator.getitem, owner, slice(*keys) if len(keys) > 1 else keys[0])

    def _comprehension(self, element: ast.expr, loops: list[ast.comprehension]) -> list[Any]:
        if not loops:
            return [self.value(element)]
        results = []
        for item in self._items(loops[0].iter):
            self._bind([loops[0].target], item)
            truths = [self._truth(condition) for condition in loops[0].ifs]
            results += self._comprehension(element, loops[1:]) if False not in truths else []
            results += [UNKNOWN] * (None in truths and results[-1:] != [UNKNOWN])
        return results

    def _call(self, node: ast.Call) -> Any:
        method = node.func if isinstance(node.func, ast.Attribute) else None
        target = method.value if method else node.func
        callee = self._named(target.id) if isinstance(target, ast.Name) else self.value(target)
        args = self._sequence(node.args)
        keywords = {each.arg or "**": self.value(each.value) for each in node.keywords}
        if isinstance(callee, Function) and not method:
            return self._apply(callee, args, keywords)
        if method and method.attr in _MUTATORS.split():
            self._forget(method.value)
        reads = self.library.reads
        result = self.library.invoke(callee, method.attr if method else "", args, keywords)
        if self.library.reads > reads:
            self.read.update(ast.walk(node))
        return result


def _attempt(operation: Any, *operands: Any) -> Any:
    try:
        return operation(*operands)
    except (TypeError, ValueError, LookupError):
        return UNKNOWN


def _combine(left: Any, op: ast.operator, right: Any) -> Any:
    if isinstance(op, ast.Div) and not isinstance(left, (int, float)) and not isinstance(right, (int, float)):
        return PurePosixPath(text_of(left)[:_MAX_LENGTH], text_of(right)[:_MAX_LENGTH])
    if isinstance(op, ast.Add) and isinstance(left, list) and isinstance(right, list):
        return (left + right)[:_MAX_LENGTH]
    if isinstance(op, ast.Add) and (isinstance(left, str) or isinstance(right, str)):
        return (text_of(left) + text_of(right))[:_MAX_LENGTH]
    if isinstance(op, ast.Mod) and isinstance(left, str):
        return format_once(left, [text_of(each) for each in (right if isinstance(right, list) else [right])][::-1])
    return UNKNOWN
