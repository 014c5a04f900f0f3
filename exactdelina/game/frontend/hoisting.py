"""Taking the calls that may draw out of an expression, in Python's order of evaluation.

What is evaluated before such a call is first put in a temporary, unless it cannot change. The
statements made here may hold draws themselves, and are lowered in their turn.
"""

import ast
from collections.abc import Iterator, Sequence
from typing import Any

from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.frontend.syntax import UNKNOWN, expression, statements

_CONTINUOUS = ("random", "uniform", "rand", "random_sample")
_MAKES_WHOLE = ("int", "round", "floor", "ceil")
_Slot = tuple[Any, Any, str]  # a node or a list, a field or an index, and how to keep the value
_ORDERED = ast.BinOp | ast.UnaryOp | ast.Subscript | ast.Attribute | ast.Slice


class Hoisted(ast.stmt):
    """This statement is `target = call`, with simple operands. `whole` is what it stands for."""

    target: str
    call: ast.expr
    whole: ast.expr
    watched: Sequence[ast.Name] = ()  # kept until the call, for a strategy to name


class Outlined:
    """This expression is a helper of its own, so that it is solved once for each `parameters`."""

    def __init__(self, scope: Scope, value: ast.expr, parameters: list[str]) -> None:
        self.scope, self.value, self.parameters = scope, value, parameters


