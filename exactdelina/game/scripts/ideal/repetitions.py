"""`Repetition`: a loop as it is about to run, with how many turns it has and what they go over."""

import ast
import itertools
import math
import operator
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from exactdelina.game.frontend import syntax
from exactdelina.game.scripts.ideal import places
from exactdelina.game.scripts.ideal.numbers import Ideal
from exactdelina.game.scripts.ideal.samples import Sample, Size, zipped
from exactdelina.game.scripts.ideal.totals import Total
from exactdelina.game.scripts.ideal.unknown import Repeats
from exactdelina.game.scripts.lookup import Code, block
from exactdelina.game.scripts.loops import TURN, Loop
from exactdelina.game.scripts.sources import last_name

ITEM = "_item"
_OPPOSITE = {ast.GtE: ast.Lt, ast.Gt: ast.LtE, ast.LtE: ast.Gt, ast.Lt: ast.GtE, ast.Eq: ast.NotEq}
_MIRRORED = {ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Gt: ast.Lt, ast.GtE: ast.LtE}


class Repetition:
    """Its `turns` are 0 if they cannot be counted.

    A `while` goes on until the total named `counter` has moved that far, in steps of `sign`, to
    its `bound`. A loop over a `sample` finds each item in the variable `ITEM`. `slots` are the
    lists and arrays in which each turn has a place of its own.
    """

    turns: Size = 0
    counter, sign = "", 1
    bound: ast.expr = ast.Constant(0)
    sample: Sample | None = None

    def __init__(self, loop: Loop, code: Code, items: Any, seen: Callable[[Any], Any]) -> None:
        self.loop, self.code, self.body, self.slots = loop, code, loop.body, list[Total]()
        self.indices, self.last_index = set[str](), dict[str, Any]()
        if isinstance(loop.node, ast.While):
            self._count_while()
        elif type(items) is Sample:
            self._go_over(items)
        else:
            self.turns, self.indices = _length(items), loop.indices
            if type(items) is range and self.turns and len(loop.indices) == 1:
                self.last_index = dict.fromkeys(loop.indices, items[-1])
                self._items, self._seen = items, seen

    @property
    def can_be_cut_short(self) -> bool:
        parts = (x for statement in self.body for x in syntax.in_scope(statement))
        leaves = any(
            isinstance(x, ast.Return | ast.Yield | ast.YieldFrom | ast.Await) for x in parts
        )
        return leaves or any(map(_breaks, self.body)) or bool(getattr(self.loop.node, "orelse", ()))

    def _go_over(self, sample: Sample) -> None:
        node: Any = self.loop.node
        head = node.generators[0] if hasattr(node, "generators") else node
        target = getattr(head, "target", None) or syntax.expression(TURN, node)
        if sample.is_numbered:
            if not isinstance(target, ast.Tuple) or len(target.elts) != 2:
                return
            self.indices, target = syntax.writes(target.elts[0]), target.elts[1]
        self.sample, self.turns = sample, sample.size
        self.body = [*syntax.statements(f"T = {ITEM}", node, T=_stored(target)), *self.body]

    def find_slots(self) -> None:
        """Take each `xs[i]`, for the loop's index, as an item of a sample or as a slot."""
        if not self.last_index or self.indices & syntax.writes_in(self.body):
            return
        changes, samples = dict[ast.AST, ast.expr](), list[Sample]()
        for place, uses in self._indexed():
            is_stored = any(not isinstance(x.ctx, ast.Load) for x in uses)
            if type(sample := self._seen(place.value)) is Sample:
                if is_stored or sample.size != self.turns:
                    continue
                text = f"{ITEM}[{len(samples)}]"
                samples.append(sample)
            elif _would_cut_off(place.value, uses):
                continue
            elif is_stored and (first := _blank(place.value, self.turns)):
                self.slots.append(slot := Total(place, "slot", 0, len(self.slots)))
                text, (slot.start,) = slot.amount, first
            else:
                continue
            changes |= {x: syntax.expression(text, x) for x in uses}
            changes |= {x: _stored(changes[x]) for x in uses if isinstance(x.ctx, ast.Store)}
        self.body = syntax.copied(block(self.body), changes.get).body
        self.sample = zipped(samples) if samples else None

    def _indexed(self) -> Iterator[tuple[places.Place, list[ast.Subscript]]]:
        """Give the places that are subscripted by the index, and so in turn at all their items."""
        (index,), found = self.indices, dict[str, list[ast.Subscript]]()
        keys = {0: index, 1: f"{index} - 1"} if self._items.step == 1 else {}
        for node in (x for statement in self.body for x in ast.walk(statement)):
            if isinstance(node, ast.Subscript) and ast.unparse(node.slice) == keys.get(
                self._items.start
            ):
                found.setdefault(ast.unparse(node.value), []).append(node)
        changing = syntax.writes_in(self.body) | self.indices
        for text, uses in found.items():
            place = places.located(uses[0].value, self.code, changing)
            if place and not place[1] and text not in changing:
                yield place[0], uses

    def _count_while(self) -> None:
        test, is_negated = self.loop.count, False
        for node in _outside_loops(self.body) if ast.unparse(test) in ("True", "1") else ():
            match node:
                case ast.If(test, [ast.Break()], []) if not is_negated:
                    gone = {node: syntax.statements("pass", node)}
                    self.body, is_negated = syntax.copied(block(self.body), gone.get).body, True
                    break
        match test:
            case ast.Compare(left, [op], [right]):
                relation = _OPPOSITE.get(type(op)) if is_negated else type(op)
                self._count_to(left, relation, right)
                self._count_to(right, _MIRRORED.get(relation, relation), left)  # type: ignore[arg-type]
            case ast.Name() if not is_negated:
                self._count_to(test, ast.NotEq, syntax.constant(0, test))

    def _count_to(self, count: ast.expr, relation: type | None, bound: ast.expr) -> None:
        is_size = isinstance(count, ast.Call) and last_name(count.func) == "len"
        counter = ast.unparse(vars(count)["args"][0] if is_size else count)
        mentioned = {ast.unparse(x) for statement in self.body for x in ast.walk(statement)}
        calls = (x for x in ast.walk(bound) if isinstance(x, ast.Call))
        is_steady = all(last_name(x.func) == "int" for x in calls)
        is_steady &= not {x.id for x in syntax.reads(bound)} & syntax.writes_in(self.body)
        is_plain = is_size or isinstance(count, ast.Name | ast.Attribute)
        if self.turns or not (is_steady and is_plain and counter in mentioned):
            return
        if isinstance(count, ast.Name) and counter not in syntax.writes_in(self.body):
            return
        with suppress(Exception):
            gap = places.evaluated(bound, self.code) - places.evaluated(count, self.code)
            sign = 1 if gap > 0 else -1
            strict, loose = (ast.Lt, ast.LtE) if sign > 0 else (ast.Gt, ast.GtE)
            if relation is strict or (relation is ast.NotEq and gap == int(gap)):
                self.turns = math.ceil(abs(gap))
            elif relation is loose:
                self.turns = math.floor(abs(gap)) + 1
            self.counter, self.sign, self.bound = counter, sign, bound


