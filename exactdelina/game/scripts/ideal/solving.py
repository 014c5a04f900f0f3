"""Solving one turn of a loop, and leaving the script as all of its turns ideally would."""

import ast
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import setitem
from types import FrameType
from typing import Any

from exactdelina.game.builder.builder import Builder
from exactdelina.game.builder.callees import Call
from exactdelina.game.builder.leftovers import CarriedStateError
from exactdelina.game.builder.long_run import LongRunGenerator
from exactdelina.game.checkers.results import by_value
from exactdelina.game.queries import self_check
from exactdelina.game.queries.questions import Questions
from exactdelina.game.runtime.heap.constants import Constants, is_immutable
from exactdelina.game.runtime.heap.reach import Reach
from exactdelina.game.runtime.heap.roots import Heap, Repeated
from exactdelina.game.runtime.heap.snapshots import BY_IDENTITY
from exactdelina.game.runtime.origins import Line
from exactdelina.game.scripts.execution import Execution
from exactdelina.game.scripts.ideal import places
from exactdelina.game.scripts.ideal.functions import is_array
from exactdelina.game.scripts.ideal.laws import Law, Origin
from exactdelina.game.scripts.ideal.ledger import Ledger
from exactdelina.game.scripts.ideal.numbers import Ideal
from exactdelina.game.scripts.ideal.samples import BY_LUCK, Results, Size
from exactdelina.game.scripts.ideal.totals import Total
from exactdelina.game.scripts.ideal.turns import Turn
from exactdelina.game.scripts.ideal.unknown import NoIdealValue, Unknown, stop
from exactdelina.game.scripts.loops import FEW, MANY
from exactdelina.game.scripts.marks import CELLS
from exactdelina.real.number import Real

StandIns = dict[int, tuple[Any, Any]]  # by the id of a container: itself, and what it is seen as
_CHANGES_ITEMS = "this loop changes the results in place; make a new list of them instead"
_SETTLING = 100  # turns of the loop, for each that it takes to forget its start
_UNBOUND = "NameError", "UnboundLocalError"


class Leftover(Unknown):
    """This is what the trials have left in a container that they change."""


class _ChangesError(NoIdealValue):
    """The function of a sample's items has changed its heap."""


