"""The function that a user has named, where it is not taken from the script's own trials."""

import ast
import inspect
from collections.abc import Mapping
from contextlib import suppress
from inspect import Parameter
from typing import Any

from exactdelina.base.errors import InputError
from exactdelina.game.frontend import syntax
from exactdelina.game.scripts import remaking
from exactdelina.game.scripts.lookup import Code, Lookup
from exactdelina.game.scripts.sources import Source, locals_of


class Named:
    """It is `play`, a method such as `Table.play`, or an inner function such as `main.play`."""

    def __init__(self, source: Source, name: str, path: str) -> None:
        endings = [x for x in source.functions if x.endswith(f".{name}")]
        is_global = name in source.functions or name in syntax.writes_in(source.tree.body)
        is_starred = any(getattr(x, "name", "") == "*" for x in source.nodes) and "." not in name
        if not is_global and len(endings) != 1 and not is_starred:
            choices = ", ".join(endings or source.functions) or "none"
            raise InputError(
                f"{path} has no one function named {name}; its functions are: {choices}"
            )
        self.name = endings[0] if len(endings) == 1 and not is_global else name
        self.source, self.node = source, source.functions.get(self.name)
        self.top, _, self.inner = self.name.partition(".")
        self.is_method = bool(self.inner) and self.top not in source.functions
        self.maker = source.functions.get(f"{self.top}.__init__") if self.is_method else None

    def is_defined(self, code: Code) -> bool:
        return self.top in code.shared

    def maker_parameters(self) -> list[str]:
        return syntax.parameters(self.maker.args)[1:] if self.maker else []

    def _outer_variables(self) -> set[str]:
        if not self.inner or self.is_method or not self.node:
            return set()
        used = {x.id for x in syntax.reads(self.node)} - locals_of(self.node) - {self.inner}
        return used & locals_of(self.source.functions[self.top])

    def parameters(self) -> list[str]:
        """Give all the names to which a value can be given, other than globals."""
        own = syntax.parameters(self.node.args) if self.node else []
        names = *own, *self.maker_parameters(), *sorted(self._outer_variables())
        return [name for name in names if name not in ("self", "cls")]

    def signature(self, code: Code) -> Mapping[str, Parameter]:
        if not self.inner:
            with suppress(TypeError, ValueError):
                return inspect.signature(code.shared.get(self.name)).parameters  # type: ignore[arg-type]
        return {name: Parameter(name, Parameter.KEYWORD_ONLY) for name in self.parameters()}

    def definitions(self, lookup: Lookup) -> set[ast.AST]:
        """Give each that has the name, or else those that the global of that name stands for."""
        if not self.node:
            return {x.node for x in lookup.definitions(lookup.main().shared.get(self.name), 2)}
        scope = self.source.scope_of(self.node)
        alike = (x for x in self.source.definitions if getattr(x, "name", "") == self.node.name)
        return {x for x in alike if self.source.scope_of(x) is scope}

    def function(self, code: Code, values: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
        """Give the function, and those of the values that are still to be passed to it."""
        if self.inner and self.node and not self.is_method:
            for name in sorted(self._outer_variables() - values.keys()):
                raise InputError(f"`{name}` belongs to {self.top}; give {name}=VALUE")
            free = {name: values[name] for name in sorted(self._outer_variables())}
            rest = {name: value for name, value in values.items() if name not in free}
            return remaking.detached(self.node, code, free), rest
        if not callable(found := code.shared.get(self.top)):
            raise InputError(f"{self.top} is not a function by the time that the trials begin")
        if not self.is_method or not self.node:
            return found, dict(values)
        if any(ast.unparse(x) in ("staticmethod", "classmethod") for x in self.node.decorator_list):
            return getattr(found, self.inner), dict(values)
        return self._on_a_new_object(self.node, code, values), dict(values)

    def _on_a_new_object(
        self, method: ast.FunctionDef, code: Code, values: Mapping[str, Any]
    ) -> Any:
        passed = []
        for node in self.maker, method:
            names = [x.arg for x in node.args.args[1:]] if node else []
            required = names[: len(names) - len(node.args.defaults)] if node else []
            for missing in (x for x in required if x not in values):
                raise InputError(f"{self.name} needs {missing}; give {missing}=VALUE")
            given = (x for x in values if node and x in syntax.parameters(node.args))
            passed.append(", ".join(f"{x}={x}" for x in given))
        line = f"return {self.top}({passed[0]}).{self.inner}({passed[1]})"
        return remaking.function_of(self.inner, values, [line], code, {}, method.lineno)
