"""The self-check: before its first answer, a game is played in CPython and set beside its chain.

Real plays, and walks on the chain, give two samples of the same distribution unless we have a bug.
A play that is cut off, or a walk that meets an unexplored state, has an unknown outcome, which may
count for or against any event. For an event, Chernoff's bound says that k hits in n tries have a
chance below exp(−n·KL(k/n, p)) if the truth is p and k/n is on the far side of it. Two samples
misfit if no p is allowed by both. The events are fixed by a pilot that is then left out, and the
sizes come from a short list, so a union bound over both holds however long the plays took.
"""

import enum
import math
import operator
import os
import random
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import accumulate
from typing import Any, NoReturn
from weakref import WeakKeyDictionary

from exactdelina.base import budget
from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError, InternalError
from exactdelina.base.rationals import from_mpq
from exactdelina.bignum import mpq
from exactdelina.chains.exploring import Explorer
from exactdelina.game.builder.builder import Builder
from exactdelina.game.builder.callees import unwrapped
from exactdelina.game.builder.long_run import LongRunGenerator
from exactdelina.game.builder.states import Absorbing
from exactdelina.game.checkers.results import by_value, scaled, with_part
from exactdelina.game.queries.plays import SEED, Raised, Unknown, played, raised
from exactdelina.game.runtime.context import ExecutionContext, Signal, following
from exactdelina.game.runtime.heap.snapshots import Loader
from exactdelina.game.runtime.uniform.joint import joint_of
from exactdelina.game.runtime.uniform.numbers import ContinuousDraw
from exactdelina.polytopes.cumulative import Cumulative

SWITCH = "EXACTDELINA_SELF_CHECK"
RISK = 1e-12
# It may take this long for the first game of each function, and this share of the solving.
_FIRST_SECONDS, _SHARE, _LEAST_SECONDS = 0.008, 0.04, 0.002
_PLAYING = 0.7  # the share of that for real plays
_PILOT, _MOST_EVENTS = 8, 48
_SIZES = sorted({round(20 * 1.25**n) for n in range(36)})
_LONGEST_WALK, _MOST_LINES, _LONG_RUN_WORK = 20_000, 600, 2000
_GAP = mpq(1, 1024)  # in chance, within which a continuous result is drawn evenly
_credit: WeakKeyDictionary[Any, float] = WeakKeyDictionary()


def check(builder: Builder, explorer: Explorer, spent: float) -> None:
    """Raise `InternalError` if real plays do not fit the chain, which took `spent` seconds.

    It runs inside the game's heap.
    """
    if os.environ.get(SWITCH) == "0" or not explorer.work:
        return
    code = getattr(unwrapped(builder.call).callee, "__code__", type(builder.call.callee))
    _credit[code] = seconds = _credit.get(code, _FIRST_SECONDS) + _SHARE * spent
    if seconds < _LEAST_SECONDS:  # the next game of this function gets it, as in a table
        return
    start = budget.thread_time()
    try:
        if isinstance(model := explorer.model, LongRunGenerator):  # which has no real plays
            builder.grow(explorer := Explorer(model.tossing), _LONG_RUN_WORK)
        may_not_end = not explorer.is_closed or bool(explorer.solver.bottom)
        plays = played(
            builder, _key, _PILOT + _SIZES[-1], _PLAYING * seconds, _MOST_LINES * may_not_end
        )
        _compare(builder, _Chain(builder, explorer), plays, start + seconds)
    finally:
        _credit[code] -= budget.thread_time() - start


def _key(value: Any) -> Hashable:
    """Give the key by which an outcome is compared.

    A result that counts by its identity, as a new function does, is not compared.
    """
    with suppress(Exception):
        if _is_comparable(key := by_value(value)):
            return key
    return Unknown


def _is_comparable(key: Any) -> bool:
    if isinstance(key, tuple | frozenset):
        return all(map(_is_comparable, key))
    cls: Any = type(key)
    is_by_identity = cls.__hash__ is object.__hash__ and not isinstance(key, type | enum.Enum)
    return key is None or (not is_by_identity and bool(key == key) and hash(key) is not None)


def _with_marginals(key: Any) -> Hashable:
    """Put its distribution function in the place of each continuous number, which must have one."""
    if type(key) is ContinuousDraw and (found := joint_of([key.terms]).cumulative):
        return found
    if type(key) is tuple:
        return tuple(map(_with_marginals, key))
    if type(key) is ContinuousDraw or not _is_comparable(key):
        raise TypeError
    return key  # type: ignore[no-any-return]


