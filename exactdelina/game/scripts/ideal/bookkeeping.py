"""Parting a loop's body into the trial and the bookkeeping around it.

The bookkeeping is each update of a total, and whatever only looks at the totals, the index or the
clock: progress lines, running averages, records. None of it may bear on the trial. What would is
no total after all, and stays in the trial as state.
"""

import ast
import math
import numbers
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from exactdelina.game.frontend import syntax
from exactdelina.game.runtime.heap.kinds import UNBOUND
from exactdelina.game.runtime.origins import owner_of_module
from exactdelina.game.scripts import totals as spelled
from exactdelina.game.scripts.changes import mutations
from exactdelina.game.scripts.flow import header_of
from exactdelina.game.scripts.ideal import places
from exactdelina.game.scripts.ideal.places import Place, holder_text
from exactdelina.game.scripts.ideal.totals import Total
from exactdelina.game.scripts.ideal.unknown import Display
from exactdelina.game.scripts.ideal.updates import Update, blocks_of, updates_in
from exactdelina.game.scripts.lookup import Code, Lookup, block
from exactdelina.game.scripts.sources import last_name, root_name

CLOCKS = time.time, time.perf_counter, time.process_time, time.monotonic, time.time_ns
_CLOCK = "the clock"
_LEAVING = ast.Break | ast.Continue | ast.Return | ast.Raise | ast.Yield | ast.YieldFrom
_Site = tuple[list[ast.stmt], Update, list[ast.expr]]


class NeededError(Exception):
    """The trial depends on the total or the index that has this text."""


