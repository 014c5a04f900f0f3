"""Escape analysis for a table of lists and dicts: whether any code could get to write to it."""

import ast
from types import FunctionType

from exactdelina.base.layout import words
from exactdelina.game.frontend.usage import Usage

# These give items of their argument, or a new collection of those.
_PICKING, _COPYING = words("choice max min"), words("list tuple sorted reversed")
_READING = {
    *_PICKING,
    *_COPYING,
    *words("sum len any all bool set frozenset Counter dict enumerate zip choices sample"),
    *(f"numpy.{name}" for name in words("sum max min amax amin any all sort count_nonzero")),
}
_DEEPEST_CALL = 3


class Escapes:
    """It follows each use of a table.

    A value's depth is the number of levels of the table's containers that it has. A value is safe
    if all that is done with it leaves those containers as they are. At depth 0 it is immutable, and
    so is always safe.
    """

    def __init__(self, usage: Usage, calls: int = _DEEPEST_CALL) -> None:
        self._usage, self._calls = usage, calls
        self._followed: set[tuple[str, int]] = set()

    def only_reads(self, name: str, depth: int) -> bool:
        """Tell whether each use of a global is safe."""
        uses = self._usage.uses[name]
        return all(isinstance(x.ctx, ast.Load) and self._is_safe(x, depth) for x in uses)

    def _is_safe_in(self, target: ast.AST, depth: int) -> bool:
        """Tell whether a value stays safe once it has been assigned to a target."""
        usage = self._usage
        if depth <= 0:
            return True
        if isinstance(target, ast.Tuple | ast.List):
            return all(self._is_safe_in(part, depth - 1) for part in target.elts)
        if not isinstance(target, ast.Name) or not self._is_local(target.id):
            return False
        if (target.id, depth) in self._followed:
            return True
        self._followed.add((target.id, depth))
        return all(
            not isinstance(usage.parent[x], ast.AugAssign) or usage.parent[x].target is not x  # type: ignore[attr-defined]
            for x in usage.uses[target.id]
        ) and all(self._is_safe(x, depth) for x in usage.loads(target.id))

    def _is_local(self, name: str) -> bool:
        scope = self._usage.scope
        is_own = name in scope.hidden and name not in {*scope.globals, *scope.cells, *scope.fixed}
        return name in scope.variables or is_own

    def _is_safe(self, node: ast.AST, depth: int) -> bool:
        usage = self._usage
        if depth <= 0 or node in usage.printed:
            return True
        match around := usage.parent[node]:
            case ast.Subscript(value, index, ast.Load()) if value is node:
                is_copy = isinstance(index, ast.Slice)
                return depth == 1 or self._is_safe(around, depth - (not is_copy))
            case ast.Compare() | ast.If() | ast.While() | ast.UnaryOp(ast.Not()):
                return True
            case ast.For(target) | ast.comprehension(target):
                return self._is_safe_in(target, depth - 1)
            case ast.Assign([target]):
                return self._is_safe_in(target, depth)
            case ast.keyword("weights" | "cum_weights" | "p"):
                call: ast.Call = usage.parent[around]  # type: ignore[assignment]
                return usage.scope.standard_name(call.func) in ("choices", "choice")
            case ast.Call(_, args) if node in args:
                return self._is_safe_argument(around, args.index(node), depth)
        if not (called := usage.method_call(node)):
            return False
        if called[0] == "items" and depth > 1:  # its pairs are one more level
            return self._is_safe(called[1], depth + 1)
        after = {"get": depth - 1, "values": depth * (depth > 1), "copy": depth * (depth > 1)}
        is_plain = called[0] in ("count", "index", "items", "keys")
        return is_plain or (called[0] in after and self._is_safe(called[1], after[called[0]]))

    def _is_safe_argument(self, call: ast.Call, place: int, depth: int) -> bool:
        scope = self._usage.scope
        if name := scope.standard_name(call.func):
            if name == "len" or (
                depth == 1 and name in _READING and self._only_takes_items(call, name)
            ):
                return True
            is_alone = len(call.args) == 1 and not call.keywords
            after = depth - (name in _PICKING)
            return is_alone and name in _PICKING | _COPYING and self._is_safe(call, after)
        function = scope.resolve(call.func)
        inner = self._calls and type(function) is FunctionType and scope.survey.scope(function)
        if not inner or any(isinstance(x, ast.Starred) for x in call.args):
            return False
        names = [x.arg for x in (*inner.tree.args.posonlyargs, *inner.tree.args.args)]
        callee = Escapes(Usage(inner, inner.body), self._calls - 1)
        return place < len(names) and callee._is_safe_in(ast.Name(names[place]), depth)

    def _only_takes_items(self, call: ast.Call, name: str) -> bool:
        """Tell whether a built-in reads the items, and never gives the container itself.

        `max(a, b)` gives one of its arguments, and `sum(x, start)` may give the second.
        """
        return len(call.args) == 1 or name in ("zip", "choices", "sample")