class _Chain:
    """It gives outcomes by walking on the states that have been explored."""

    def __init__(self, builder: Builder, explorer: Explorer) -> None:
        self._explorer, self._constants = explorer, builder.heap.constants
        self._random = random.Random(SEED).random
        self._rows: dict[int, list[float]] = {}
        self._outcomes: dict[Hashable, Hashable] = {}

    def walk(self) -> Hashable:
        explorer, node, totals = self._explorer, 0, Counter[Any]()
        for _ in range(_LONGEST_WALK):
            if not (targets := explorer.targets[node]):
                break
            if (row := self._rows.get(node)) is None:
                ends = list(accumulate(map(int, explorer.weights[node])))
                row = self._rows[node] = [end / ends[-1] for end in ends]
            edge = bisect(row, self._random())
            for structure, reward in (
                explorer.rewards[node][edge] if node in explorer.rewards else ()
            ):
                totals[structure] += reward
            node = targets[edge]
        if type(terminal := explorer.states[node]) is not Absorbing:
            return Unknown
        key = node, *(totals[structure] for structure in terminal.counted)
        if key not in self._outcomes:
            self._outcomes[key] = self._outcome(terminal, key[1:])
        return self._sampled(self._outcomes[key])

    def _sampled(self, outcome: Any) -> Hashable:
        """Draw each continuous part by itself, which does as no event is about two of them."""
        if type(outcome) is Cumulative:
            return from_mpq(outcome.near_quantile(mpq(self._random()), mpq(self._random()), _GAP))
        return tuple(map(self._sampled, outcome)) if type(outcome) is tuple else outcome

    def _outcome(self, terminal: Absorbing, totals: Sequence[int]) -> Hashable:
        if terminal.kind == "error":
            return raised(terminal.detail[0])
        (value,) = Loader(self._constants).values(terminal.detail)
        for structure, total in zip(terminal.counted, totals, strict=True):
            value = with_part(
                value, structure, total + (value[structure[0]] if structure else value)
            )
        if not self._constants.joint_in(terminal.detail):
            return _key(scaled(value))
        with following(ExecutionContext()), suppress(Exception, Signal):
            return _with_marginals(by_value(scaled(value)))
        return Unknown

    def impossible(self, outcomes: set[Hashable], end: float) -> set[Hashable]:
        """Give the outcomes that no absorbing state has.

        Where a result holds a count, only errors are judged.
        """
        explorer, left = self._explorer, outcomes - {Unknown}
        for count, node in enumerate(explorer.absorbing if explorer.is_closed else ()):
            terminal = explorer.states[node]
            found = self._outcome(terminal, [0] * len(terminal.counted))
            is_continuous = terminal.kind == "result" and self._constants.joint_in(terminal.detail)
            if (terminal.counted and explorer.rewards) or found is Unknown or is_continuous:
                left = {x for x in left if type(x) is Raised}
            else:
                left.discard(found)
            if not left or (count % 100 == 99 and budget.thread_time() > end):
                return set()
        return left if explorer.is_closed else set()


def _compare(builder: Builder, chain: _Chain, plays: list[Hashable], end: float) -> None:
    for outcome in chain.impossible(set(plays), end):
        _fail(builder, f"in a real play it {_words(outcome)}, which the solver finds impossible")
    walks = list[Hashable]()
    while len(walks) < min(8 * len(plays), _PILOT + _SIZES[-1]) and budget.thread_time() < end:
        walks.append(chain.walk())
    events = _events({*plays[:_PILOT], *walks[:_PILOT]} - {Unknown})
    samples = [Counter(x[_PILOT:][: _size(len(x) - _PILOT)]) for x in (plays, walks)]
    if not all(samples):
        return
    most = math.log(4 * max(len(events), 1) * len(_SIZES) / RISK)
    for words, holds in events:
        real, ideal = (_shares(sample, holds) for sample in samples)
        for low, high in (real, ideal), (ideal, real):
            if _are_apart(low[1], low[2], high[0], high[2], most):
                _fail(
                    builder,
                    f"it {words} in {real[0]:.0%} of {real[2]:,} real plays, and the solver finds "
                    f"about {ideal[0]:.0%}",
                )


def _size(count: int) -> int:
    return max((size for size in _SIZES if size <= count), default=0)


def _events(pilot: set[Hashable]) -> list[tuple[str, Callable[[Any], bool]]]:
    """Give that the outcome is each of these, and that it or a part is at most each number."""
    events: list[tuple[str, Callable[[Any], bool]]]
    events = [(_words(x), partial(operator.eq, x)) for x in pilot]
    for place, top in {pair for outcome in pilot for pair in _numbers(outcome).items()}:
        what = f"has at most {top} in part {place - 1}" if place else f"returns at most {top}"
        events.append((what, partial(_is_at_most, place, top)))
    return events[:_MOST_EVENTS]


def _numbers(outcome: Any) -> dict[int, Any]:
    parts = dict(enumerate(outcome)) if type(outcome) is tuple else {0: outcome}
    return {place: x for place, x in parts.items() if type(x) in (int, Fraction)}


def _is_at_most(place: int, top: Any, outcome: Any) -> bool:
    return bool(_numbers(outcome).get(place, math.inf) <= top)


def _shares(sample: Counter[Hashable], holds: Callable[[Any], bool]) -> tuple[float, float, int]:
    """Give the least and the most of the sample for which it may hold, and the sample's size."""
    size, hits = sample.total(), sum(n for x, n in sample.items() if x is not Unknown and holds(x))
    return hits / size, (hits + sample[Unknown]) / size, size


def _are_apart(low: float, low_size: int, high: float, high_size: int, most: float) -> bool:
    """Tell whether some chance between the two shares is too far from both. Then every one is."""
    between = (low + (high - low) * step / 16 for step in range(1, 16))
    return high - low > 0.01 and any(
        min(low_size * _divergence(low, p), high_size * _divergence(high, p)) > most
        for p in between
    )


def _divergence(share: float, chance: float) -> float:
    pairs = (share, chance), (1 - share, 1 - chance)
    return sum(a * math.log(a / b) for a, b in pairs if a > 0)


def _words(outcome: Hashable) -> str:
    if type(outcome) is Raised:
        return f"raises {outcome.name}"
    return f"returns {shown(outcome[1:] if type(outcome) is tuple else outcome)}"


def _fail(builder: Builder, finding: str) -> NoReturn:
    if builder.context.has_cancelled:
        raise InputError(
            f"{builder.line}: uniform draws cancel here in exact arithmetic, and the rounding of "
            f"floats then decides the result: {finding}; compare them with a tolerance"
        )
    raise InternalError(
        f"{builder.line}: the self-check failed, so there is no answer: {finding}. This is a bug "
        "in exactdelina; please report it with the game"
    )