class Bookkeeping:
    """`trial` is the body with the totals rewritten, and the rest of the bookkeeping left out.

    That rest would have changed the places in `lost`. `origins` has, for the text of each place
    that the trial must not see, the total or index which it comes from.
    """

    def __init__(
        self,
        body: Sequence[ast.stmt],
        code: Code,
        lookup: Lookup,
        indices: Collection[str],
        slots: Sequence[Total],
        banned: Collection[str],
    ) -> None:
        self._body, self._code, self._lookup = body, code, lookup
        self._written = syntax.writes_in(body)
        self._sites: dict[Total, list[_Site]] = dict(self._totals(indices, banned, len(slots)))
        self.origins = {name: name for name in indices}
        self.origins |= {(x := holder_text(y.place.node)): x for y in (*self._sites, *slots)}
        self.lost: dict[str, Place] = {}
        self.has_prints = self.has_seed = False
        size = None
        while size != (size := len(self.origins) + len(self.lost) - len(self._sites)):
            self._first = {x[0][0]: (t, x) for t, sites in self._sites.items() for x in sites}
            self._later = {y for sites in self._sites.values() for x in sites for y in x[0][1:]}
            self.trial = self._sliced(body)
        self.totals = [*slots, *self._sites]

    def _totals(
        self, indices: Collection[str], banned: Collection[str], first: int
    ) -> Iterator[tuple[Total, list[_Site]]]:
        declared = (x for x in self._code.source.nodes if isinstance(x, ast.Global | ast.Nonlocal))
        changing = {*self._written, *indices, *(name for x in declared for name in x.names)}
        found, where = defaultdict[str, list[_Site]](list), dict[str, Place]()
        for lines, update in updates_in(self._body):
            # A container may be changed in place wherever it is declared.
            roots = {root_name(update.target)} - self._written - {*indices}
            if place := places.located(update.target, self._code, changing - roots):
                if update.needs_a_counter and (type(place[0].value), len(place[1])) != (Counter, 1):
                    continue
                where[place[0].text] = place[0]
                found[place[0].text].append((lines, update, place[1]))
        for number, (text, sites) in enumerate(found.items(), first):
            own = {x for lines, _, _ in sites for x in lines}
            others = syntax.copied(block(self._body), lambda x: ast.Pass() if x in own else None)  # noqa: B023
            is_assigned = text in syntax.writes(others) or text in indices
            is_plain = _is_plain(where[text].value, max(len(keys) for *_, keys in sites))
            if is_plain and not is_assigned and holder_text(where[text].node) not in banned:
                yield self._total(where[text], sites, number), sites

    def _total(self, place: Place, sites: list[_Site], number: int) -> Total:
        depths, updates = {len(keys) for *_, keys in sites}, [x for _, x, _ in sites]
        kinds = {
            "extend" if x.kind == "add" and type(place.value) is list and 0 in depths else x.kind
            for x in updates
        }
        kind = "extend" if kinds == {"append", "extend"} else min(kinds)
        total = Total(place, kind, depth := max(depths), number)
        least, most = _times(self._body, {lines[0] for lines, _, _ in sites})
        total.is_once, total.is_always = most <= 1 and kind != "extend", least == 1
        total.creates = all(x.creates for x in updates)
        steps = {syntax.whole_constant(x.amount) for x in updates}
        total.step = steps.pop() if kind == "add" and len(steps) == 1 else None
        is_mixed = len(depths) > 1 or (len(kinds) > 1 and kind != "extend")
        is_mixed |= not total.creates and any(x.creates for x in updates)
        if is_mixed or not _suits(place.value, kind, depth):
            total.kind = "lost"
        return total

    def _seen_in(self, *nodes: ast.AST) -> str | None:
        """Give the origin of any bookkeeping that the nodes mention."""
        for node in nodes:
            names = {x.id for x in syntax.reads(node)} | syntax.writes(node) & self.origins.keys()
            for part in ast.walk(node):
                if isinstance(part, ast.Attribute):
                    names.add(ast.unparse(part))
                if isinstance(part, ast.Call) and any(
                    self._code.value(part.func) is x for x in CLOCKS
                ):
                    return _CLOCK
            for name in sorted(names & self.origins.keys()):
                return self.origins[name]
        return None

    def _sliced(self, body: Sequence[ast.stmt]) -> list[ast.stmt]:
        return [kept for statement in body for kept in self._kept(statement)]

    def _kept(self, statement: ast.stmt) -> list[ast.stmt]:
        if statement in self._later or isinstance(statement, ast.Global | ast.Nonlocal):
            return []
        if statement in self._first:
            total, (_, update, keys) = self._first[statement]
            if not (origin := self._seen_in(update.amount, *keys)):
                return total.rewritten(update, keys, statement)
            if self._sites.pop(total, None):
                self.lost[total.name] = total.place
                self.origins[holder_text(total.place.node)] = origin
        if self._only_shows(statement) and self._is_inert(statement) and not mutations(statement):
            self.has_prints |= any(last_name(x) == "print" for x in ast.walk(statement))
            return []
        is_compound = any(blocks_of(statement)) and not isinstance(statement, syntax.Scoped)
        if origin := self._seen_in(*(header_of(statement) if is_compound else [statement])):
            self._drop(statement, origin)
            return []
        made = syntax.copied(statement)
        for old, new in zip(blocks_of(statement), blocks_of(made), strict=True):
            if is_compound:
                new[:] = self._sliced(old) or syntax.statements("pass", statement)
        return [made]

    def _only_shows(self, statement: ast.stmt) -> bool:
        """A seed that may come twice is left in, for the engine to refuse."""
        if not isinstance(statement, ast.Expr):
            return spelled.only_shows(statement)
        if last_name(getattr(statement.value, "func", statement)) == "seed":
            given = ast.Tuple(getattr(statement.value, "args", []), ast.Load())
            seeds = [x for line in self._body for x in ast.walk(line) if last_name(x) == "seed"]
            may_repeat = any(
                isinstance(x, ast.Mod | ast.FloorDiv | ast.BitAnd) for x in ast.walk(given)
            )
            self.has_seed |= bool(given.elts)
            is_fresh = bool(self._seen_in(given)) and statement in self._body and not may_repeat
            return not given.elts or (
                is_fresh and len({ast.unparse(x) for x in seeds}) == len(seeds)
            )
        root = self._code.names.get(root_name(statement.value))
        return isinstance(root, Display) or spelled.only_shows(statement)

    def _is_inert(self, statement: ast.stmt) -> bool:
        """Tell whether it draws nothing, runs none of the script's code, and goes straight on."""
        code = self._code.at(statement).without(self._written)
        leaves = any(isinstance(x, _LEAVING) for x in syntax.in_scope(statement))
        return not (leaves or self._lookup.draws(code) or self._lookup.run_by([code])[1:])

    def _drop(self, statement: ast.stmt, origin: str) -> None:
        """Leave a statement out, with all that it may change."""
        if not self._is_inert(statement) or any(
            last_name(x) == "seed" for x in ast.walk(statement)
        ):
            raise NeededError(origin)
        targets: list[ast.expr] = [ast.Name(x, ast.Load()) for x in syntax.writes(statement)]
        for target, name, _ in mutations(statement):
            if not isinstance(self._code.names.get(root_name(target)), Display):
                targets.append(ast.Attribute(target, name, ast.Load()) if name else target)
        for target in targets:
            while isinstance(target, ast.Subscript):
                target = target.value
            if not (found := places.located(target, self._code, self._written)):
                raise NeededError(origin)
            self.origins.setdefault(text := found[0].text, origin)
            self.lost[text] = found[0]
            for total in [x for x in self._sites if holder_text(x.place.node) == text]:
                del self._sites[total]