class Solving:
    """It solves a turn. `law` is that of its result."""

    def __init__(
        self, run: Execution, turn: Turn, frame: FrameType, stand_ins: StandIns, origin: Origin
    ) -> None:
        self._run, self._turn, self._frame = run, turn, frame
        self._stand_ins, self._origin, self._sample = stand_ins, origin, turn.loop.sample
        self._heap: Heap | None = None

    def law(self, draws: bool) -> Law:
        turn = self._turn
        for share in turn.compared_shares() if self._sample else ():
            if self._sample and self._sample.has_any(share.value.exact):
                stop("this compares the results with a mean that luck could put on either side")
        if self._sample and not draws and not turn.carried:
            if found := self._mapped(self._sample.law, None):
                return found
        elif not (self._sample or turn.carried) and (found := self._through_a_count()):
            return found
        if not turn.seems_to_carry:  # its variables start unassigned, which shows any that do
            try:
                found = self._played(*turn.as_game(False), is_long_run=False)
                if not (turn.carried and any(x.name in _UNBOUND for x in found.questions.errors())):
                    return found
            except CarriedStateError:
                pass
        return self._in_the_long_run()

    def _through_a_count(self) -> Law | None:
        """Solve the turn's one call, if that leaves nothing changed and returns plain numbers."""
        if not (call := self._turn.call_for_a_count()):
            return None
        with suppress(CarriedStateError):
            law = self._played(*self._turn.as_call(call), is_long_run=False)
            parts = (
                x for found in law.examples for x in (found if type(found) is tuple else [found])
            )
            is_plain = all(map(is_immutable, parts)) and not law.questions.builder.heap.ever_changed
            return self._mapped(law, call) if is_plain else None
        return None

    def _mapped(self, items: Law, call: ast.Call | None) -> Law | None:
        function, heap = self._turn.as_map(call)
        self._require_clean(heap)

        def pure(item: Any) -> Any:
            before, result = _contents(item), function(item)
            if _contents(item) != before:
                raise NoIdealValue(_CHANGES_ITEMS)
            if heap.changed():
                raise _ChangesError(BY_LUCK)
            return result

        law = items.map(pure, heap)
        try:
            law.examples  # noqa: B018  (it tries the function on each result)
        except _ChangesError:
            return None
        self.require_known_inputs(heap)
        return law

    def _played(self, call: Call, heap: Heap, is_long_run: bool) -> Law:
        turn, sample = self._turn, self._sample
        self._require_clean(heap)
        self._heap, heap.left, heap.constants.in_results = heap, {}, {}
        heap.reach.dropped = {}
        if heap.can_change and not is_long_run:
            heap.repeated = Repeated(turn.line, [], set(), {}, False, None, {}, {})
        builder = Builder(call, turn.line, heap, None, self_check.check, is_long_run)
        origins = frozenset([self._origin, *(sample.law.origins if sample else ())])
        is_independent = not is_long_run and (not sample or sample.law.is_independent)
        law = Law(Questions(builder, ()), origins, is_independent)
        drawn = [x for x, _ in sample.law.listed.pairs] if sample else []
        items = Reach(drawn, Constants(), turn.line, is_strict=False).objects
        try:
            law.questions.errors()
        finally:
            for key, (holder, names) in heap.reach.dropped.items():
                heap.ever_changed.add(key)
                heap.left.setdefault(key, (holder, set()))[1].update(filter(None, names))
            if not heap.ever_changed.isdisjoint(map(id, items)):
                stop(_CHANGES_ITEMS)
        kept = list((heap.constants.in_results or {}).values())
        held = Reach(kept, Constants(), turn.line, is_strict=False).objects if kept else ()
        if not heap.ever_changed.isdisjoint(map(id, held)):
            stop("the results hold objects that the trials change; keep their names, or copies")
        self.require_known_inputs(heap)
        return law

    def _in_the_long_run(self) -> Law:
        sample = self._sample
        if sample and (sample.is_sorted or not sample.law.is_independent):
            stop(BY_LUCK)
        if float(self._turn.loop.turns) < MANY:
            stop(
                f"each turn of this loop passes something on, and {self._turn.loop.turns:,} are "
                "too few for a long run; to solve them as one game, put the loop in a function"
            )
        return self._played(*self._turn.as_game(True), is_long_run=True)

    def _require_clean(self, heap: Heap) -> None:
        """Require that nothing which the turn uses comes from a real draw, or from a prompt."""
        tracker, reach = self._run.taint, heap.reach
        running = list(tracker.running(self._frame))
        for activation, frame in running:  # a loop that is under way has had its effects too
            statement, cause = activation.statement, activation.cause
            is_loop = isinstance(statement, ast.For | ast.While)
            if cause and statement and is_loop and statement is not self._turn.loop.loop.node:
                tracker.taint_effects(statement, cause, activation, frame)
        activation, frame = running[0]
        names = {*self._turn.inputs, *self._turn.carried} - self._run.pinned_names
        found = [(x, tracker.of_name(x, activation, frame)) for x in sorted(names)]
        found += (("whether this runs", activation.control),)
        found += ((x.text, min(y, key=str)) for x, y in tracker.marks if x.is_seen_by(reach))
        cells = sorted({x for function in reach.functions for x in function.__code__.co_freevars})
        found += ((x, tracker.marks.of_name(CELLS, x)) for x in cells)
        for name, cause in found:
            if cause:
                name = cause.origin or name
                advice = f"give {name}=VALUE, or set it" if name.isidentifier() else "do that"
                shown = name if " " in name else f"`{name}`"
                stop(f"{shown} {cause.reason}; {advice} inside the loop")

    def require_known_inputs(self, heap: Heap) -> None:
        """Require that it uses nothing of earlier trials, but for a deck that it shuffles too."""
        for value in heap.reach.values:
            if isinstance(value, Ideal | Results) or is_array(value):
                stop("these trials use the results of earlier ones in a way that is not followed")
            _, seen = self._stand_ins.get(id(value), (None, None))
            if seen is not None and not (type(seen) is Leftover and id(value) in heap.ever_changed):
                stop(seen.why if isinstance(seen, Unknown) else BY_LUCK)

    @property
    def has_played(self) -> bool:
        """Tell whether the turn is a game of its own, and no map of a sample."""
        return self._heap is not None

    def require_an_end(self, law: Law) -> None:
        for error in law.questions.errors():
            what = error.name + f" ({error.message[:100]})" * bool(error.message)
            stop(f"some of these trials raise {what}, at {Line(error.file, error.line).place}")
        if law.questions.builder.ask(law.questions.may_fail):
            stop("some of these trials never end")

    def require_one_long_run(self, law: Law, ledger: Ledger) -> None:
        """Require that the script's own run would come near the long run, whatever its luck."""
        builder, turns = law.questions.builder, float(self._turn.loop.turns)
        generator = builder.ask(lambda: builder.space.generator)
        if not self.has_played or not isinstance(generator, LongRunGenerator):
            return
        if (found := generator.found).classes > 1:
            stop("this run can settle in several ways, and luck decides which; the totals mix them")
        is_spent = found.settling > 1 and ledger.has_idle_total
        if is_spent or max(_SETTLING * found.settling, FEW * len(found.shares)) > turns:
            stop(
                "how this run starts still shows in its totals, which are not those of the long "
                "run; to solve it as one game, put the loop in a function"
            )

    def size(self, law: Law) -> Size:
        """Give the number of turns. A `while` takes as many as its counter needs on average."""
        loop = self._turn.loop
        if not loop.counter:
            return loop.turns
        counter = counter_of(self._turn)
        assert counter
        if counter.is_always:
            return loop.turns
        share = self._turn.laws_of(law, [*counter.parts().values()]).chance(lambda x: x[-1] != 0)
        if not share:
            stop("this loop never ends")
        return Ideal(Real(loop.turns) / share, is_whole=True)

    def ledger(self, law: Law, size: Size) -> Ledger:
        turn, ledger = self._turn, Ledger(size)
        code, where = turn.loop.code, turn.line.place
        why = f"is what the last trial at {where} left, a matter of luck"
        for name in sorted(turn.written | turn.loop.indices):
            if not name.startswith("_amount"):
                last = Unknown(f"`{name}` {why}")
                places.variable(name, code).store(
                    turn.loop.last_index.get(name, last), ledger.variables
                )
        for text, place in turn.books.lost.items():
            ledger.lose(place, f"`{text}` follows the trials at {where} one by one")
        if self._heap:
            self._lose_leftovers(self._heap, ledger, why)
        parts: Callable[..., Law] = partial(turn.laws_of, law)
        for total in turn.totals:
            ledger.enter(total, parts)
        return ledger

    def _lose_leftovers(self, heap: Heap, ledger: Ledger, why: str) -> None:
        """Make unknown the globals, attributes and containers that the trials leave changed."""
        totals = {(id(x.place.holder), x.place.key) for x in self._turn.totals}
        for key, (holder, names) in (heap.left or {}).items():
            get, put = (dict.get, setitem) if type(holder) is dict else (getattr, setattr)
            for name in (x for x in names if (key, x) not in totals):
                if id(get(holder, name, None)) not in heap.ever_changed:
                    put(holder, name, Unknown(f"`{name}` {why}"))
        for key in heap.ever_changed & heap.holders.keys():
            if isinstance(value := heap.holders[key].value, set) or hasattr(value, "__setitem__"):
                ledger.stand_ins.append((value, Leftover(f"{heap.reach.labels[key]} {why}")))


def _contents(item: Any) -> Any:
    """Give a key that changes if an item of a sample does."""
    return [
        by_value(item),
        by_value(vars(item)) if id(item) in BY_IDENTITY and hasattr(item, "__dict__") else None,
    ]


def counter_of(turn: Turn) -> Total | None:
    """Give the total that ends a `while`, if it moves by one step at most in a turn."""
    loop = turn.loop
    for total in (x for x in turn.books.totals if x.name == loop.counter):
        is_step = total.step == loop.sign or (total.kind == "append" and loop.sign > 0)
        used = {getattr(x, "id", None) or getattr(x, "attr", "") for x in ast.walk(loop.bound)}
        is_steady = used.isdisjoint(turn.names.set_globals | turn.names.set_attributes)
        if total.is_once and is_step and is_steady and not total.depth and total.kind != "lost":
            return total
    return None
