"""A finite game's chain, with the exact visits and totals of its states.

`verify.py` states the equations that they obey. Absorbing states with the same meaning are one,
and so are all the states from which the game cannot end.
"""

from collections import Counter
from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import Any, NamedTuple

from exactdelina.base.errors import InputError, LimitError
from exactdelina.base.spelling import Option
from exactdelina.bignum import mpq
from exactdelina.chains.exploring import Explorer
from exactdelina.chains.flow import NEVER
from exactdelina.chains.scale import TooLongError
from exactdelina.game.checkers.checker import Checker
from exactdelina.game.checkers.explicit import FIRST_WORK
from exactdelina.game.checkers.results import Counted
from exactdelina.game.queries import overview
from exactdelina.game.queries.measures import Measure
from exactdelina.game.queries.partitions import Partition
from exactdelina.game.queries.questions import Questions
from exactdelina.real.number import Real

NEVER_ENDS, A_NUMBER = "never ends", "returns a number"
_COUNT_WORK = 100_000  # for telling the values of a count apart, which multiplies the states


class Outcome(NamedTuple):
    """An outcome's value, if it has one, is number + times_total·total."""

    result: str
    number: Fraction | int | None = None
    times_total: Fraction | int = 0


class SolvedState(NamedTuple):
    edges: list[tuple[int, mpq, int]]  # target, chance, reward
    visits: mpq
    total: mpq
    outcome: Outcome | None


class Solved(NamedTuple):
    """This is a chain with the answers that it is to certify.

    The claims are the game's usual answers, and are not read off the states.
    """

    states: list[SolvedState]
    chances: dict[str, Real]
    mean: Real | None


def solved(questions: Questions, name: Callable[[Any], str], most_bits: int) -> Solved:
    """Solve a finite game for a certificate.

    `name` spells a result, and `most_bits` is for all states.
    """
    checker = questions.totals.refresh() if questions.is_closed() else None
    if not checker or not checker.chain:
        raise InputError(
            "a certificate lists every state, and this game's are endless or too many; put a limit "
            "on what grows, or leave out --certificate"
        )
    if questions.totals.has_branches:
        raise InputError(
            "a certificate lists every result, and this game's are continuous; return a number "
            "that is rounded, or True or False, or leave out --certificate"
        )
    questions = Questions(questions.builder, questions.view, questions.most_work)
    questions.results.needs_chain = True
    is_numeric = not overview.is_not_numeric(questions)
    pairs, is_complete = questions.listed(Fraction(1), _COUNT_WORK if is_numeric else FIRST_WORK)
    partition = questions.results if is_complete else questions.totals
    checker = partition.refresh()
    assert checker.chain
    if not is_complete and not (is_numeric and {*map(type, partition.rest.values())} <= {Counted}):
        raise InputError(
            "the results hold a count, and are too many to list in a certificate; certify one "
            f"part at a time, with {Option.PART}"
        )
    chances = {} if is_complete else {A_NUMBER: questions.kept()}
    for result, chance in pairs if is_complete else ():
        text = f"returns {name(result)}"
        chances[text] = chance + chances.get(text, 0)
    chances |= {f"raises {error}": chance for error, chance in questions.raised().items()}
    if checker.never:
        chances[NEVER_ENDS] = questions.forever()
    mean: Any = None
    if is_numeric:
        mean = questions.given_that_it_returns().mean()
    outcomes, rewards = _outcomes(
        partition, checker, checker.chain, name if is_complete else None, is_numeric
    )
    try:
        return Solved(_states(checker.chain, outcomes, rewards, most_bits), chances, mean)
    except TooLongError:
        raise LimitError(
            f"the fractions of {checker.size:,} states would be too long for a certificate; "
            "certify a smaller game"
        ) from None


def _outcomes(
    partition: Partition,
    checker: Checker,
    chain: Explorer,
    name: Callable[[Any], str] | None,
    is_numeric: bool,
) -> tuple[dict[int, Outcome], dict[int, list[int]]]:
    """Give the outcome of each absorbing state, and the reward of each edge.

    With no `name`, results are not told apart.
    """
    texts: dict[Any, str] = dict.fromkeys(partition.kept(), A_NUMBER)
    for key, nodes in partition.groups.items() if name else ():
        texts |= dict.fromkeys(nodes, f"returns {name(partition.answers[key])}")  # type: ignore[misc]
    terms = Measure(partition, "power", 1).terms(checker) if is_numeric else {}
    numbers, times, rewards = dict[int, Any](), dict[int, Any](), dict[int, list[int]]()
    for (structure, order), factors in terms.items():
        if order and times:
            raise InputError("the result is one of several counts; return the same one every time")
        (times if order else numbers).update(factors)
        if order and structure is not None:
            rewards = chain.amounts(structure)
    found = {x: Outcome(text, numbers.get(x), times.get(x, 0)) for x, text in texts.items()}
    for terminal, failed in partition.errors.items():
        found |= dict.fromkeys(failed, Outcome(f"raises {terminal.detail[0]}"))
    return found | dict.fromkeys(chain.solver.bottom, Outcome(NEVER_ENDS)), rewards


def _states(
    chain: Explorer,
    outcomes: dict[int, Outcome],
    rewards: dict[int, list[int]],
    most_bits: int,
) -> list[SolvedState]:
    solver = chain.solver
    targets, weights = solver.chain
    inner = [node for node in range(len(targets)) if node not in outcomes]
    keys: list[Hashable] = [*inner, *dict.fromkeys(outcomes.values())]
    places = {key: place for place, key in enumerate(keys)}
    place = {node: places[outcomes.get(node, node)] for node in range(len(targets))}
    place[NEVER] = places.get(Outcome(NEVER_ENDS), 0)
    edges = {
        x: list(zip(targets[x], weights[x], rewards.get(x) or [0] * len(targets[x]), strict=True))
        for x in inner
    }

    def poured(source: dict[int, int], unit: int) -> tuple[list[mpq], dict[int, int], int]:
        flow = solver.flow(source, True, edges, most_bits / len(keys))
        found = [mpq(0)] * len(keys)
        for node, amount in flow.visits.items():
            found[place[node]] = mpq(amount * sum(weights[node]), flow.scale * unit)
        for node, amount in flow.arrived.items():
            found[place[node]] += mpq(amount, flow.scale * unit)
        return found, flow.visits, flow.scale

    visits, for_each_weight, scale = poured({0: 1}, 1)
    gained = Counter[int]()
    for node in rewards.keys() & for_each_weight.keys():
        for target, weight, reward in edges[node]:
            gained[target] += for_each_weight[node] * weight * reward
    totals, states = poured(gained, scale)[0], []
    for node in inner:
        merged, whole = Counter[tuple[int, int]](), sum(weights[node])
        for target, weight, reward in edges[node]:
            merged[place[target], reward] += weight
        row = [(y, mpq(weight, whole), reward) for (y, reward), weight in merged.items() if weight]
        states.append(SolvedState(row, visits[place[node]], totals[place[node]], None))
    ends = dict.fromkeys(outcomes.values())
    return states + [SolvedState([], visits[places[x]], totals[places[x]], x) for x in ends]
