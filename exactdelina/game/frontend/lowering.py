"""From statements to a control-flow graph, built backward: each part is given what follows it."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from exactdelina.game.frontend import debug_info, syntax
from exactdelina.game.frontend.detaching import UnsupportedError
from exactdelina.game.frontend.hoisting import Hoisted, Hoister
from exactdelina.game.frontend.syntax import expression, statements


@dataclass(eq=False, repr=False)
class Node:
    """This is a node of the control-flow graph. What `code` is depends on the kind.

    do: a statement, with no `next` if it always raises. branch: a test, with `other` for false.
    call: a `Hoisted`. return: a value. catch: the assignment of an exception that was raised.
    loop, endless loop: the statement whose head this is. start: any node, for its position.
    """

    kind: Literal["start", "do", "branch", "call", "return", "catch", "loop", "endless loop"]
    code: Any
    next: "Node | None" = None
    handler: "Node | None" = None
    other: "Node | None" = None

    def successors(self) -> list["Node"]:
        return [x for x in (self.next, self.other, self.handler) if x]


@dataclass(frozen=True)
class _Around:
    """It says where each way out of a statement leads. A `finally` makes a fresh copy for each."""

    on_return: Callable[[ast.expr, Node | None], Node]
    on_break: Callable[[], Node] | None = None
    on_continue: Callable[[], Node] | None = None
    handler: Node | None = None
    handling: str | None = None  # the variable with the exception that a bare `raise` means


def lowered(body: Sequence[ast.stmt], hoister: Hoister) -> list[Node]:
    """Give the nodes that can be reached, the start first."""
    around = _Around(lambda value, handler: Node("return", value, None, handler))
    end = around.on_return(syntax.constant(None, body[-1]), None)
    nodes = [Node("start", body[0], _Lowering(hoister).block(body, end, around))]
    seen = set(nodes)
    for node in nodes:
        nodes += (x for x in node.successors() if not (x in seen or seen.add(x)))  # type: ignore[func-returns-value]
    return nodes


class _Lowering:
    def __init__(self, hoister: Hoister) -> None:
        self.hoister, self.scope = hoister, hoister.scope

    def block(self, body: Sequence[ast.stmt], after: Node, around: _Around) -> Node:
        for statement in reversed(body):
            after = self._statement(statement, after, around)
        return after

    def _statement(self, node: ast.stmt, after: Node, around: _Around) -> Node:
        before: list[ast.stmt] = []
        match node:
            case Hoisted():
                return Node("call", node, after, around.handler)
            case ast.Pass() | ast.Global() | ast.Nonlocal() | ast.AnnAssign(value=None):
                return after
            case ast.Break() | ast.Continue():
                leave = around.on_break if isinstance(node, ast.Break) else around.on_continue
                assert leave
                return leave()
            case ast.If(test, yes, no):
                ends = self.block(yes, after, around), self.block(no, after, around)
                return self._branch(test, *ends, around)
            case ast.While() | ast.For():
                return self._loop(node, after, around)
            case ast.Try():
                return self._finally(node, after, around)
            case ast.Match():
                return self._match(node, after, around)
            case ast.Return(ast.IfExp(test, yes, no)):
                choice = statements("if T: return A\nelse: return B", node, T=test, A=yes, B=no)
                return self.block(choice, after, around)
            case ast.Return(value):
                value = self.hoister.flat(value or syntax.constant(None, node), before)
                return self.block(before, around.on_return(value, around.handler), around)
            case ast.Raise(exception):
                if exception is None and around.handling:
                    (node,) = statements("raise E", node, E=around.handling)
                return Node("do", node, None, around.handler)
            case ast.AnnAssign(target, _, value):
                return self.block(statements("T = X", node, T=target, X=value), after, around)
            case ast.Expr(ast.Constant()):
                return after
            case ast.Expr() | ast.Assign() | ast.AugAssign():
                node = self._simple(node, before)
            case _:
                _check_no_way_out(node)
        return self.block(before, Node("do", node, after, around.handler), around)

    def _simple(self, node: Any, before: list[ast.stmt]) -> ast.stmt:
        hoister = self.hoister
        target = node.target if isinstance(node, ast.AugAssign) else None
        if (
            target
            and (hoister.draws(node.value) or hoister.draws(target))
            and not (isinstance(target, ast.Name) and hoister.is_simple(target))
        ):
            # The target is read before the value is evaluated.
            if not isinstance(target, ast.Name):
                hoister.flatten_parts(target, before, keep_all=True)
            old, node.target = syntax.copied(target), self._variable(node)
            old.ctx = ast.Load()
            before += [*statements("R = X", node, R=node.target.id, X=old), node]
            return statements("T = R", node, T=target, R=node.target.id)[0]
        if isinstance(target, ast.Name) and hoister.draws(node.value):
            hoister.check_bound(expression("X", node, X=target.id), before)
        node.value = hoister.flat(node.value, before)
        match node:
            case ast.Assign([ast.Subscript() as place]) if hoister.draws(place):
                node.value = hoister.kept(node.value, before)
                hoister.flatten_parts(place, before, keep_all=False)
        return node  # type: ignore[no-any-return]

    def _variable(self, at: ast.AST) -> ast.Name:
        return syntax.placed(ast.Name(self.scope.temporary(), ast.Store()), at)

    def _branch(self, test: ast.expr, yes: Node, no: Node, around: _Around) -> Node:
        match test:
            case ast.Constant(value):
                return yes if value else no
            case ast.UnaryOp(ast.Not(), inner):
                return self._branch(inner, no, yes, around)
            case ast.BoolOp(op, parts) if self.hoister.draws(test):
                node = yes if isinstance(op, ast.And) else no
                for part in reversed(parts):
                    ends = (node, no) if isinstance(op, ast.And) else (yes, node)
                    node = self._branch(part, *ends, around)
                return node
        before: list[ast.stmt] = []
        test = self.hoister.flat(test, before)
        return self.block(before, Node("branch", test, yes, around.handler, no), around)

    def _loop(self, node: ast.While | ast.For, after: Node, around: _Around) -> Node:
        setup: list[ast.stmt] = []
        if isinstance(node, ast.While):
            fetch, test, advance = list[ast.stmt](), node.test, list[ast.stmt]()
        else:
            setup, fetch, test, advance = self._iteration(node)
        is_endless = isinstance(node, ast.While) or isinstance(test, ast.Constant)
        head = Node("endless loop" if is_endless else "loop", node)
        inside = replace(around, on_break=lambda: after, on_continue=lambda: head)
        body = self.block([*advance, *node.body], head, inside)
        choice = self._branch(test, body, self.block(node.orelse, after, around), around)
        head.next = self.block(fetch, choice, around)
        return self.block(setup, head, around)

    def _iteration(self, node: ast.For) -> tuple[Any, Any, ast.expr, Any]:
        """Give the code for before the loop, for before its test, the test, and for after it.

        A range or a tally is kept as integers.
        """
        parts: dict[str, Any] = {x: self.scope.temporary() for x in ("IT", "NEXT", "LEFT", "STEP")}
        numbers = dict.fromkeys(parts.values())
        self.scope.origins |= {parts["IT"]: node.iter, parts["NEXT"]: node.target}
        parts |= {"T": node.target, "X": node.iter}
        call = node.iter if isinstance(node.iter, ast.Call) else None
        name = self.scope.standard_name(call.func) if call else ""
        texts = "IT = _ed_iter(X)", "NEXT = _ed_next(IT, _ed_UNBOUND)", "NEXT is not _ed_UNBOUND"
        advance = "T = NEXT"
        if call and name == "range":
            parts["X"] = syntax.placed(
                ast.Call(expression("_ed_range", call), call.args, call.keywords), call
            )
            texts = "IT = X; NEXT = IT.start; STEP = IT.step; LEFT = _ed_length(IT)", "", "LEFT"
            is_plain = len(call.args) < 3 and not any(type(x) is ast.Starred for x in call.args)
            advance = f"LEFT -= 1; T = NEXT; NEXT += {1 if is_plain else 'STEP'}"
            debug_info.of_range(self.scope, node, parts, is_plain)
        elif guess := getattr(node.iter, "streams", None):
            texts = "IT, LEFT = _ed_streamed(X, GUESS)", "", "LEFT"
            advance, parts["GUESS"] = "LEFT -= 1; T = _ed_settle(IT)", guess
            debug_info.of_count(self.scope, node, parts["LEFT"])
        elif call and name == "tally":
            parts["X"] = syntax.placed(
                ast.Call(expression("_ed_tally", call), call.args, call.keywords), call
            )
            texts = "IT = X", "", "IT"
            advance = "NEXT = _ed_turn(IT); NEXT, IT = _ed_turns[NEXT]; T = NEXT"
        elif (
            call
            and name == "count"
            and not call.keywords
            and len(call.args) < 2
            and (first := syntax.whole_constant(call.args[0]) if call.args else 0) is not None
        ):
            texts, advance = (f"NEXT = {first}", "", "True"), "T = NEXT; NEXT += 1"
            name = getattr(node.target, "id", "")
            if name in self.scope.variables - syntax.writes_in(node.body):  # it can be a reward
                texts, advance = (f"T = {first - 1}", "", "True"), "T += 1"
                parts["T"] = name
        if texts[1]:
            debug_info.of_iterator(self.scope, node, parts["IT"])
        else:
            self.scope.origins |= numbers
        setup, fetch, after = (statements(x, node.iter, **parts) for x in (*texts[:2], advance))
        return setup, fetch, expression(texts[2], node.iter, **parts), after

    def _match(self, node: ast.Match, after: Node, around: _Around) -> Node:
        """Lower a `match`. The statement only finds the case, and branches do the rest."""
        before: list[ast.stmt] = []
        found, start = self.scope.temporary(), after
        node.subject = self.hoister.flat(node.subject, before)
        for number, case in enumerate(node.cases, 1):
            test = expression(f"R == {number}", case.pattern, R=found)
            start = Node("branch", test, self.block(case.body, after, around), None, start)
            case.body = statements(f"R = {number}", case.pattern, R=found)
        before += statements("R = 0", node, R=found)
        return self.block(before, Node("do", node, start, around.handler), around)

    def _finally(self, node: ast.Try, after: Node, around: _Around) -> Node:
        if not node.finalbody:
            return self._except(node, after, around)

        def cleaning(then: Node) -> Node:
            return self.block([syntax.copied(x) for x in node.finalbody], then, around)

        def returning(value: ast.expr, handler: Node | None) -> Node:
            name = self.scope.temporary()
            rest = cleaning(around.on_return(expression("R", value, R=name), None))
            return Node("do", statements("R = X", value, R=name, X=value)[0], rest, handler)

        error = self.scope.temporary()
        again = Node("do", statements("raise E", node, E=error)[0], None, around.handler)
        leave, go_on = around.on_break, around.on_continue
        inside = replace(
            around,
            on_return=returning,
            on_break=leave and (lambda: cleaning(leave())),
            on_continue=go_on and (lambda: cleaning(go_on())),
            handler=_catching(error, node, cleaning(again)),
        )
        return self._except(node, cleaning(after), inside)

    def _except(self, node: ast.Try, after: Node, around: _Around) -> Node:
        error = self.scope.temporary()
        chosen = Node("do", statements("raise E", node, E=error)[0], None, around.handler)
        for case in reversed(node.handlers):
            body = case.body
            if case.name:
                body = statements(
                    "X = E; BODY; X = None; del X", case, X=case.name, E=error, BODY=body
                )
            start = self.block(body, after, replace(around, handling=error))
            if case.type:
                test = expression("_ed_isinstance(E, T)", case, E=error, T=case.type)
                start = Node("branch", test, start, around.handler, chosen)
            chosen = start
        inside = (
            replace(around, handler=_catching(error, node, chosen)) if node.handlers else around
        )
        return self.block(node.body, self.block(node.orelse, after, around), inside)


def _catching(name: str, at: ast.AST, then: Node) -> Node:
    return Node("catch", statements("E = _ed_raised", at, E=name)[0], then)


def _check_no_way_out(node: ast.AST, in_loop: bool = False) -> None:
    """Require that a statement which is kept whole, such as `with`, ends only at its end."""
    if isinstance(node, ast.Return) or (isinstance(node, ast.Break | ast.Continue) and not in_loop):
        raise UnsupportedError(f"line {node.lineno} jumps out of a `with` or an `except*`")
    if not isinstance(node, syntax.Scoped):
        for part in ast.iter_child_nodes(node):
            is_inside = isinstance(node, ast.For | ast.While) and part in node.body
            _check_no_way_out(part, in_loop or is_inside)
