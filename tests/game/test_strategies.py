"""Small games with cycles and stalls, against every strategy, each solved by plain algebra."""

import itertools
from fractions import Fraction
from math import inf

import pytest
from flint import fmpq, fmpq_mat
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from exactdelina import InputError, choose
from exactdelina.chains.mdp.iteration import _Solver
from tests.game.brute import game_of

ENDS = WIN, LOSE, RAISE, HANG = -1, -2, -3, -4
SOURCE = """
def play():
    place = total = 0
    while place >= 0:
        option = choose(range(len(RULES[place])))
        place, gain = random.choice(RULES[place][option])
        total += gain
    while place == -4:
        pass
    if place == -3:
        raise ValueError
    return {result}
"""


@st.composite
def rules(draw, gains):
    """For each place, for each option, the equally likely (next place, gain)."""
    count = draw(st.integers(1, 4))
    places = st.sampled_from([*range(count), *range(count), WIN, LOSE, *ENDS])
    option = st.lists(st.tuples(places, gains), min_size=1, max_size=3).map(tuple)
    return tuple(draw(st.lists(option, min_size=1, max_size=3).map(tuple)) for _ in range(count))


def _reached(rows, start):
    seen = [start]
    for place in seen:
        seen += {x for x, _ in rows[place]} - set(seen) if place >= 0 else ()
    return set(seen)


def _solved(rows, places, constant):
    """x = constant + the mean of x one step on, with 0 outside the places."""
    places = sorted(places)
    left, right = fmpq_mat(len(places), len(places)), fmpq_mat(len(places), 1)
    for i, place in enumerate(places):
        left[i, i] += len(rows[place])
        for target, gain in rows[place]:
            right[i, 0] += fmpq(*Fraction(constant(target, gain)).as_integer_ratio())
            if target in places:
                left[i, places.index(target)] -= 1
    found = left.solve(right)
    return {x: Fraction(int(found[i, 0].p), int(found[i, 0].q)) for i, x in enumerate(places)}


def _chance(rows, goals, start=0):
    hopeful = [x for x in range(len(rows)) if goals & _reached(rows, x)]
    return _solved(rows, hopeful, lambda target, _: target in goals).get(start, 0)


def _gains_forever(rows, start, sign):
    """Whether play from here comes back forever, and its total has no upper bound."""
    loop = _reached(rows, start)
    if any(x < 0 or start not in _reached(rows, x) for x in loop):
        return False
    values = _solved(rows, loop - {start}, lambda _, gain: sign * gain) | {start: 0}
    steps = {x: [sign * gain + values[y] - values[x] for y, gain in rows[x]] for x in loop}
    drift = sum(steps[start])
    return drift > 0 or (drift == 0 and any(map(any, steps.values())))


def _best_mean(table, sign):
    strategies = list(itertools.product(*table))
    safe = {WIN, LOSE} | {
        x for x in range(len(table)) if any(_chance(s, {WIN, LOSE}, x) == 1 for s in strategies)
    }
    if 0 not in safe:
        return None
    for rows in strategies:
        for start in _reached(rows, 0) - set(ENDS):
            kept = [x if {y for y, _ in x} <= safe else ((RAISE, 0),) for x in rows]
            if start in _reached(kept, 0) and _gains_forever(kept, start, sign):
                # Elsewhere, the player can still follow a strategy that ends.
                return sign * inf
    means = [
        _solved(rows, _reached(rows, 0) - set(ENDS), lambda x, gain: gain + 5 * (x == WIN))[0]
        for rows in strategies
        if _chance(rows, {WIN, LOSE}) == 1
    ]
    return sign * max(sign * x for x in means)


def _played(table, result, sign):
    game = game_of(SOURCE.format(result=result), RULES=table, choose=choose)
    return game.maximize() if sign > 0 else game.minimize()


def _rows_of(table, game):
    picks = {move.variables["place"]: move.best for move in game.strategy()}
    return [options[picks.get(place, 0)] for place, options in enumerate(table)]


def test_a_policy_is_evaluated_exactly_so_that_few_sweeps_are_needed(monkeypatch):
    left, sweep = iter(range(30)), _Solver.sweep

    def counted(solver, nodes):
        assert next(left, None) is not None
        sweep(solver, nodes)

    monkeypatch.setattr(_Solver, "sweep", counted)
    source = """
        def play():
            while (die := random.randint(1, 6)) > 1:
                if choose(["stop", "again"], sees=die) == "stop":
                    return die
            return 0
    """
    assert game_of(source, choose=choose).maximize().mean() == Fraction(15, 4)


@settings(max_examples=40)
@given(rules(st.just(0)), st.sampled_from([1, -1]))
def test_the_best_chance(table, sign):
    game, goal = _played(table, "place == -1", sign), WIN if sign > 0 else LOSE
    best = max((_chance(x, {goal}), _chance(x, {WIN, LOSE})) for x in itertools.product(*table))
    assume(best[1])  # with no result at all, nothing says that the aim is a chance
    chances = game.probability(sign > 0).exact, game.at_least(0).exact
    assert chances == best
    assert _chance(_rows_of(table, game), {goal}) == best[0]


@settings(max_examples=40)
@given(
    st.one_of(rules(st.integers(-2, 2)), rules(st.sampled_from([0, 0, 1]))),
    st.sampled_from([1, -1]),
)
def test_the_best_mean(table, sign):
    game, best = _played(table, "total + 5 * (place == -1) + 99", sign), _best_mean(table, sign)
    if best is None:
        with pytest.raises(InputError, match="however it is played"):
            game.mean()
    elif abs(best) == inf:
        assert game.mean() == best
    else:
        assert game.mean().exact == best + 99
        assert _chance(_rows_of(table, game), {WIN, LOSE}) == 1
