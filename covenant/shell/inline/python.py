"""Inline Python: walks the code with the values that are known, and leaves calls to `python_library`."""

import ast
import operator
import warnings
from collections.abc import Callable
from pathlib import PurePosixPath

from covenant.shell.inline.python_library import FOREIGN, DottedName, Library, as_list, attempt, is_known, text_of
from covenant.shell.invocation import Invocation
from covenant.shell.programs.printers import format_once
from covenant.shell.values import UNKNOWN

_HOLE = "_unknown_to_pdks_"  # Parses both inside a string and outside one.
_MAX_CODE = 1 << 20
_MAX_ITEMS = 2000
_MAX_DEPTH = 8
_MAX_RECURSIVE_STEPS = 3000
_MAX_LENGTH = 1 << 16
_MUTATORS = "append extend insert update add pop popitem setdefault clear remove discard sort reverse"
_COMPARISONS: dict[type, Callable[..., object]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.In: lambda left, right: left in right,
    ast.NotIn: lambda left, right: left not in right,
}

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def follow(call: Invocation, code: str, args: list[str]) -> None:
    module = _parse(code)
    if module is None:
        call.unreadable(code)
        return
    walker = _Walker(Library(call, args), _flags(module))
    walker.block(module.body)
    walker.run_uncalled()
    if walker.library.lost:
        constants = [node for node in ast.walk(module) if isinstance(node, ast.Constant)]
        strings = [constant.value for constant in constants if constant not in walker.read]
        walker.library.hand([*strings, *walker.built, *args])


