"""One question about many calls of a game, answered by one exact backward solve.

With f the factor of each absorbing state and C a total, u_j = E[f·C^j] from a state is the mean,
one step on, of Σ comb(j, i)·c^i·u_(j−i), where c is the edge's reward. So each order is a solve in
which the lower ones are the rewards.
"""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from math import comb
from typing import Any, NamedTuple

from exactdelina.base.errors import InputError
from exactdelina.base.rationals import from_mpq
from exactdelina.bignum import mpq
from exactdelina.chains.mdp.iteration import best_means
from exactdelina.chains.mdp.process import Mdp
from exactdelina.game.builder.builder import Builder
from exactdelina.game.builder.runs import MustInlineError
from exactdelina.game.checkers.checker import Checker, Terms
from exactdelina.game.checkers.explicit import FIRST_WORK
from exactdelina.game.frontend import syntax
from exactdelina.game.queries.measures import Measure
from exactdelina.game.queries.partitions import Partition
from exactdelina.game.queries.questions import Questions, test_for
from exactdelina.game.queries.selection import base_checker
from exactdelina.game.queries.views import is_conditional

_WORK_OF_A_CALL, _MOST_GROWTH = 50, 10  # the chain for all, beside that for the last alone


class Question(NamedTuple):
    """A question is the name of a method of `Game`, and any argument."""

    name: str
    arguments: tuple[Any, ...] = ()


def shared_answers(
    last: Questions, asked: Sequence[Question], points: Sequence[dict[str, Any]], must_return: bool
) -> dict[int, list[Fraction]]:
    """Give the answers for those points that can share a chain, by their indices.

    `last` is the last point's game. Each point has other immutable values for the same keywords of
    the game's call. If they `must_return`, none is answered where any may raise or never end.
    """
    old = last.builder
    if old.aim or old.is_long_run or is_conditional(last.view):
        return {}

    def size() -> int | None:
        checker = base_checker(old)
        return checker.work if checker.explore() and checker.chain else None

    if (work := old.ask(size)) is None:
        return {}
    builder = Builder(old.call, old.line, old.heap)
    calls = [old.call.with_options(x) for x in points]
    varied, groups, found = points[0].keys(), dict[str, list[int]](), dict[int, list[Fraction]]()
    lasting = builder.ask(lambda: _lasting(builder, varied))
    for place, point in enumerate(points):
        groups.setdefault(repr([point[name] for name in lasting]), []).append(place)
    for places in (x for x in groups.values() if len(x) > 1):

        def solve(places: Sequence[int] = places) -> list[Any]:
            builder.start_all([calls[place] for place in places], varied)
            most = max(FIRST_WORK, _MOST_GROWTH * work) + _WORK_OF_A_CALL * len(places)
            questions = Questions(builder, last.view)
            if not base_checker(builder).explore(most) or (must_return and questions.may_fail()):
                raise MustInlineError
            return list(zip(*(_answers(questions, x) for x in asked), strict=True))

        try:
            values = builder.ask(solve)
        except (MustInlineError, InputError):  # each call then meets its own error
            break
        found |= {place: list(map(from_mpq, x)) for place, x in zip(places, values, strict=True)}
    return found


def _lasting(builder: Builder, varied: Collection[str]) -> list[str]:
    """Give the keywords that a loop holds unchanged. Calls that differ in those share no state."""
    builder.space.start_all([builder.call], varied)
    if not (graph := builder.space.graph):
        return list(varied)
    written = syntax.writes_in(graph.scope.body)
    loops = (graph.liveness.live[node] for node in graph.nodes if node.kind == "loop")
    held = set(graph.cells).union(*loops) - written
    return [name for name in varied if name in held or name not in graph.scope.parameters]


def _answers(questions: Questions, question: Question) -> list[Any]:
    builder, (name, arguments) = questions.builder, question
    base = base_checker(builder)
    if name == "forever":
        return [1 - x for x in _sums(base, {(None, 0): dict.fromkeys(base.absorbing, 1)})]
    if name not in ("mean", "variance"):
        partition = Partition(builder, questions.view, test_for(name, *arguments))
        return _of_measure(Measure(partition, "group", True))
    if questions.may_fail():
        raise MustInlineError
    means = _of_measure(Measure(questions.totals, "power", 1))
    if name == "mean":
        return means
    squares = _of_measure(Measure(questions.totals, "power", 2))
    return [square - mean**2 for square, mean in zip(squares, means, strict=True)]


def _of_measure(measure: Measure) -> list[Any]:
    measure.partition.needs_chain = True
    checker = measure.partition.refresh()
    return _sums(checker, measure.terms(checker))


def _sums(checker: Checker, terms: Terms) -> list[Any]:
    """Give the sum of the terms from each call's entry."""
    if not (explorer := checker.chain):
        raise MustInlineError
    mdp = Mdp(explorer.targets, explorer.weights, {}, {}).ending_at(set(explorer.solver.bottom))
    entries = explorer.targets[0]
    totals = [mpq(0)] * len(entries)
    for (structure, order), factors in terms.items():
        if any(factors.values()):
            amounts = explorer.amounts(structure) if structure is not None and order else {}
            values = _moment(mdp, {x: mpq(f) for x, f in factors.items()}, amounts, order)
            totals = [total + values[node] for total, node in zip(totals, entries, strict=True)]
    return totals


def _moment(
    mdp: Mdp, factors: Mapping[int, mpq], amounts: Mapping[int, Sequence[int]], order: int
) -> list[Any]:
    entries = mdp.targets[0]
    lower = [best_means(mdp, factors, entries).values]
    for j in range(1, order + 1):
        rewards = {
            node: [
                sum(comb(j, i) * amount**i * lower[j - i][target] for i in range(1, j + 1))
                for amount, target in zip(row, mdp.targets[node], strict=False)
            ]
            for node, row in amounts.items()
        }
        lower.append(best_means(mdp._replace(rewards=rewards), {}, entries).values)
    return lower[order]
