"""Which results to list, for a game that may have endlessly many."""

from collections.abc import Hashable
from fractions import Fraction
from math import inf

from exactdelina.chains.model import RewardStructure
from exactdelina.game.checkers.results import by_value, totals_in
from exactdelina.game.queries import measures
from exactdelina.game.queries.branches import node_and_share
from exactdelina.game.queries.measures import Measure
from exactdelina.game.queries.partitions import Partition
from exactdelina.game.queries.returns import possible_results
from exactdelina.game.queries.selection import checker_for

_FIRST_WIDTH = 16
_LONG_TAIL_WORK, _LONG_TAIL_GROWTH = 600_000, 6
_MOST_FROM_A_FRONTIER = 2000


def list_down_to(partition: Partition, tail: Fraction, most_work: float = inf) -> None:
    """Widen the tally until at most `tail` is in its rest, or that would be too much work."""
    builder, bits = partition.builder, tail.denominator.bit_length() + 8
    if (checker := partition.refresh()).has_long_tails:  # such a tail may fall like 1/√n
        most_work = min(most_work, max(_LONG_TAIL_WORK, _LONG_TAIL_GROWTH * checker.work))
    while True:
        checker = partition.refresh()
        if not partition.rest:
            return
        wider = _wider(partition)
        is_bounded = all(inf not in map(abs, checker.base.extent(structure)) for structure in wider)
        if (
            checker.is_closed
            and not is_bounded
            and (
                Measure(partition, "rest").bounds(bits).high
                <= tail * Measure(partition, "kept").bounds(bits).low
            )
        ):
            return
        if checker.base.is_closed and most_work < inf:
            if checker.work * 2 > most_work and checker.windows:
                return
            trial = checker_for(builder, partition.windows | wider, partition.needs_chain)
            if not trial.is_endless() and not trial.explore(most_work):
                trial.drop()
                return
        for structure, window in wider.items():
            partition.widen(structure, *window)
        if not partition.refresh().is_endless():
            measures.closed(partition)


def _wider(partition: Partition) -> dict[RewardStructure, tuple[float, float]]:
    checker, wider = partition.refresh(), {}
    for structure in {
        total.structure for key in partition.rest.values() for total in totals_in(key)
    }:
        least, most = checker.base.extent(structure)
        if structure in checker.windows:
            low, high = checker.windows[structure]
            step = max(min(high, most) - max(low, least), 1)
            wider[structure] = low - step, high + step
        else:
            start = least if least > -inf else most if most < inf else 0
            wider[structure] = start - _FIRST_WIDTH, start + _FIRST_WIDTH
    return wider


def likeliest(partition: Partition, tail: Fraction) -> list[Hashable]:
    """Give enough of the results found so far to leave out about `tail` of their chance."""
    if (arrived := partition.refresh().arrived(tail.denominator.bit_length() + 8)) is None:
        return list(partition.groups)
    masses = {
        key: sum(arrived.get(node, 0) * share for node, share in map(node_and_share, leaves))
        for key, leaves in partition.groups.items()
    }
    left = whole = sum(masses.values())
    found = []
    for key in sorted(masses, key=lambda key: -masses[key])[:_MOST_FROM_A_FRONTIER]:
        if left * tail.denominator > whole * tail.numerator:
            found.append(key)
            left -= masses[key]
    return found


def is_complete(partition: Partition) -> bool:
    """Tell whether the groups are proved to be all the results."""
    if partition.refresh().is_closed:
        return not partition.other_answers
    possible = possible_answers(partition)
    return possible is not None and all(by_value(x) in partition.groups for x in possible)


def possible_answers(partition: Partition) -> list[object] | None:
    """Give all that the results can be, as far as the code shows that."""
    found = possible_results(partition.builder.space.graph)
    return found and partition.through_view(found)
