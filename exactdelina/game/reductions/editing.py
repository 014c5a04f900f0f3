"""`Editor`: a function's body as the reductions change it, with the facts about its nodes."""

import ast
from collections.abc import Callable, Iterator
from typing import Any

from exactdelina.game.analysis.facts.facts import Facts
from exactdelina.game.analysis.values import BOOL, INTEGERS, WHOLE, Flow, Position, position
from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.frontend.syntax import Changes
from exactdelina.game.frontend.usage import Usage
from exactdelina.game.runtime.assumptions import Assumption


class Editor:
    """`objects` are those that the new code refers to by number, as `_ed_objects[n]`."""

    def __init__(
        self,
        scope: Scope,
        facts: Facts,
        holds: Callable[[Assumption], bool],
        objects: list[Any],
        is_root: bool,
    ) -> None:
        self.scope, self.facts, self.holds, self.is_root = scope, facts, holds, is_root
        self.usage = Usage(scope, [syntax.copied(statement) for statement in scope.body])
        self.function, self._objects = self.at(scope.tree), objects
        self.answered: dict[str, frozenset[Position]] = {}  # by variables, for each list

    def at(self, node: ast.AST) -> Position:
        return position(self.scope.code.co_filename, node)

    def nodes(self, *classes: type[ast.AST]) -> Iterator[Any]:
        """Give the nodes of these classes, but for those of inner functions."""
        inner = self.usage.inner
        return (x for x in self.usage.nodes if isinstance(x, classes) and x not in inner)

    def constant(self, value: Any, at: ast.AST) -> ast.expr:
        """Give an expression for an object."""
        self._objects.append(value)
        return syntax.expression(f"_ed_objects[{len(self._objects) - 1}]", at)

    def kinds(self, node: ast.expr) -> Flow:
        if isinstance(node, ast.Constant):
            return {int: WHOLE, bool: BOOL}.get(type(node.value), Flow([None]))
        return self.facts.kinds(self.at(node))

    def is_integer(self, node: ast.expr) -> bool:
        return self.kinds(node) <= INTEGERS

    def edited(self, changes: Changes) -> list[ast.stmt]:
        return syntax.changed(self.usage.root, changes).body

    def apply(self, changes: Changes) -> None:
        if changes:
            self.usage = Usage(self.scope, self.edited(changes))