class Hoister:
    def __init__(self, scope: Scope, top: ast.expr | None) -> None:
        """`top` is the expression that is being lowered as a helper, if one is."""
        self.scope, self._top = scope, top
        self.outlined: dict[str, Outlined] = {}

    def draws(self, node: Any) -> int:
        """Count the calls that can be taken out. A loop of them counts as two."""
        if isinstance(node, syntax.Comprehension):
            parts = [_element(node), *(x for f in node.generators for x in (f.iter, *f.ifs))]
            deals = getattr(node, "deals", False)
            return 2 * ((deals or any(map(self.draws, parts))) and _can_unroll(node))
        match node:
            case ast.BoolOp(_, parts):
                return sum(map(self.draws, parts))
            case ast.IfExp(test, yes, no):
                return self.draws(test) + self.draws(yes) + self.draws(no)
            case ast.NamedExpr(_, value):
                return self.draws(value)
        own = isinstance(node, ast.Call) and self.scope.may_draw(node)
        return own + sum(self.draws(_get(slot)) for slot in self._slots(node))

    def flat(self, node: ast.expr, out: list[ast.stmt]) -> ast.expr:
        """Give an expression for the same value, once the statements added to `out` have run."""
        if not (count := self.draws(node)):
            return node
        if node is not self._top and self._is_worth_outlining(node, count, out):
            return self._outline(node, out)
        if isinstance(node, syntax.Comprehension):
            return self._unrolled(node, out)
        result = self.scope.temporary(node)
        match node:
            case ast.BoolOp(op, [first, *rest]):
                later = rest[0] if len(rest) == 1 else syntax.placed(ast.BoolOp(op, rest), node)
                text = "R = A\nif R: R = B" if isinstance(op, ast.And) else "R = A\nif not R: R = B"
                out += statements(text, node, R=result, A=first, B=later)
            case ast.IfExp(test, yes, no):
                text = "if TEST: R = A\nelse: R = B"
                out += statements(text, node, R=result, TEST=test, A=yes, B=no)
            case ast.NamedExpr(target, value):
                out += statements("R = VALUE; X = R", node, R=result, X=target.id, VALUE=value)
            case _:
                is_draw = isinstance(node, ast.Call) and self.scope.may_draw(node)
                is_choice = isinstance(node, ast.Call) and self._is_choice(node)
                watched = [syntax.copied(x) for x in syntax.reads(node)] if is_choice else []
                self.flatten_parts(node, out, keep_all=is_draw)
                if not is_draw:
                    return node
                out.append(hoisted := _hoisted(result, node, node))
                hoisted.watched = watched
        return expression("R", node, R=result)

    def flatten_parts(self, node: ast.expr, out: list[ast.stmt], keep_all: bool) -> None:
        slots = list(self._slots(node))
        drawing = [place for place, slot in enumerate(slots) if self.draws(_get(slot))]
        for place, slot in enumerate(slots):
            part = _get(slot)
            if (
                isinstance(node, ast.Call)
                and isinstance(part, syntax.Comprehension)
                and place in drawing
                and self.scope.consumer(node)
                and node is self._top
            ):
                self._top = part
            part = self.flat(part, out)
            if keep_all or place < max(drawing, default=0):
                part = self.kept(part, out, slot[2])
            _set(slot, part)
            is_method = isinstance(node, ast.Call) and slot[0] is node.func
            if is_method and (keep_all or any(drawing)) and self.scope.resolve(slot[0]) is UNKNOWN:
                out += statements("X", node, X=syntax.copied(slot[0]))  # a missing one raises now

    def kept(self, node: ast.expr, out: list[ast.stmt], how: str = "X") -> ast.expr:
        if how == "X" and self.is_simple(node):
            self.check_bound(node, out)
            return node
        name = self.scope.temporary(node)
        out += statements(f"R = {how}", node, R=name, X=node)
        return expression("R", node, R=name)

    def check_bound(self, node: ast.expr, out: list[ast.stmt]) -> None:
        """Check a name whose value is only taken later, as an unbound one must raise now.

        Its value is taken later, but an unbound name must raise now.
        """
        for name in syntax.reads(node):
            if name.id in self.scope.locals:
                out += statements("X", name, X=(probe := expression("X", name, X=name.id)))
                vars(probe)["printed"] = True

    def is_simple(self, node: ast.expr | None) -> bool:
        """Tell whether evaluating it later, or again, comes to the same."""
        match node:
            case ast.Name(name) if name in self.scope.variables:
                return name not in self.scope.reassigned
            case ast.Name("_ed_turn"):
                return True
            case ast.List(parts) | ast.Tuple(parts):
                return all(map(self.is_simple, parts))
            case ast.Call(callee, parts, []) if self.scope.standard_name(callee) == "range":
                return all(syntax.whole_constant(x) is not None for x in parts) and len(parts) < 3
        return node is not None and (_is_number(node) or self.scope.resolve(node) is not UNKNOWN)

    def _slots(self, node: Any) -> Iterator[_Slot]:
        """Give the operands that are always evaluated, in order."""
        if isinstance(node, _ORDERED):
            fields = (x for x in node._fields if isinstance(getattr(node, x, None), ast.expr))
            yield from ((node, field, "X") for field in fields)
        elif isinstance(node, ast.Compare):
            yield from ((node, "left", "X"), (node.comparators, 0, "X"))
        elif isinstance(node, ast.List | ast.Tuple | ast.Set):
            yield from _listed(node.elts)
        elif isinstance(node, ast.Dict):
            for place, key in enumerate(node.keys):
                yield from [(node.keys, place, "X")] * (key is not None)
                yield node.values, place, "X" if key else "{**X}"
        elif isinstance(node, ast.Call):
            callee = node.func
            if isinstance(callee, ast.Attribute) and self.scope.survey.is_plain_method(callee.attr):
                yield callee, "value", "X"
            else:
                yield node, "func", "X"
            if [type(x) for x in node.args] == [ast.GeneratorExp] and self._is_choice(node):
                yield node.args, 0, "[*X]"  # a generator cannot be kept in a state
            else:
                yield from _listed(node.args)
            yield from ((x, "value", "X" if x.arg else "{**X}") for x in node.keywords)

    def _is_worth_outlining(self, node: ast.expr, count: int, out: list[ast.stmt]) -> bool:
        """Tell whether it is several draws that the other variables do not bear on.

        A test of `random()` is worth it too.
        """
        parts = list(ast.walk(node))
        if any(isinstance(x, ast.NamedExpr) for x in parts):
            return False
        if not set(self.scope.cells).isdisjoint(x.id for x in syntax.reads(node)):
            return False
        is_die = count == 1 and any(map(self._is_uniform, parts))
        if any(hasattr(x, "holds_atoms") for x in syntax.reads(node)):
            return False
        if hasattr(node, "holds_atoms") and not is_die:
            return False
        if hasattr(node, "is_pending"):
            return count > 1 or not (isinstance(node, ast.Call) and self.scope.may_draw(node))
        if any(getattr(x, "deals", False) for x in parts):
            return False
        match node:
            case ast.Compare(left, [_], [right]) if count == 1 and self._is_uniform(left):
                if not left.args:  # type: ignore[attr-defined]
                    node.comparators = [self.kept(right, out)]
                return True
            case ast.Compare() | ast.Call() if count == 1 and any(map(self._is_uniform, parts)):
                name = self.scope.standard_name(node.func) if isinstance(node, ast.Call) else "int"
                return name in _MAKES_WHOLE
        return count > 1 and not self._shows_variables(node, is_top=True)

    def _is_choice(self, call: ast.Call) -> bool:
        return self.scope.standard_name(call.func) == "choose"

    def _is_uniform(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Call) and self.scope.standard_name(node.func) in _CONTINUOUS

    def _shows_variables(self, node: ast.AST, is_top: bool = False) -> bool:
        if isinstance(node, ast.Name):
            return node.id in self.scope.variables
        if isinstance(node, ast.Call) and self.scope.may_draw(node):
            return is_top or any(map(self.draws, node.args))
        if isinstance(node, syntax.Comprehension | ast.Lambda):
            return False
        return any(map(self._shows_variables, ast.iter_child_nodes(node)))

    def _outline(self, node: ast.expr, out: list[ast.stmt]) -> ast.expr:
        free = sorted({x.id for x in syntax.reads(node)} & self.scope.variables)
        name, result = f"{syntax.PREFIX}part{len(self.outlined)}", self.scope.temporary(node)
        self.outlined[name] = Outlined(self.scope, value := syntax.copied(node), free)
        vars(value).pop("is_pending", None)
        call = expression(f"{name}({', '.join(free)})", node)
        out.append(_hoisted(result, call, node))
        return expression("R", node, R=result)

    def _unrolled(self, node: Any, out: list[ast.stmt]) -> ast.expr:
        """Spell a comprehension as loops, over variables of their own."""
        targets = (x for loop in node.generators for x in ast.walk(loop.target))
        own = {
            x.id: self.scope.temporary(x)
            for x in targets
            if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store)
        }
        held, first = self.scope.temporary(node), node.generators[0].iter

        def renamed(part: ast.AST) -> ast.AST | None:
            if isinstance(part, ast.Name) and part.id in own:
                return syntax.placed(ast.Name(own[part.id], part.ctx), part)
            return part if part is first else None

        node = syntax.copied(node, renamed)
        how = node.fold or syntax.constant(None, node)
        text = "HELD = _ed_fold(HELD, X, HOW)"
        if node.stops_at is not None:
            text = f"if {'not ' * (not node.stops_at)}X: HELD = ({node.stops_at},); break"
        body = statements(text, node, HELD=held, HOW=how, X=_element(node))
        for loop in reversed(node.generators):
            for test in reversed(loop.ifs):
                body = statements("if TEST: BODY", node, TEST=test, BODY=body)
            body = statements("for T in X: BODY", node, T=loop.target, X=loop.iter, BODY=body)
        out += [*statements("HELD = ()", node, HELD=held), *body]
        if forgets := getattr(node, "forgets", None):
            return expression("_ed_lazy(HELD, MARK)", node, HELD=held, MARK=forgets)
        maker = {ast.SetComp: "set", ast.DictComp: "dict"}.get(type(node), "list")
        return expression(f"_ed_{maker}(HELD)", node, HELD=held)


