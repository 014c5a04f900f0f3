"""How much of a value the code can see. What it cannot see need not tell states apart."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from exactdelina.base.layout import words
from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.frontend.syntax import UNKNOWN

ORDER_FREE = {
    *words("sum max min sorted len any all bool choice"),
    *(f"numpy.{name}" for name in words("sum max min amax amin any all sort count_nonzero")),
}
_SHAPES = {"set": "set", "frozenset": "set", "Counter": "counts", "list": "list", "tuple": "list"}
_ORDER_FREE_METHODS = {
    "list": words("count sum max min any all append remove clear"),
    "set": words("add discard remove clear update issubset issuperset isdisjoint"),
    "counts": words("get total"),
}
_COMPARING = words("__eq__ __ne__ __lt__ __le__ __gt__ __ge__")
_IN = ast.In, ast.NotIn
_DISPLAYS = ast.Constant | ast.List | ast.Tuple | ast.Set | ast.Dict | ast.ListComp | ast.SetComp
_COLLECTIONS = list, tuple, set, frozenset, dict, str, range


class Usage:
    """It analyses the statements `body`, which are those of `scope` or a copy of them."""

    def __init__(self, scope: Scope, body: list[ast.stmt]) -> None:
        self.scope, self.root = scope, ast.Module(body, [])
        self.nodes = list(ast.walk(self.root))
        self.parent = {part: node for node in self.nodes for part in ast.iter_child_nodes(node)}
        self.uses = defaultdict[str, list[ast.Name]](list)
        for node in self.nodes:
            if isinstance(node, ast.Name):
                self.uses[node.id].append(node)
        self.printed: set[ast.AST] = set()  # any value would do there
        self.shown: set[ast.AST] = set()  # any integer would do there
        if not scope.survey.defines("__str__", "__repr__", "__format__"):
            for node in self.nodes:
                match node:
                    case ast.Expr(ast.Call(callee, args, options)):
                        if scope.standard_name(callee) == "print":
                            for arg in args if all(x.arg != "file" for x in options) else ():
                                self._printing(arg)
        self._unordered: dict[tuple[str, str], bool] = {}

    def _printing(self, node: ast.expr, formatted: bool = False) -> None:
        match node:
            case ast.Name():
                (self.shown if formatted else self.printed).add(node)
            case ast.JoinedStr(parts):
                for part in parts:
                    if isinstance(part, ast.FormattedValue):
                        self._printing(part.value, formatted or part.format_spec is not None)
            case ast.Call(callee, [value], []) if self.scope.standard_name(callee) == "str":
                self._printing(value)
            case ast.Call(ast.Attribute(ast.Constant(str(text)), "format"), values):
                for value in values:
                    self._printing(value, bool(re.search(r"{[^}]*[:.[]", text)))
            case ast.BinOp(ast.Constant(str()), ast.Mod(), right):
                for value in right.elts if isinstance(right, ast.Tuple) else [right]:
                    self._printing(value, True)
            case ast.BinOp(left, ast.Add() | ast.Sub(), right):
                self._printing(left, True)
                self._printing(right, True)

    def assignments(self, name: str) -> list[ast.Assign]:
        """Give all the assignments to a variable, or none if anything else binds it."""
        stores = [self.parent[x] for x in self.uses[name] if not isinstance(x.ctx, ast.Load)]
        plain = [x for x in stores if isinstance(x, ast.Assign) and len(x.targets) == 1]
        is_private = name in self.scope.variables and name not in self.scope.parameters
        others = (x for x in self.nodes if isinstance(x, ast.arg | ast.pattern | ast.alias))
        hidden = any(name in vars(x).values() for x in others)
        return plain if is_private and not hidden and len(plain) == len(stores) else []

    def whole_number(self, node: ast.AST | None) -> int | None:
        """Give the value of a literal integer, or of a name that always stands for one."""
        match node:
            case ast.UnaryOp(ast.USub(), inner):
                return None if (found := self.whole_number(inner)) is None else -found
            case ast.Name(name) if name not in self.scope.hidden:
                return value if type(value := self.scope.resolve(node)) is int else None
        return syntax.whole_constant(node)

    def only_looks_in(self, node: ast.AST, depth: int = 3) -> bool:
        """Tell whether all that is asked of this list is which values are in it."""
        around = self.parent[node]
        match around:
            case ast.Compare(_, [ast.In() | ast.NotIn()], [right]):
                return right is node
            case ast.Call(callee, args, []) if depth and node in args:
                function = self.scope.resolve(callee)
                inner = type(function) is FunctionType and self.scope.survey.scope(function)
                if inner and not any(isinstance(x, ast.Starred) for x in args):
                    names = [x.arg for x in (*inner.tree.args.posonlyargs, *inner.tree.args.args)]
                    name, usage = (*names[args.index(node) :], "")[0], Usage(inner, inner.body)
                    return name in inner.variables and all(
                        usage.only_looks_in(x, depth - 1) for x in usage.uses[name]
                    )
        taker = self.taken_by(node)
        return taker in ("max", "min") or (taker == "set" and self.ignores_order(around, "set"))

    def loads(self, name: str) -> list[ast.Name]:
        return [x for x in self.uses[name] if isinstance(x.ctx, ast.Load)]

    def appends(self, name: str) -> Iterator[tuple[ast.Name, ast.Expr, ast.expr]]:
        """Give each statement that appends to a variable, with the name in it and the value."""
        for load in self.loads(name):
            if (called := self.method_call(load)) and called[0] == "append":
                match self.parent[called[1]]:
                    case ast.Expr(ast.Call(_, [value], [])) as line if (
                        type(value) is not ast.Starred
                    ):
                        yield load, line, value

    def method_call(self, node: ast.AST) -> tuple[str, ast.Call] | None:
        """Give the method that is called on the node."""
        around = self.parent[node]
        call = self.parent.get(around)
        if isinstance(around, ast.Attribute) and isinstance(call, ast.Call) and call.func is around:
            return around.attr, call
        return None

    def taken_by(self, node: ast.AST) -> str:
        """Give the standard function whose only argument the node is, with no `key`."""
        call = self.parent[node]
        if (
            isinstance(call, ast.Call)
            and call.args == [node]
            and all(option.arg in ("reverse", "default") for option in call.keywords)
        ):
            return self.scope.standard_name(call.func)
        return ""

    def ignores_order(self, node: ast.AST, shape: str = "list") -> bool:
        """Tell whether the order is unseen, for a new collection of like ints or strings."""
        around, taker = self.parent[node], self.taken_by(node)
        if node in self.printed or taker in ORDER_FREE:
            return True
        if taker in _SHAPES:
            return self.ignores_order(around, _SHAPES[taker])
        if called := self.method_call(node):
            if shape == "counts" and called[0] in ("values", "keys"):
                return self.ignores_order(called[1])
            is_plain = not called[1].args[1:] and not called[1].keywords
            return called[0] in _ORDER_FREE_METHODS[shape] and is_plain
        match around:
            case ast.Compare(_, [ast.In() | ast.NotIn()], [right]) if right is node:
                return True
            case ast.Compare(_, [_], [right]) if syntax.whole_constant(right) is not None:
                return self.ignores_order(around)  # an array, compared element by element
            case ast.Compare(_, [ast.Eq() | ast.NotEq() | ast.LtE() | ast.GtE()]):
                return shape != "list"
            case ast.BinOp() if shape == "set":
                return self.ignores_order(around, shape)
            case ast.Subscript(value, _, ast.Load()) if value is node:
                return shape == "counts"
            case ast.If() | ast.While() | ast.UnaryOp(ast.Not()):
                return True
            case ast.comprehension(ast.Name(name), source, tests) if source is node:
                return self._is_filter(self.parent[around], name, tests)
            case ast.Assign([ast.Name(name)]):
                # Under another name, the list may change again after it is sorted.
                is_sorted = not isinstance(node, ast.Name) and self._is_sorted_next(around, name)
                return is_sorted or self.ignores_order_of(name, shape)
        return False

    def ignores_order_of(self, name: str, shape: str = "list") -> bool:
        if (name, shape) not in self._unordered:
            self._unordered[name, shape] = False  # for a value that is made from itself
            self._unordered[name, shape] = bool(self.assignments(name)) and all(
                self.ignores_order(load, shape) for load in self.loads(name)
            )
        return self._unordered[name, shape]

    def _is_filter(self, node: Any, name: str, tests: list[ast.expr]) -> bool:
        """Tell whether it is a comprehension that only keeps, counts or compares the values."""
        if not isinstance(node, ast.ListComp | ast.GeneratorExp) or len(node.generators) > 1:
            return False
        keeps = isinstance(node.elt, ast.Name) and node.elt.id == name
        counts = isinstance(node.elt, ast.Compare) or syntax.whole_constant(node.elt) is not None
        inner = (part for test in (node.elt, *tests) for part in ast.walk(test))
        return (keeps or counts) and not any(map(self._may_act, inner)) and self.ignores_order(node)

    def _may_act(self, node: ast.AST) -> bool:
        """Tell whether it may have an effect, or raise for one value and not for another."""
        if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Add | ast.Sub | ast.Mult):
            return (self.whole_number(node.right) or 0) <= 0
        if isinstance(node, ast.Compare):  # it may run a user's method, or use up an iterator
            methods = (x for name in _COMPARING for x in self.scope.survey.methods.get(name, ()))
            files = (x.__code__.co_filename for x in methods if type(x) is FunctionType)
            is_literal = all(map(syntax.is_literal, node.comparators))
            if not is_literal and any(file != "<string>" for file in files):  # not a dataclass's
                return True
            pairs = zip(node.ops, node.comparators, strict=True)
            return any(type(op) in _IN and not self._is_collection(x) for op, x in pairs)
        if isinstance(node, ast.Attribute):
            survey = self.scope.survey
            is_computed = any(isinstance(x, property) for x in survey.methods.get(node.attr, ()))
            return is_computed or survey.defines("__getattr__", "__getattribute__")
        return isinstance(node, ast.Call | ast.NamedExpr | ast.Subscript)

    def _is_collection(self, node: ast.expr, depth: int = 2) -> bool:
        """Tell whether it is surely one of Python's own containers."""
        if isinstance(node, ast.Name) and depth and (found := self.assignments(node.id)):
            return all(
                isinstance(x.targets[0], ast.Name) and self._is_collection(x.value, depth - 1)
                for x in found
            )
        if isinstance(node, ast.Call):
            return self.scope.standard_name(node.func) in (*_SHAPES, "sorted", "range", "sample")
        return isinstance(node, _DISPLAYS) or type(self.scope.resolve(node)) in _COLLECTIONS

    def _is_sorted_next(self, statement: ast.stmt, name: str) -> bool:
        for block in vars(self.parent[statement]).values():
            if isinstance(block, list) and statement in block[:-1]:
                match block[block.index(statement) + 1]:
                    case ast.Expr(ast.Call(ast.Attribute(ast.Name(same), "sort"), [], options)):
                        return same == name and all(
                            x.arg == "reverse" and isinstance(x.value, ast.Constant)
                            for x in options
                        )
        return False

    def shows_order_of_sets(self) -> bool:
        for node in self.nodes:
            match node:
                case ast.Set() | ast.SetComp():
                    made: ast.AST = node
                case ast.Name("set" | "frozenset"):
                    made = self.parent[node]
                    if not isinstance(made, ast.Call) or made.func is not node:
                        return True
                case ast.Call(ast.Attribute(_, "keys" | "items")):
                    made = self.parent[node]
                    if not isinstance(made, ast.BinOp | ast.AugAssign):
                        continue
                case _:
                    continue
            if not self.ignores_order(made, "set"):
                return True
        return False

    def keys_read(self, name: str) -> Iterator[Any]:
        """Give the key for each use of a dict, or UNKNOWN where that is not a literal."""
        for use in self.uses[name]:
            match self.parent[use]:
                case ast.Subscript(value, ast.Constant(key)) if value is use:
                    yield key
                case _:
                    yield UNKNOWN
