"""Which results to list, for a game that may have endlessly many."""

from collections.abc import Hashable
from fractions import Fraction
from math import inf

from exactdelina.game.answers import measures
from exactdelina.game.answers.levels.finding import level_for
from exactdelina.game.answers.levels.listed import ListedLevel
from exactdelina.game.answers.measures import Measure
from exactdelina.game.answers.results import by_value, totals_in
from exactdelina.game.answers.tallies import Tally
from exactdelina.game.running.foresight import possible_results
from exactdelina.game.steps.counters import Channel

_FIRST_WIDTH = 16
_LONG_TAIL_WORK, _LONG_TAIL_GROWTH = 600_000, 6
_MOST_FROM_A_FRONTIER = 2000


def list_down_to(tally: Tally, tail: Fraction, most_work: float = inf) -> None:
    """Widen the tally until at most `tail` is in its rest, or that would be too much work."""
    model, bits = tally.model, tail.denominator.bit_length() + 8
    if (level := tally.refresh()).has_long_tails:  # such a tail may fall like 1/√n
        most_work = min(most_work, max(_LONG_TAIL_WORK, _LONG_TAIL_GROWTH * level.work))
    while True:
        level = tally.refresh()
        if not tally.rest:
            return
        wider = _wider(tally)
        is_bounded = all(inf not in map(abs, level.base.extent(channel)) for channel in wider)
        if (
            level.is_closed
            and not is_bounded
            and (
                Measure(tally, "rest").bounds(bits).high
                <= tail * Measure(tally, "kept").bounds(bits).low
            )
        ):
            return
        if level.base.is_closed and most_work < inf:
            if level.work * 2 > most_work and level.windows:
                return
            trial = level_for(model, tally.windows | wider)
            if not trial.is_endless() and not trial.explore(most_work):
                for key in [k for k, found in model.cache.items() if found is trial]:
                    del model.cache[key]
                return
        for channel, window in wider.items():
            tally.widen(channel, *window)
        if not tally.refresh().is_endless():
            measures.closed(tally)


def _wider(tally: Tally) -> dict[Channel, tuple[float, float]]:
    level, wider = tally.refresh(), {}
    for channel in {total.channel for key in tally.rest.values() for total in totals_in(key)}:
        least, most = level.base.extent(channel)
        if channel in level.windows:
            low, high = level.windows[channel]
            wider[channel] = low - 1, high + 1  # the level doubles it
        else:
            start = least if least > -inf else most if most < inf else 0
            wider[channel] = start - _FIRST_WIDTH, start + _FIRST_WIDTH
    return wider


def likeliest(tally: Tally, tail: Fraction) -> list[Hashable]:
    """Of the results that a frontier has met, enough to leave about `tail` of their chance."""
    level = tally.refresh()
    if level.is_closed or not isinstance(level, ListedLevel):
        return list(tally.groups)
    arrived = level.moments(None, tail.denominator.bit_length() + 8).flow(0).arrived
    masses = {key: sum(arrived.get(x, 0) for x in nodes) for key, nodes in tally.groups.items()}
    left = whole = sum(masses.values())
    found = []
    for key in sorted(masses, key=lambda key: -masses[key])[:_MOST_FROM_A_FRONTIER]:
        if left * tail.denominator > whole * tail.numerator:
            found.append(key)
            left -= masses[key]
    return found


def is_complete(tally: Tally) -> bool:
    """Whether the groups are proved to be all the results."""
    if tally.refresh().is_closed:
        return not tally.rest
    possible = possible_answers(tally)
    return possible is not None and all(by_value(x) in tally.groups for x in possible)


def possible_answers(tally: Tally) -> list[object] | None:
    """All that the results can be, as far as the code shows that."""
    found = possible_results(tally.model.machine.graph)
    return found and tally.through_view(found)
