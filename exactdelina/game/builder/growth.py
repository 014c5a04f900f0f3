"""Saying what makes the states of a game differ, whether they seem finite, and what to rewrite.

All of this is advice, from a sample of the states. No answer rests on it.
"""

import ast
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from math import inf
from typing import Any

from exactdelina.base.layout import clipped
from exactdelina.game.builder.program import CELL, Location
from exactdelina.game.builder.space import StateSpace
from exactdelina.game.builder.states import REPLAY, Absorbing, State, location_number
from exactdelina.game.frontend.syntax import PREFIX, whole_constant
from exactdelina.game.runtime.context import ExecutionContext
from exactdelina.game.runtime.draws.deck import LazyList
from exactdelina.game.runtime.draws.explosions import added_up
from exactdelina.game.runtime.heap.kinds import Namespace, UnsavableError, cell_value
from exactdelina.game.runtime.heap.snapshots import Saver
from exactdelina.game.runtime.origins import owner_of_module
from exactdelina.game.runtime.uniform.numbers import ContinuousDraw

_SAMPLE, _MOST_NAMED, _MOST_ENTRIES, _DEEPEST = 1500, 3, 8, 3
_COLLECTIONS = list, tuple, set, frozenset, dict, Counter, defaultdict, deque, str, LazyList
_FEW_UNIFORMS = 2
_DRAWS = "the draws"


class _Sort(Enum):
    NUMBER = auto()
    FLOAT = auto()
    CONTINUOUS = auto()
    MEMBERS = auto()
    SEQUENCE = auto()
    DECK = auto()
    REPLAYED = auto()
    OTHER = auto()


_UNTOLD = _Sort.REPLAYED, _Sort.CONTINUOUS  # their sizes say nothing of whether they end