def _can_unroll(node: Any) -> bool:
    if not hasattr(node, "fold") or any(loop.is_async for loop in node.generators):
        return False
    if node.stops_at is not None and node.generators[1:]:
        return False
    # An inner scope would capture the loop's variables, or have ones of the same name.
    own = syntax.targets_of(node)
    for part in ast.walk(node):
        if (
            isinstance(part, ast.Lambda | ast.GeneratorExp)
            and not hasattr(part, "fold")
            and own & {x.id for x in ast.walk(part) if isinstance(x, ast.Name)}
        ):
            return False
    return True


def _element(node: Any) -> ast.expr:
    if isinstance(node, ast.DictComp):
        return syntax.placed(ast.Tuple([node.key, node.value], ast.Load()), node)
    return node.elt  # type: ignore[no-any-return]


def _is_number(node: ast.AST) -> bool:
    match node:
        case ast.UnaryOp(_, part):
            return _is_number(part)
        case ast.BinOp(left, _, right):
            return _is_number(left) and _is_number(right)
    return isinstance(node, ast.Constant)


def _hoisted(target: str, call: ast.expr, whole: ast.expr) -> Hoisted:
    made = syntax.placed(Hoisted(), whole)
    made.target, made.call, made.whole = target, call, whole
    return made


def _listed(parts: list[ast.expr]) -> Iterator[_Slot]:
    for place, part in enumerate(parts):
        yield (part, "value", "(*X,)") if isinstance(part, ast.Starred) else (parts, place, "X")


def _get(slot: _Slot) -> Any:
    return slot[0][slot[1]] if isinstance(slot[0], list) else getattr(slot[0], slot[1])


def _set(slot: _Slot, value: ast.expr) -> None:
    if isinstance(slot[0], list):
        slot[0][slot[1]] = value
    else:
        setattr(slot[0], slot[1], value)
