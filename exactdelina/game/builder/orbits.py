"""Orbits: the values of a draw that the state treats alike, so that one can stand for all.

The analysis has shown that the code only hashes the atoms of a symmetry, tests them for equality,
and indexes lists of equal items with them. Swapping two of their names throughout a state then
changes nothing that is to come. If that swap leaves the state as it is, drawing the one or the
other comes to the same. This is Murphi's scalarset. As the lowest of each orbit is taken, states
that differ only in names are seldom made at all.
"""

import ast
from collections import defaultdict
from collections.abc import Hashable, Sequence
from math import comb
from typing import Any

from exactdelina.game.analysis.asking import questions_of, shows_order
from exactdelina.game.analysis.facts.facts import Facts
from exactdelina.game.analysis.values import NOTHING, Atom, Box, Flow, boxes, position, union
from exactdelina.game.builder.plans import Plan
from exactdelina.game.builder.program import CELL, Location
from exactdelina.game.builder.states import Position
from exactdelina.game.runtime.context import WHOLE_TYPES
from exactdelina.game.runtime.draws.patches import draw_name
from exactdelina.game.runtime.draws.values import likeness
from exactdelina.game.runtime.heap.constants import is_fixed
from exactdelina.game.runtime.heap.kinds import UNBOUND
from exactdelina.game.runtime.questions import OF_MEMBERS, Question

_SCALARS = frozenset({str, bool, float, type(None)})
_DEEPEST = 8


class _UnseenError(Exception):
    """A part of the state may hold atoms where they cannot be found."""


def orbits(
    atom: Atom, at: Position, locations: Sequence[Location], facts: Facts
) -> dict[Any, Hashable] | None:
    """Give a key for the atom's values that the state sets apart, or None if it cannot be read.

    Two values with the same key can be swapped, and so can any two with none.
    """
    places = _Places(atom, facts)
    try:
        for depth, (number, *values) in enumerate([*at.stack, at.frame]):
            for name, value in zip(locations[number].held, values, strict=True):
                if not (_is_inert(value) or name.startswith(CELL)):
                    places.visit(value, _flow(name, locations[number], facts), (depth, name))
    except _UnseenError:
        return None
    for pin in atom.symmetry.root.pins:
        places.found[pin].append(pin)
    return {atom.domain[place]: tuple(marks) for place, marks in places.found.items()}


def _is_inert(value: Any) -> bool:
    return value is None or value is UNBOUND or is_fixed(value) or bool(draw_name(value))


def _flow(name: str, location: Location, facts: Facts) -> Flow:
    scope = location.routine.scope
    file = scope.code.co_filename
    if name not in scope.origins:
        found = facts.variable(position(file, scope.tree), name)
    elif (origin := scope.origins[name]) is None or isinstance(origin, ast.Constant):
        found = NOTHING
    else:
        found = facts.flow(position(file, origin))
    if found is None:
        raise _UnseenError
    return found