class _Variable:
    """It holds what a sample shows of one variable.

    `sizes` has its value or its length, state by state.
    """

    def __init__(self) -> None:
        self.values: set[Any] = set()
        self.sizes: list[float] = []
        self.sort = _Sort.OTHER

    def add(self, value: Any, key: Any) -> None:
        self.values.add(key)
        if type(value) in (int, float):
            self.sort = (
                _Sort.FLOAT if type(value) is float or self.sort is _Sort.FLOAT else _Sort.NUMBER
            )
            self.sizes.append(value)
        elif type(value) is ContinuousDraw:
            self.sort = _Sort.CONTINUOUS
        elif type(value) in _COLLECTIONS:
            items = (
                list(value.values() if isinstance(value, dict) else value)
                if type(value) is not LazyList
                else []
            )
            are_flags = bool(items) and all(type(x) is bool for x in items)
            is_set = type(value) not in (list, tuple, deque, str) or are_flags
            self.sort = (
                _Sort.DECK
                if type(value) is LazyList
                else _Sort.MEMBERS
                if is_set
                else _Sort.SEQUENCE
            )
            self.sizes.append(max([len(value), *(abs(x) for x in items if type(x) is int)]))

    def widening(self) -> list[tuple[int, float]]:
        """Give each direction in which later states went beyond all the earlier, and how far."""
        early, late = self.sizes[: len(self.sizes) // 2], self.sizes[len(self.sizes) // 2 :]
        sides = ((sign, max(sign * x for x in late)) for sign in (1, -1) if early)
        return [(sign, sign * far) for sign, far in sides if far > max(sign * x for x in early)]


def explained(space: StateSpace, size: int, reasons: Sequence[str], shortage: str) -> str:
    """Explain an open chain that has had `size` states. `reasons` say why assumptions failed."""
    seen = _sampled(space)
    ranked = sorted(seen, key=lambda name: -len(seen[name].values))[:_MOST_NAMED]
    named = [x for x in ranked if len(seen[x].values) * 20 > len(seen[ranked[0]].values) > 1]
    endless = [
        name for name in named if space.may_repeat and _seems_endless(name, seen[name], space)
    ]
    parts = [f"after {size:,} states there are still more"]
    parts[0] += f", and they differ most in {' and '.join(named)}" * bool(named)
    if endless:
        parts.append(
            f"{' and '.join(endless)} {'seem' if endless[1:] else 'seems'} to have no limit"
        )
    elif not space.may_repeat:
        parts.append("they are finite, as no loop can go on for ever")
    elif is_telling := size >= _SAMPLE and all(seen[x].sort not in _UNTOLD for x in named):
        parts.append("they seem finite")
    if space.why_unproved and (endless or (space.may_repeat and not is_telling)):
        parts.append(f"nothing is proved far out, as {space.why_unproved}")
    causes = [*reasons, *(f"{name}: {why}" for name, why in space.program.replayed.items())]
    advice = [_advice(endless or named, seen, bool(endless), causes)] if named else []
    if alive := of_uniforms(space.workspace.context):
        advice = [alive]
    return "; ".join([*parts, *filter(None, [shortage]), *advice])


def of_uniforms(context: ExecutionContext) -> str:
    """Say how many uniform draws are alive at once and where, if they are several."""
    count, line = context.most_alive
    return (count > _FEW_UNIFORMS) * (
        f"{count:,} uniform draws are alive at once{f' at {line}' * bool(line)}, and each "
        "multiplies the work; keep a running total, least or greatest in their place"
    )


def _advice(
    names: Sequence[str], seen: dict[str, _Variable], is_endless: bool, causes: Sequence[str]
) -> str:
    name, sort = names[0], seen[names[0]].sort
    numbers = [x for x in names if seen[x].sort is _Sort.NUMBER]
    if sort is _Sort.CONTINUOUS:
        return f"{name} is continuous, and each of its densities is a state"
    if sort is _Sort.REPLAYED:
        cause = f" ({causes[0]})" if causes else ""
        text = f"they are replayed and cannot merge{cause}, so draw in a plain loop or a helper"
    elif sort is _Sort.MEMBERS:
        text = f"if only the number of things in {name} matters, keep that number in its place"
    elif sort is _Sort.SEQUENCE:
        text = f"in the place of {name}, keep only what is asked of it, such as a count or a total"
    elif sort is _Sort.DECK:
        text = f"in the place of {name}, keep how many cards are left of each kind that matters"
    elif sort is _Sort.FLOAT:
        text = f"keep {name} in whole units, such as cents, or round it"
    elif (
        is_endless and any(mark in name for mark in ".[") and min(seen[name].sizes, default=0) >= 0
    ):
        text = f"if {name} only counts, count in a local variable instead"
    elif len(numbers) > 1 and (is_endless or len(seen[numbers[1]].values) > 200):
        text = f"if only the gap between {numbers[0]} and {numbers[1]} matters, keep that alone"
        text += ", or else cap them" * is_endless
    elif is_endless:
        text = f"cap {name} where more of it makes no difference, or stop the game there"
    else:
        text = f"give {name} a smaller range, or fewer steps"
    return f'{text} (see "Shrinking a game" in docs/games.md)'


def _seems_endless(name: str, variable: _Variable, space: StateSpace) -> bool:
    """Tell whether it is still widening on a side where the source has no number to stop it."""
    limits = list(_limits(name.strip("`"), space))
    return any(
        not any(sign * limit >= sign * far for limit in limits) for sign, far in variable.widening()
    )


def _limits(name: str, space: StateSpace) -> Iterator[float]:
    """Give the constants at which the source stops the variable, its length, or a sum of it."""
    last = name.rpartition(".")[2].partition("[")[0].rpartition("(")[2].rstrip(")")
    if name.startswith("turns left"):
        yield from (-inf, inf)
    for scope in {location.routine.scope for location in space.program.locations}:
        for node in (part for statement in scope.body for part in ast.walk(statement)):
            match node:
                case ast.For(ast.Name(index), items) if index == last:
                    yield from () if "count" in ast.unparse(items) else (-inf, inf)
                case ast.While(test) | ast.If(test, [*_, ast.Return() | ast.Break()]):
                    yield from _limits_in(test, last)
                case ast.Call(ast.Name("min" | "max"), args) if _mentions(node, last):
                    yield from (x for x in map(whole_constant, args) if x is not None)


def _limits_in(test: ast.expr, name: str) -> Iterator[int]:
    match test:
        case ast.BoolOp(_, parts):
            yield from (limit for part in parts for limit in _limits_in(part, name))
        case ast.Compare(left, _, others) if _mentions(test, name):
            yield from (x for x in map(whole_constant, [left, *others]) if x is not None)
        case ast.Name() | ast.Attribute() if _mentions(test, name):
            yield 0


def _mentions(node: ast.AST, name: str) -> bool:
    return any(name in (getattr(x, "id", ""), getattr(x, "attr", "")) for x in ast.walk(node))


def _sampled(space: StateSpace) -> dict[str, _Variable]:
    states, workspace = space.explorer.states, space.workspace
    seen = defaultdict[str, _Variable](_Variable)
    for state in states[:: len(states) // _SAMPLE + 1]:
        if type(state) is not Absorbing and state[0] == REPLAY:
            state, prefix = state[1], state[3]
            number = location_number(state)
            where = (
                f" from {workspace.program.locations[number].line}" if number is not None else ""
            )
            seen[_DRAWS + where].values.add(prefix)
            seen[_DRAWS + where].sort = _Sort.REPLAYED
        if type(state) is not Absorbing and location_number(state) is not None:
            with workspace.states.visiting(state) as at:
                variables = [*_of_frames([at.frame, *at.stack], space), *_of_heap(space)]
                for name, value in (part for variable in variables for part in _parts(*variable)):
                    with suppress(UnsavableError, RecursionError):
                        seen[name].add(value, Saver(workspace.heap.constants).snapshot((), [value]))
    return seen


def _of_frames(frames: Sequence[State], space: StateSpace) -> Iterator[tuple[str, Any]]:
    for number, *values in frames:
        location = space.program.locations[number]
        for name, value in zip(location.held, values, strict=True):
            info = location.routine.scope.debug_info.get(name)
            value = (
                set(value)
                if info and info.label.startswith("set(") and type(value) is list
                else value
            )
            yield _spoken(name, location), cell_value(value) if name.startswith(CELL) else value


def _of_heap(space: StateSpace) -> Iterator[tuple[str, Any]]:
    heap = space.workspace.heap
    for value in heap.changed():
        if isinstance(value, Namespace):
            yield from zip((f"`{name}`" for name in value.names), value.read(), strict=True)
        else:
            yield heap.reach.labels.get(id(value), "a shared variable"), value


def _parts(name: str, value: Any, depth: int = _DEEPEST) -> Iterator[tuple[str, Any]]:
    """Give an object's attributes, and a small dict's entries, one by one."""
    inner, path = dict[str, Any](), name.strip("`") if name[0] == "`" else "self"
    if _is_users(value):
        inner = {f"`{path}.{key}`": part for key, part in vars(value).items()}
    elif type(value) is dict and len(value) <= _MOST_ENTRIES and all(type(x) is str for x in value):
        inner = {f"`{path}[{key!r}]`": part for key, part in value.items()}
    elif type(value) in (list, tuple) and value and all(map(_is_users, value)):
        inner = {f"`{path}[{place}]`": part for place, part in enumerate(value[:_MOST_ENTRIES])}
    if not (inner and depth):
        yield name, value
    for label, part in inner.items() if depth else ():
        yield from _parts(label, part, depth - 1)


def _is_users(value: Any) -> bool:
    is_object = hasattr(value, "__dict__") and not callable(value) and not isinstance(value, Enum)
    return is_object and owner_of_module(type(value).__module__) == "user"


def _spoken(name: str, location: Location) -> str:
    """Give a variable's name as the user wrote it, or else what is being worked out in it."""
    scope = location.routine.scope
    if scope.function is added_up:
        return "an exploding roll"
    if name in scope.debug_info:
        label = scope.debug_info[name].label.replace(f"set({name})", name)
        return label if " " in label else f"`{label}`"
    if not name.startswith(PREFIX) or name.startswith(CELL):
        return f"`{name.removeprefix(CELL)}`"
    for node in (part for statement in scope.body for part in ast.walk(statement)):
        is_simple = isinstance(node, ast.Assign | ast.AugAssign | ast.Return | ast.Expr)
        if is_simple and node.lineno <= location.line.number <= node.end_lineno:  # type: ignore[attr-defined]
            written: Any = node.targets[0] if isinstance(node, ast.Assign) else vars(node)["value"]
            if PREFIX not in (text := ast.unparse(written or node)):
                return f"`{clipped(text, 40)}`"
    return f"a value in use at {location.line}"
