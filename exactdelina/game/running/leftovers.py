"""Whether one trial leaves anything behind that could change the next.

A trial that ends with the world changed gives a new start. That start is harmless if it is
bisimilar to the first: their rows match edge for edge, in weight and label, and lead to the same
state or to a pair of which this holds again. Runs from a new start may leave yet other worlds,
which are checked in turn. So by induction every trial has the first one's distribution.
"""

from collections import defaultdict
from fractions import Fraction
from typing import Any, NoReturn

from exactdelina.chains.exploring import Rule
from exactdelina.game.draws.trail import Refusal, current
from exactdelina.game.running.states import RESTART, START, Ending, State
from exactdelina.game.states.kinds import Namespace, UnsavableError
from exactdelina.game.states.saving import Record, Saver
from exactdelina.game.states.world import World

_MOST_PAIRS = 50_000


class Leftovers:
    def __init__(self, world: World) -> None:
        self._world = world
        self._names: dict[Record, str] = {}  # of what differs in each world that was left
        self._waiting: list[Record] = []
        self._matched: set[tuple[State, State]] = set()

    def note(self) -> None:
        """Keep the world as a trial has just left it, but with its totals as they first were."""
        world = self._world
        if not world.repeated or not world.changed():
            return
        for space, values in world.repeated.totals:
            space.write(values)
        if not (changed := [x for x in world.changed() if id(x) not in world.repeated.tallies]):
            return
        try:
            record = None if current().has_symbols else Saver(world.constants).record(changed, [])
        except (UnsavableError, RecursionError):
            record = None
        if record is None:
            self._refuse(self._name(changed[0]))
        if record not in self._names:
            self._names[record] = self._name(changed[0])
            self._waiting.append(record)

    def _name(self, value: Any) -> str:
        if not isinstance(value, Namespace):
            return self._world.reach.labels.get(id(value), "a variable")
        triples = zip(value.names, value.read(), self._world.holders[id(value)].start, strict=True)
        return next(f"`{name}`" for name, now, start in triples if now is not start)

    def _refuse(self, name: str) -> NoReturn:
        assert self._world.repeated
        word = name.strip("`")
        hint = f", or give {word}=VALUE for one trial from that start" * word.isidentifier()
        reason = (
            f"these trials carry state: each leaves {name} changed for the next, and the long run "
            f"cannot be solved; set it at the start of the function{hint * (word != name)}"
        )
        current().stop(Refusal(reason, self._world.repeated.line))

    def check(self, rule: Rule) -> None:
        """Refuse the game unless each world that has been left so far is as good as the first."""
        while self._waiting:
            pairs = [(START, (RESTART, record := self._waiting.pop()))]
            for pair in pairs:
                if pair in self._matched:
                    continue
                self._matched.add(pair)
                onward = None if Ending in map(type, pair) else _paired(rule, *pair)
                if onward is None or len(self._matched) > _MOST_PAIRS:
                    self._refuse(self._names[record])
                pairs += onward


def _paired(rule: Rule, first: State, second: State) -> list[tuple[State, State]] | None:
    """Give the next states that differ, in pairs of equal chance, or None if they do not pair."""
    surplus = defaultdict[Any, Fraction](Fraction)
    for state, sign in (first, 1), (second, -1):
        edges, weights = rule.row(state)
        total = int(sum(weights))
        for edge, weight in zip(edges, weights, strict=True):
            surplus[edge] += Fraction(sign * int(weight), total)
    ours, theirs = ([(k, x * sign) for k, x in surplus.items() if x * sign > 0] for sign in (1, -1))
    if [(edge[1], chance) for edge, chance in ours] != [
        (edge[1], chance) for edge, chance in theirs
    ]:
        return None
    return [(a[0][0], b[0][0]) for a, b in zip(ours, theirs, strict=True)]