class _Places:
    """It finds, for each place in the domain, where its atom is in a state."""

    def __init__(self, atom: Atom, facts: Facts) -> None:
        self._root, self._facts = atom.symmetry.root, facts
        self.found = defaultdict[int, list[Hashable]](list)

    def _domains(self, flow: Flow) -> set[Any]:
        return {x.domain for x in flow if type(x) is Atom and x.symmetry.root is self._root}

    def _mark(self, value: Any, domains: set[Any], mark: Hashable) -> None:
        if type(value) is str or type(value) in WHOLE_TYPES:
            value = value if type(value) is str else int(value)
            for domain in domains:
                if type(value) is type(domain[0]) and value in domain:
                    self.found[domain.index(value)].append((mark, domain[0]))

    def visit(self, value: Any, flow: Flow, path: tuple[Any, ...]) -> None:
        cls: Any = type(value)
        if cls in _SCALARS or cls in WHOLE_TYPES:
            return self._mark(value, self._domains(flow), path)
        if not self._facts.has_atoms(Flow(made := boxes(flow))):
            return None
        if len(path) > _DEEPEST:
            raise _UnseenError
        items = union(x.items for x in made)
        cells = union(y for x in made for y in x.cells.values())
        if isinstance(value, dict):
            self._of_dict(value, items, cells, path)
        elif cls in (list, set, frozenset) or isinstance(value, tuple) or cls.__name__ == "ndarray":
            self._of_items(
                value.tolist() if cls.__name__ == "ndarray" else value, made, items, path
            )
        elif any(x.form == "object" and x.cls is cls for x in made):
            for name, part in vars(value).items():
                own = (
                    y
                    for x in made
                    for key, y in x.cells.items()
                    if getattr(key, "value", name) == name
                )
                self.visit(part, union(own), (*path, name))
        else:
            raise _UnseenError
        return None

    def _of_dict(
        self, value: dict[Any, Any], keys: Flow, cells: Flow, path: tuple[Any, ...]
    ) -> None:
        domains, is_plain = self._domains(keys), not self._facts.has_atoms(cells)
        for key, part in value.items():
            self._mark(key, domains, (path, likeness(part) if is_plain else key))
            if not is_plain:
                self.visit(part, cells, (*path, key))

    def _of_items(self, value: Any, made: list[Box], items: Flow, path: tuple[Any, ...]) -> None:
        is_plain = not self._facts.has_atoms(items)
        for domain in self._domains(union(x.indices for x in made)):
            for place, part in enumerate(value[domain.start : domain.stop]):
                self.found[place].append(
                    (path, domain.start, likeness(part) if is_plain else place)
                )
        if is_plain:
            return
        domains = self._domains(items)
        is_bag = not any(shows_order(x) or x.form == "tuple" for x in made)
        is_bag = is_bag or type(value) in (set, frozenset)
        if is_bag and all(type(x) in _SCALARS or type(x) in WHOLE_TYPES for x in value):
            is_set = all(questions_of(x) <= OF_MEMBERS | {Question.LEN} for x in made)
            for part in set(value) if is_set else value:
                self._mark(part, domains, path)
            return
        for place, part in enumerate(value):
            self.visit(part, items, (*path, place))


def merged(atom: Atom, plan: Plan, keys: dict[Any, Hashable]) -> dict[Any, int]:
    """Give the lowest value of each orbit, with the weight of the whole orbit."""
    values, weights = plan.values, plan.weights
    pairs = zip(values, weights, strict=True)
    is_even = len(values) == weights.count(weights[0]) and len(set(map(type, values))) == 1
    if is_even and len(keys) < len(atom.domain) == len(values):
        # All values are as likely, so those with no key need not be gone through.
        cls, rest = type(values[0]), next(x for x in atom.domain if x not in keys)
        pairs = zip(
            map(cls, [*keys, rest]), [*[1] * len(keys), len(values) - len(keys)], strict=True
        )
    found: dict[Hashable, list[Any]] = {}
    for value, weight in sorted(pairs):
        found.setdefault(keys.get(value), [value, 0])[1] += weight
    return dict(map(tuple, found.values()))


def samples(
    values: Sequence[Any], count: int, keys: dict[Any, Hashable], is_ordered: bool
) -> list[tuple[list[Any], int]]:
    """Give a sample for each way to take from the orbits, with the number that are like it."""
    groups = defaultdict[Hashable, list[Any]](list)
    for value in sorted(values):
        groups[keys.get(value)].append(value)
    found: list[tuple[list[Any], int]] = [([], 1)]
    for _ in range(count * is_ordered):
        rests = (
            (taken, ways, [x for x in group if x not in taken])
            for taken, ways in found
            for group in groups.values()
        )
        found = [([*taken, rest[0]], ways * len(rest)) for taken, ways, rest in rests if rest]
    for group in () if is_ordered else groups.values():
        found = [
            (taken + group[:n], ways * comb(len(group), n))
            for taken, ways in found
            for n in range(min(len(group), count - len(taken)) + 1)
        ]
    return [(taken, ways) for taken, ways in found if len(taken) == count]
