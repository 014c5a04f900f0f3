"""The integration and the bounds behind uniform draws, each where it is tight."""

import random
from fractions import Fraction
from functools import reduce
from itertools import product
from math import factorial

import pytest
from flint import fmpz_mat
from hypothesis import given
from hypothesis import strategies as st

from exactdelina import Game, budget
from exactdelina.bignum import mpq
from exactdelina.game.game import questions_of
from exactdelina.game.queries.measures import Measure
from exactdelina.game.unbounded import domination
from exactdelina.polytopes import elimination
from exactdelina.polytopes.density import STANDARD
from exactdelina.polytopes.polynomials import bound_on, exponent_of, monomial
from exactdelina.polytopes.polytope import Polytope
from tests.uniform.test_games import game as game_of
from tests.uniform.volumes import SIZE, Path, integrals

ROWS = st.tuples(*[st.integers(-2, 2)] * (SIZE + 1)).filter(lambda row: any(row[1:]))


@given(st.lists(ROWS, min_size=1, max_size=3), ROWS)
def test_a_cube_that_is_cut(cuts, form):
    """Small coefficients make many cuts pass through vertices, and many vertices degenerate."""
    rows = Path((), []).rows | {tuple(map(Fraction, row)) for row in cuts}
    volume, integral = integrals(rows, tuple(map(Fraction, form)))
    found = elimination.image((STANDARD,) * SIZE, tuple(cuts), (form,))
    assert found.mass == volume
    assert found.weighted({1: mpq(1)}).mass == integral


@given(
    st.dictionaries(
        st.tuples(st.integers(0, 4), st.integers(0, 3)), st.integers(-9, 9).filter(bool)
    )
)
def test_a_polynomial_is_within_its_bound(terms):
    polynomial = {monomial(0, i) + monomial(1, j): mpq(x) for (i, j), x in terms.items()}
    bound = bound_on(polynomial, [(mpq(-1), mpq(1, 2)), (mpq(1), mpq(3))])
    for a, b in product((mpq(k, 4) for k in range(-4, 3)), (mpq(k, 2) for k in range(2, 7))):
        powers = (
            x * a ** exponent_of(k, 0) * b ** exponent_of(k, 1) for k, x in polynomial.items()
        )
        assert abs(sum(powers)) <= bound


def test_each_corner_of_a_degenerate_polytope_is_a_vertex():
    rng, size = random.Random(1), 6
    segment = Polytope({(1, 0): frozenset([(0, 1)]), (1, 1): frozenset([(1, -1)])})
    for _ in range(10):
        shape = reduce(Polytope.times, [segment] * size)
        for _ in range(5):
            shape = shape.cut(tuple(rng.choices([-1, 0, 0, 1], k=size + 1))) or shape
        assert {fmpz_mat(list(x)).rank() for x in shape.corners.values()} == {size}


def past_one():
    total = count = 0
    while total <= 1:
        total += random.random()
        count += 1000
    return count


def test_what_is_beyond_a_near_frontier_is_bounded(monkeypatch):
    """Next to nothing is explored, so that all of the sum comes from the steps still to come."""
    questions = questions_of(Game(past_one))

    def work():
        builder = questions.builder
        builder.grow(explorer := builder.space.explorer, 1)
        checker = domination.DominatedChecker(builder, explorer)
        size = domination.Size(mpq(0), mpq(1), ())
        return checker.beyond_by_size(lambda _: size, 64), len(explorer.absorbing)

    monkeypatch.setattr("exactdelina.chains.exploring._STRIDE", 1)
    beyond, results = questions.builder.ask(work)
    assert not results
    assert beyond >= sum((1000 * k) ** 2 * Fraction(k - 1, factorial(k)) for k in range(2, 30))


def test_a_cover_has_the_weight_of_the_highest_density():
    questions = questions_of(Game(past_one))

    def work():
        measure = Measure(questions.totals, "kept")
        checker = measure.partition.refresh()
        return {checker._weight(node) for node in range(12) if node not in checker.absorbing}

    assert questions.builder.ask(work) >= {1, 2, 3}  # the densities are 1, 2t and 3t²


@pytest.mark.parametrize(
    "game",
    [
        "x, n = U, 1\nwhile U < x: n += 1\nreturn n",  # its mean is infinite
        "x, n = U, 1\nwhile U < x + 0.001: n += 1\nreturn n",  # it may never end
    ],
)
def test_no_round_contracts_where_a_draw_may_be_at_its_worst(game, monkeypatch):
    monkeypatch.setattr(domination, "_MOST_STEPS", 40)
    questions = questions_of(game_of(game))
    with budget(seconds=5):
        assert not questions.builder.ask(lambda: questions.totals.refresh().surely_ends)
