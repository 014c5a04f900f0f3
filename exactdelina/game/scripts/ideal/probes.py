"""A script's code for an ideal run, in which each call, loop and look at an item is followed."""

import ast
from typing import Any

from exactdelina.game.frontend import syntax
from exactdelina.game.scripts.loops import is_loop
from exactdelina.game.scripts.probes import MARK, Inserter
from exactdelina.game.scripts.sources import last_name, locals_of, root_name

# These give a value that was made somewhere else.
_PASSED_ON = ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.IfExp | ast.NamedExpr


class IdealInserter(Inserter):
    """A call `f(x)` becomes `probe.call(f, x)()`, so that it is still made from its own frame."""

    def copy(self, node: Any) -> Any:
        made = super().copy(node)
        for name in {"annotation", "returns"}.intersection(node._fields):
            setattr(made, name, getattr(node, name) and syntax.copied(getattr(node, name)))
        self._watch_operands(made)
        match made:
            case ast.Subscript() | ast.FormattedValue() | ast.YieldFrom():
                made.value = self._seen(made.value)
            case ast.Compare(ops=[ast.In() | ast.NotIn()]):
                made.comparators = [self._seen(made.comparators[0])]
            case ast.Starred(ctx=ast.Load()):
                around: Any = self.source.parent[node]
                is_zip = last_name(getattr(around, "func", node)) == "zip" and len(around.args) == 1
                made.value = self._call("unzipped" if is_zip else "items", node, node, made.value)
            case ast.Expr() if node in self.source.shown:
                made.value = self._call("show", node, node, made.value)
            case ast.Call():
                if last_name(node.func) == "filter" and len(node.args) == 2:
                    made.args[1] = self._call("loop", node, node, made.args[1])
                inner: Any = self._call("call", node, node)
                inner.args, inner.keywords = [*inner.args, made.func, *made.args], made.keywords
                made.func, made.args, made.keywords = inner, [], []
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                for head in made.generators[:-1]:
                    head.iter = self._call("items", node, node, head.iter)
            case ast.Assert():  # one that a real run could fail by luck is taken to hold
                text = f"with {MARK!r}.unless_lucky(): X"
                return syntax.statements(text, node, X=[made])[0]
        is_filter = isinstance(node, ast.Call) and last_name(node.func) == "filter"
        if isinstance(node, ast.expr) and (is_loop(node) or is_filter):
            return self._call("made", node, node, made)
        return made

    def _watch_operands(self, made: Any) -> None:
        """Follow each value whose contents, truth or identity Python looks at by itself."""

        def known(value: Any, how: str = "known") -> Any:
            if not isinstance(value, _PASSED_ON):
                return value
            return syntax.expression(f"{MARK!r}.{how}(X)", value, X=value)

        match made:
            case ast.If() | ast.While() | ast.IfExp() | ast.Assert():
                made.test = known(made.test)
            case ast.BoolOp():
                made.values = list(map(known, made.values))
            case ast.UnaryOp():
                made.operand = known(made.operand)
            case ast.BinOp():
                made.left, made.right = known(made.left), known(made.right)
            case ast.Compare():
                is_identity = any(isinstance(x, ast.Is | ast.IsNot) for x in made.ops)
                how = "itself" if is_identity else "known"
                made.left, *made.comparators = (
                    known(x, how) for x in (made.left, *made.comparators)
                )
            case ast.comprehension():
                made.ifs = list(map(known, made.ifs))
            case ast.Match():
                made.subject = known(known(made.subject, "itself"))
            case ast.AugAssign() | ast.keyword(arg=None):
                made.value = known(made.value)
            case ast.Assign() if any(isinstance(x, ast.Tuple | ast.List) for x in made.targets):
                made.value = known(made.value)
            case ast.Dict():
                pairs = zip(made.keys, made.values, strict=True)
                made.values = [x if key else known(x) for key, x in pairs]

    def _seen(self, value: ast.expr) -> ast.expr:
        return syntax.expression(f"{MARK!r}.seen(X)", value, X=value)

    def _around_loop(self, node: ast.For | ast.While, made: ast.stmt) -> list[ast.stmt]:
        """Let a `while` be passed over, and hand a function's variables back after either loop."""
        if isinstance(node, ast.While):
            skipped = self._call("loop", node, node)
            (made,) = syntax.statements("if X is None: LOOP", node, X=skipped, LOOP=[made])
        names = syntax.writes(node) | {root_name(x) for x in ast.walk(node) if _is_item(x)}
        text = "if {0!r} in {1!r}.variables: {0} = {1!r}.variables.pop({0!r})"
        own = sorted(names & locals_of(self.source.scope_of(node)))
        return [
            made,
            *(x for name in own for x in syntax.statements(text.format(name, MARK), node)),
        ]

    def _is_inert(self, function: ast.FunctionDef) -> bool:
        return False

    def _may_be_trials(self, node: ast.AST) -> bool:
        return True


def _is_item(node: ast.AST) -> bool:
    return isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
