"""What the names in a function refer to, and which of its calls may draw.

Only speed and the merging of states rest on `may_draw`. A draw that it misses is still
intercepted, and is explored by replay.
"""

import ast
import builtins
import collections
import functools
import inspect
from collections.abc import Callable, Mapping
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from exactdelina.base.layout import words
from exactdelina.game.frontend import normal_form, source, syntax
from exactdelina.game.frontend.syntax import UNKNOWN
from exactdelina.game.runtime import support
from exactdelina.game.runtime.alike import hooks_of
from exactdelina.game.runtime.draws import patches, standard
from exactdelina.game.runtime.draws.explosions import added_up
from exactdelina.game.runtime.heap.reach import Reach
from exactdelina.game.runtime.origins import owner, owner_of_module
from exactdelina.game.runtime.symbolic import dice_loops

RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_PLAIN_METHODS = {
    *(name for cls in (list, set, str, int, float) for name in dir(cls)),
    *(name for cls in (collections.Counter, collections.deque) for name in dir(cls)),
    *words("sum max min any all mean tolist item astype argmax argmin cumsum reshape"),
}
_MODELS = support.construct, added_up, *dice_loops.MODELS  # ours, but cut into steps
_STANDARD = words("builtins collections copy itertools math numpy exactdelina")


class DebugInfo(NamedTuple):
    """It says what a variable of the steps shows of the user's own variable `name`.

    `held` gets that from the steps' variables, and `real` from the value in a real trial. Either
    is None where it cannot be had.
    """

    label: str
    name: str
    held: Callable[[Mapping[str, Any]], Any] | None
    real: Callable[[Any], Any] | None


class WholeProgram:
    """It holds what static analysis finds in the user's code as a whole."""

    def __init__(self, reach: Reach) -> None:
        self.reach, self.names = reach, reach.names
        self.methods = collections.defaultdict[str, list[Any]](list)
        for cls in reach.classes:
            for name, value in vars(cls).items():
                self.methods[name].append(value)
        self.shuffles = any("shuffle" in name for name in reach.used_names) or any(
            patches.draw_name(x) == "shuffle" for x in reach.draws
        )
        self.has_hooks = reach.has_library or any(map(hooks_of, reach.classes))
        self.has_hooks |= any(type(x) is property for found in self.methods.values() for x in found)
        # A comparison of unknown values may give something other than a bool.
        self.may_override = self.has_hooks or "numpy" in reach.homes
        # The lines that may deal from a lazy list, or change a reduced cell, with their files.
        self.stepped_lines: set[tuple[str, int]] = set()
        self._scopes: dict[Any, Scope | None] = {}
        self._draws: dict[Any, bool] = {}

    def scope(self, function: FunctionType) -> "Scope | None":
        """Give a function's scope, or None if it cannot be cut into steps."""
        lasting = id(function) in self.reach.constants.by_id
        key = id(function) if lasting else (function.__code__, id(function.__globals__))
        if key not in self._scopes:
            tree = self.definition(function)
            self._scopes[key] = Scope(self, function, tree, lasting) if tree else None
        return self._scopes[key]

    def definition(self, function: FunctionType) -> source.Definition | None:
        """Give the syntax tree of a function that can be cut into steps."""
        code = function.__code__
        is_own = owner(code.co_filename) == "user" or function in _MODELS
        return source.definition(function) if is_own and not code.co_flags & RESUMABLE else None

    def may_draw(self, callee: Any) -> bool:
        if patches.draw_name(callee):
            return True
        if type(callee) in (MethodType, classmethod, staticmethod):
            return self.may_draw(callee.__func__)
        if type(callee) is functools.partial:
            return self.may_draw(callee.func)
        home = getattr(callee, "__module__", None) or "builtins"
        if type(callee) is FunctionType and owner(callee.__code__.co_filename) == "user":
            return self._function_may_draw(callee)
        if isinstance(callee, type) and owner_of_module(home) == "user":
            makers = (getattr(callee, name, None) for name in ("__init__", "__post_init__"))
            return any(map(self.may_draw, makers))
        if hasattr(getattr(callee, "__wrapped__", None), "cache_info"):
            return False
        return owner_of_module(home) != "python" or home.startswith(("secrets", "exactdelina.game"))

    def _function_may_draw(self, function: FunctionType) -> bool:
        if (scope := self.scope(function)) is None:
            return not function.__code__.co_flags & RESUMABLE and bool(self.reach.draws)
        if scope not in self._draws:
            self._draws[scope] = True  # for a recursive call
            lines = range(scope.tree.lineno, (scope.tree.end_lineno or 0) + 1)
            self._draws[scope] = any(
                (scope.code.co_filename, line) in self.stepped_lines for line in lines
            ) or any(scope.may_draw(x) for x in ast.walk(scope.tree) if isinstance(x, ast.Call))
        return self._draws[scope]

    def step_through(self, lines: set[tuple[str, int]]) -> None:
        """Have the functions with these lines cut into steps, as if they drew."""
        self.stepped_lines |= lines
        self._draws.clear()

    def method_may_draw(self, name: str) -> bool:
        if name in standard.NAMES or (name == "pop" and self.shuffles):
            return True
        if name in self.methods:
            return any(map(self.may_draw, self.methods[name]))
        return name not in _PLAIN_METHODS

    def is_plain_method(self, name: str) -> bool:
        """Tell whether looking it up runs none of the user's code, and always gives the same."""
        if name in self.names.set_attributes or self.defines("__getattr__", "__getattribute__"):
            return False
        return all(type(x) is FunctionType for x in self.methods.get(name, ()))

    def defines(self, *names: str) -> bool:
        return any(type(x) is FunctionType for name in names for x in self.methods.get(name, ()))