def _parse(code: str) -> ast.Module | None:
    if len(code) >= _MAX_CODE:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code.replace(UNKNOWN, _HOLE))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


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
        self.library = library
        self.flags = flags
        self.variables: dict[str, object] = {}
        self.read: set[ast.AST] = set()  # What only names a file to read.
        self.built: list[object] = []  # Values kept in variables, which code that is not followed can reach.
        self.uncalled: dict[Function, None] = {}
        self.returned: list[object] = []
        self.running: list[Function] = []
        self.recursive_steps = 0  # Taken inside a function that has called itself.

    def block(self, statements: list[ast.stmt]) -> bool:
        """Whether the end may be reached."""
        return all(self._statement(statement) for statement in statements)

    def _statement(self, node: ast.stmt) -> bool:
        """Whether the next statement may be reached."""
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
                self.variables[node.name] = node
                self.uncalled[node] = None
            case ast.If():
                return self._if(node)
            case ast.For(target=target, iter=source, body=body, orelse=orelse):
                for item in self._items(source):
                    self._bind([target], item)
                    self.block(body)
                self.block(orelse)
            case ast.With():
                return self._with(node)
            case ast.Return(value=value):
                self.returned.append(value and self.value(value))
            case ast.Expr(value=ast.Name(id=name)) if _HOLE in name:
                self.library.lost = True
            case _:
                self._children(node)
        return not isinstance(node, (ast.Continue, ast.Break, ast.Return, ast.Raise))

    def _with(self, node: ast.With) -> bool:
        for item in node.items:
            value = self.value(item.context_expr)
            if item.optional_vars:
                self._bind([item.optional_vars], value)
            else:
                self._bind([], value)
        return self.block(node.body)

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
            full = alias.name
            if isinstance(node, ast.ImportFrom):
                full = f"{node.module}.{alias.name}"
            if alias.asname or isinstance(node, ast.ImportFrom):
                self.variables[alias.asname or alias.name] = DottedName(full)
            else:
                package = full.partition(".")[0]
                self.variables[package] = DottedName(package)
            self.library.imported(full)

    def _bind(self, targets: list[ast.expr], value: object) -> None:
        if isinstance(value, (str, PurePosixPath)):
            self.built.append(value)
        for target in targets:
            if isinstance(target, ast.Name):
                self.variables[target.id] = value
            elif isinstance(target, (ast.Tuple, ast.List)):
                parts = [UNKNOWN] * len(target.elts)
                if isinstance(value, list) and len(value) == len(target.elts):
                    parts = value
                for element, part in zip(target.elts, parts, strict=False):
                    self._bind([element], part)
            else:
                self._children(target)
                self._forget(getattr(target, "value", None))

    def _forget(self, container: ast.AST | None) -> None:
        """A list or dict that is changed in place may now hold anything besides what it held."""
        if not isinstance(container, ast.Name):
            return
        held = self.variables.get(container.id)
        if isinstance(held, list) and held[-1:] != [UNKNOWN]:
            held.append(UNKNOWN)
        elif isinstance(held, dict):
            held[UNKNOWN] = UNKNOWN

    def _if(self, node: ast.If) -> bool:
        truth = self._truth(node.test)
        if truth is not None:
            return self.block(node.body if truth else node.orelse)
        before = dict(self.variables)
        body_ends = self.block(node.body)
        after_body = self.variables
        self.variables = before
        otherwise_ends = self.block(node.orelse)
        for name, value in after_body.items():
            other = self.variables.setdefault(name, value)
            if other is not value and not isinstance(other, DottedName):
                self.variables[name] = UNKNOWN
        return body_ends or otherwise_ends

    def _truth(self, node: ast.expr) -> bool | None:
        value = self.value(node)
        flagged = self.flags and any(isinstance(each, ast.Name) and each.id in self.flags for each in ast.walk(node))
        if flagged or not is_known(value):
            return None
        return bool(value)

    def _items(self, node: ast.expr) -> list[object]:
        items = self.library.items(self.value(node))
        if len(items) <= _MAX_ITEMS:
            return items
        self.built += items
        return [*items[:_MAX_ITEMS], UNKNOWN]

    def run_uncalled(self) -> None:
        """Methods and callbacks, whose arguments are not known."""
        while self.uncalled:
            self._apply(next(iter(self.uncalled)), [], {}, defaults=False)

    def _apply(
        self, function: Function, args: list[object], keywords: dict[str, object], defaults: bool = True
    ) -> object:
        self.uncalled.pop(function, None)
        recursed_enough = function in self.running and self.recursive_steps > _MAX_RECURSIVE_STEPS
        if recursed_enough or len(self.running) > _MAX_DEPTH:
            self.library.lost = True
            return UNKNOWN
        parameters = self._parameters(function.args, args, defaults)
        outer_variables, outer_returned = self.variables, self.returned
        self.variables = self.variables | parameters | keywords
        self.returned = returned = []
        self.running.append(function)
        if isinstance(function, ast.Lambda):
            returned.append(self.value(function.body))
        else:
            self.block(function.body)
        self.running.pop()
        self.variables, self.returned = outer_variables, outer_returned
        if len(returned) == 1:
            return returned[0]
        return UNKNOWN

    def _parameters(self, signature: ast.arguments, args: list[object], defaults: bool) -> dict[str, object]:
        bound: dict[str, object] = {each.arg: UNKNOWN for each in ast.walk(signature) if isinstance(each, ast.arg)}
        positional = [each.arg for each in signature.posonlyargs + signature.args]
        if defaults:
            for name, default in zip(reversed(positional), reversed(signature.defaults), strict=False):
                bound[name] = self.value(default)
        bound.update(zip(positional, args, strict=False))
        return bound

    def value(self, node: ast.expr) -> object:
        self.library.call.overlay.budget.spend()
        if len(set(self.running)) < len(self.running):
            self.recursive_steps += 1
        match node:
            case ast.Constant(value=str(text)):
                return text.replace(_HOLE, UNKNOWN)
            case ast.Constant(value=constant):
                return constant
            case ast.Name(id=name):
                return self.library.passed(self._named(name))
            case ast.Attribute(value=owner, attr=name):
                return self.library.passed(self.library.attribute(self.value(owner), name))
            case ast.Call():
                return self._call(node)
            case ast.List(elts=elements) | ast.Tuple(elts=elements) | ast.Set(elts=elements):
                return self._sequence(elements)
            case ast.Dict(keys=keys, values=values):
                pairs = zip(keys, values, strict=True)
                return {text_of(key and self.value(key)): self.value(each) for key, each in pairs}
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

    def _named(self, name: str) -> object:
        if _HOLE in name:
            return UNKNOWN
        if name == "__name__":
            return "__main__"
        return self.variables.get(name, DottedName(name))

    def _sequence(self, elements: list[ast.expr]) -> list[object]:
        items = []
        for element in elements:
            if isinstance(element, ast.Starred):
                items += self._items(element.value)
            else:
                items.append(self.value(element))
        return items

    def _operation(self, node: ast.expr) -> object:
        match node:
            case ast.BinOp(left=left, op=op, right=right):
                return _combine(self.value(left), op, self.value(right))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                truth = self._truth(operand)
                return UNKNOWN if truth is None else not truth
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() as number)):
                return -number
            case ast.BoolOp(op=op, values=values):
                return _logical([self.value(each) for each in values], decisive=isinstance(op, ast.Or))
            case ast.Compare(left=left, ops=[op], comparators=[right]) if type(op) in _COMPARISONS:
                sides = [self.value(left), self.value(right)]
                if is_known(sides):
                    return attempt(_COMPARISONS[type(op)], sides)
            case ast.Subscript(value=owner, slice=index):
                return self._subscript(self.value(owner), index)
            case ast.NamedExpr(target=target, value=value):
                self._bind([target], self.value(value))
                return self.variables[target.id]
            case _:
                self._children(node)
        return UNKNOWN

    def _subscript(self, owner: object, index: ast.expr) -> object:
        if isinstance(index, ast.Slice):
            keys = [bound and self.value(bound) for bound in (index.lower, index.upper, index.step)]
            key: object = slice(*keys)
        else:
            key = self.value(index)
            keys = [key]
        if owner is FOREIGN:
            return FOREIGN
        if not isinstance(owner, (str, list, dict)) or not is_known(keys) or UNKNOWN in owner:
            return UNKNOWN
        return attempt(operator.getitem, [owner, key])

    def _comprehension(self, element: ast.expr, loops: list[ast.comprehension]) -> list[object]:
        if not loops:
            return [self.value(element)]
        loop, *inner_loops = loops
        results = []
        for item in self._items(loop.iter):
            self._bind([loop.target], item)
            truths = [self._truth(condition) for condition in loop.ifs]
            if False not in truths:
                results += self._comprehension(element, inner_loops)
            if None in truths and results[-1:] != [UNKNOWN]:
                results.append(UNKNOWN)
        return results

    def _call(self, node: ast.Call) -> object:
        target, method = node.func, ""
        if isinstance(node.func, ast.Attribute):
            target, method = node.func.value, node.func.attr
        # A function that is called by its name has not been passed anywhere, as `value` would note.
        callee = self._named(target.id) if isinstance(target, ast.Name) else self.value(target)
        args = self._sequence(node.args)
        keywords = {each.arg or "**": self.value(each.value) for each in node.keywords}
        if isinstance(callee, Function) and not method:
            return self._apply(callee, args, keywords)
        if method in _MUTATORS.split():
            self._forget(target)
        opened = self.library.opened
        result = self.library.invoke(callee, method, args, keywords)
        if self.library.opened > opened:
            self.read.update(ast.walk(node))
        return result


def _combine(left: object, op: ast.operator, right: object) -> object:
    if isinstance(op, ast.Div) and not isinstance(left, (int, float)) and not isinstance(right, (int, float)):
        return PurePosixPath(text_of(left)[:_MAX_LENGTH], text_of(right)[:_MAX_LENGTH])
    if isinstance(op, ast.Add) and isinstance(left, list) and isinstance(right, list):
        return (left + right)[:_MAX_LENGTH]
    if isinstance(op, ast.Add) and (isinstance(left, str) or isinstance(right, str)):
        return (text_of(left) + text_of(right))[:_MAX_LENGTH]
    if isinstance(op, ast.Mod) and isinstance(left, str):
        return format_once(left, [text_of(each) for each in reversed(as_list(right))])
    return UNKNOWN


def _logical(operands: list[object], decisive: bool) -> object:
    """The result of `or`, which a true operand decides, or of `and`, which a false one does."""
    for operand in operands:
        if is_known(operand) and bool(operand) == decisive:
            if isinstance(operand, bool) or is_known(operands):
                return operand
            return UNKNOWN
    if is_known(operands):
        return operands[-1]
    return UNKNOWN