def _outside_loops(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Give the statements that come first or last in a turn, if they come at all."""
    yield from body[:1]
    while body:
        yield body[-1]
        body = body[-1].body if isinstance(body[-1], ast.If) and not body[-1].orelse else []


def _stored(target: ast.expr) -> ast.expr:
    made = syntax.copied(target)
    vars(made)["ctx"] = ast.Store()
    return made


def _breaks(node: ast.AST) -> bool:
    inner = node.orelse if isinstance(node, ast.For | ast.While) else ast.iter_child_nodes(node)
    return isinstance(node, ast.Break) or any(map(_breaks, inner))


def _length(items: Any) -> int | Ideal:
    """Give the length of what a loop goes over, if that is plain data."""
    if type(items) is Repeats:
        return items.turns  # type: ignore[no-any-return]
    if type(items) is range:
        return max(
            (items.stop - items.start + items.step - (items.step > 0) * 2 + 1) // items.step, 0
        )
    is_plain = type(items) in (list, tuple, itertools.repeat) or type(items).__name__ == "ndarray"
    return operator.length_hint(items) if is_plain else 0


def _would_cut_off(slots: Any, uses: list[ast.Subscript]) -> bool:
    """Tell whether a turn may read back something other than it has stored."""
    is_narrow = getattr(slots, "dtype", float) != float  # noqa: E721
    return bool(is_narrow) and any(isinstance(x.ctx, ast.Load) for x in uses)


def _blank(slots: Any, turns: Size) -> list[Any]:
    """Give the one plain value with which a list or a row of that length is filled, if it is."""
    is_row = type(slots).__name__ == "ndarray" and slots.ndim == 1
    if not (is_row or type(slots) is list) or len(slots) != turns:
        return []
    if is_row:  # `np.empty` holds anything, so a turn that leaves its slot alone gives NaN
        first = (
            slots[0].item() if slots.dtype.kind in "bif" and slots.min() == slots.max() else None
        )
        return [int(first) if type(first) is float and first.is_integer() else first]
    is_plain = slots[0] is None or type(slots[0]) in (int, float, bool, str)
    return [slots[0]] if is_plain and slots.count(slots[0]) == turns else []