class Scope:
    """A scope has the names of one function.

    `variables` are plain locals. `cells` are shared with inner functions, and are in the state.
    `fixed` cells belong to the heap, and are bound to each step once.
    """

    def __init__(
        self,
        survey: WholeProgram,
        function: FunctionType,
        tree: source.Definition,
        lasting: bool,
        constants: Mapping[str, Any] | None = None,
    ) -> None:
        """Those of the parameters in `constants` that are never rebound stay out of the state."""
        self.survey, self.function, self.tree = survey, function, tree
        self.code = code = function.__code__
        body = tree.body if isinstance(tree.body, list) else [_returning(tree.body)]
        self.parameters = syntax.parameters(tree.args)
        parts = [part for statement in body for part in syntax.in_scope(statement)]
        self.globals = {x for part in parts if isinstance(part, ast.Global) for x in part.names}
        written = syntax.writes_in(body)
        self.reassigned = {part.target.id for part in parts if isinstance(part, ast.NamedExpr)}
        closure = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        self.fixed: dict[str, CellType] = closure if lasting else {}
        for name, value in (constants or {}).items():
            if name not in written and name not in survey.names.set_cells:
                self.fixed[name] = CellType(value)
        self.locals = (written | set(self.parameters)) - self.globals - self.fixed.keys()
        self.locals |= closure.keys() - self.fixed.keys()
        shared = self._captured(body, parts) & set(code.co_cellvars) | closure.keys()
        self.cells = sorted(self.locals & shared)
        self.variables = self.locals - shared
        self._temporaries = 0
        self.origins: dict[str, ast.AST | None] = {}  # None for those that only count
        self.debug_info: dict[
            str, DebugInfo
        ] = {}  # for variables that are not as the user wrote them
        self.body = normal_form.normalised(body, self)

    def fix(self, name: str, cell: CellType) -> None:
        """Take a variable that only ever has one value out of the states."""
        self.fixed = self.fixed | {name: cell}
        self.locals, self.variables = self.locals - {name}, self.variables - {name}

    @property
    def may_see_stop_iteration(self) -> bool:
        """Tell whether the code could tell a generator from a loop.

        A generator turns `StopIteration` into another error, and a loop would not.
        """
        return not self.survey.reach.used_names.isdisjoint(["next", "StopIteration"])

    def is_steady_attribute(self, name: str) -> bool:
        """Tell whether no module's attribute of that name is ever assigned."""
        return name not in self.survey.names.set_attributes and self._is_steady(name)

    def temporary(self, origin: ast.AST | None = None) -> str:
        """Give a new variable. Any `origin` is the expression whose value, or items, it holds."""
        self._temporaries += 1
        self.variables.add(name := f"{syntax.PREFIX}{self._temporaries}")
        if origin:
            self.origins[name] = origin
        return name

    def resolve(self, node: ast.AST) -> Any:
        """Give the value of a name or a module's attribute that never changes, or else UNKNOWN."""
        changed = self.survey.names
        if isinstance(node, ast.Attribute) and self.is_steady_attribute(node.attr):
            base = self.resolve(node.value)
            if base is not UNKNOWN and isinstance(base, ModuleType):
                return vars(base).get(node.attr, UNKNOWN)
        if not isinstance(node, ast.Name) or node.id in self.locals or node.id in self.variables:
            return UNKNOWN
        if node.id.startswith(syntax.PREFIX):
            return support.NAMES.get(node.id.removeprefix(syntax.PREFIX), UNKNOWN)
        if node.id in self.fixed:
            try:
                steady = node.id not in changed.set_cells
                return self.fixed[node.id].cell_contents if steady else UNKNOWN
            except ValueError:
                return UNKNOWN
        if not self._is_steady(node.id):
            return UNKNOWN
        return self.function.__globals__.get(node.id, vars(builtins).get(node.id, UNKNOWN))

    def _is_steady(self, name: str) -> bool:
        reach = self.survey.reach
        if name in reach.names.set_globals:
            return False
        return not reach.has_module or not (
            reach.goes_by_name or name in reach.names.set_attributes
        )

    def standard_name(self, node: ast.AST) -> str:
        """Give the name of the function of Python's or NumPy's that this is, or ""."""
        if isinstance(node, ast.Name) and node.id in self.hidden:
            return ""
        return "" if (value := self.resolve(node)) is UNKNOWN else standard_name_of(value)

    @functools.cached_property
    def hidden(self) -> set[str]:
        """Give names that a comprehension or a lambda binds, and that may hide a global."""
        found = set[str]()
        for node in ast.walk(self.tree):
            if isinstance(node, syntax.Comprehension):
                found |= syntax.targets_of(node)
            elif isinstance(node, ast.Lambda):
                found.update(syntax.parameters(node.args))
        return found

    def may_draw(self, call: ast.Call) -> bool:
        if isinstance(call.func, ast.Constant):  # a guard
            return False
        if isinstance(call.func, ast.Name) and call.func.id.startswith(syntax.PREFIX):
            return (
                call.func.id in ("_ed_turn", "_ed_first", "_ed_settle")
                or call.func.id in self.variables
            )
        if (callee := self.resolve(call.func)) is not UNKNOWN:
            return self.survey.may_draw(callee)
        if isinstance(call.func, ast.Attribute):
            return self.survey.method_may_draw(call.func.attr)
        return True

    def consumer(self, call: ast.Call) -> str:
        """Name the function if it uses up its first argument before it returns, or give ""."""
        match call.func:
            case ast.Attribute(ast.Constant(str()), "join"):
                return "list"
        return name if (name := self.standard_name(call.func)) in normal_form.EAGER else ""

    def _captured(self, body: list[ast.stmt], parts: list[ast.AST]) -> set[str]:
        """Give the names in any inner scope that can outlive the expression that makes it."""
        self.variables = self.locals
        brief: set[ast.AST] = set()
        for call in parts:
            if isinstance(call, ast.Call):
                eager = self.consumer(call)
                brief.update(x for x in call.args[:1] if eager and isinstance(x, ast.GeneratorExp))
                if eager in ("max", "min", "sorted"):
                    brief.update(x.value for x in call.keywords if x.arg == "key")
        found = set[str]()
        for node in (part for statement in body for part in ast.walk(statement)):
            if isinstance(node, syntax.Scoped | ast.GeneratorExp) and node not in brief:
                for inner in ast.walk(node):
                    if isinstance(inner, ast.Name | ast.Nonlocal):
                        found.update([inner.id] if isinstance(inner, ast.Name) else inner.names)
        return found


def standard_name_of(value: Any) -> str:
    """Give the name of a function of Python's or NumPy's, or ""."""
    if name := patches.draw_name(value):
        return name
    home = str(getattr(value, "__module__", "")).partition(".")[0]
    name = getattr(value, "__name__", "") if home in _STANDARD and callable(value) else ""
    return f"numpy.{name}" if name and home == "numpy" else name


def _returning(value: ast.expr) -> ast.stmt:
    return syntax.placed(ast.Return(value), value)