def _is_plain(value: Any, depth: int) -> bool:
    """Tell whether an update of it, or of an item that deep, runs none of the script's code."""
    if value is UNBOUND or owner_of_module(type(value).__module__) != "python":
        return False
    if not depth or not isinstance(value, dict | list | tuple):
        return True
    if (make := getattr(value, "default_factory", None)) and not _is_plain(make(), depth - 1):
        return False
    return all(
        _is_plain(x, depth - 1) for x in (value.values() if isinstance(value, dict) else value)
    )


def _suits(value: Any, kind: str, depth: int) -> bool:
    if depth:
        is_array = hasattr(value, "astype") and kind == "add"
        return (is_array or isinstance(value, dict | list)) and kind in ("add", "append", "extend")
    if kind == "pile":
        return getattr(value, "shape", None) == (0,) and value.dtype == float
    wanted = {"append": list, "extend": list, "set": set}.get(kind)
    return type(value) is wanted if wanted else isinstance(value, numbers.Real)


def _times(body: Sequence[ast.stmt], sites: Collection[ast.stmt]) -> tuple[float, float]:
    """Bound how many of these statements one run of the body comes to."""
    least, most, may_leave = 0.0, 0.0, False
    for statement in body:
        inner = [_times(x, sites) for x in blocks_of(statement)]
        low, high = 0.0, sum(x for _, x in inner)
        if statement in sites:
            low = high = 1
        elif isinstance(statement, ast.If):
            low, high = min(inner)[0] * (len(inner) > 1), max(x for _, x in inner)
        elif isinstance(statement, ast.For | ast.While) and high:
            high = high if _always_breaks_after(statement.body, sites) else math.inf
        least, most = least + low * (not may_leave), most + high
        may_leave |= any(isinstance(x, ast.Continue) for x in syntax.in_scope(statement))
    return least, most


def _always_breaks_after(body: Sequence[ast.stmt], sites: Collection[ast.stmt]) -> bool:
    """Tell whether a loop with this body is left straight after any of these statements."""
    for place, statement in enumerate(body):
        if statement in sites:
            rest = body[place + 1 :]
            is_straight = not any(isinstance(y, ast.Continue) for x in rest for y in ast.walk(x))
            if not (is_straight and rest and isinstance(rest[-1], ast.Break)):
                return False
        elif any(x in sites for x in ast.walk(statement)) and not (
            isinstance(statement, ast.If)
            and all(_always_breaks_after(x, sites) for x in blocks_of(statement))
        ):
            return False
    return True
