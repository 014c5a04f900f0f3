"""Random chains, by each method, beside python-flint's solver."""

import random
from fractions import Fraction

import pytest
from flint import fmpq, fmpq_mat
from hypothesis import given
from hypothesis import strategies as st

from exactdelina.bignum import mpq
from exactdelina.chains import graph, scc
from exactdelina.chains.elimination import Elimination
from exactdelina.chains.flow import NEVER, Solver
from exactdelina.chains.graph import Chain
from exactdelina.chains.moments import Moments
from exactdelina.chains.recursive.linear import Factored
from exactdelina.chains.refinement import IterativeRefinement
from exactdelina.chains.rounds import Rounds
from exactdelina.chains.scale import TooLongError


def random_chain(seed, shape):
    rng = random.Random(seed)
    size, top = rng.randint(1, 14), rng.choice([3, 20, 10**25])
    targets = []
    for node in range(size):
        first = node if shape in ("sweep", "rounds") else 0
        targets.append([rng.randint(first, size + 2) for _ in range(rng.randint(1, 4))])
        targets[-1] += [1] * (shape == "rounds" and size > 1 and rng.randint(0, 1))
    weights = [[rng.randint(1, top) for _ in row] for row in targets]
    gains = {node: [rng.randint(-3, 9) for _ in row] for node, row in enumerate(targets)}
    return Chain([*targets, (), (), ()], [*weights, (), (), ()]), gains


def by_flint(chain, gains, sink):
    """E[C^j, on ending at the sink] for j up to 2, by solving backward from the sink."""
    size, reaches = len(chain.targets), {sink}
    for _ in range(size):
        reaches |= {i for i, row in enumerate(chain.targets) if reaches & set(row)}
    edges = [
        (i, j, fmpq(w, sum(chain.weights[i])), c)
        for i in reaches - {sink}
        for j, w, c in zip(chain.targets[i], chain.weights[i], gains[i], strict=True)
    ]
    matrix = fmpq_mat(size, size, [int(i == j) for i in range(size) for j in range(size)])
    for i, j, chance, _ in edges:
        matrix[i, j] -= chance
    h = matrix.solve(fmpq_mat(size, 1, [int(i == sink) for i in range(size)]))
    first, second = fmpq_mat(size, 1), fmpq_mat(size, 1)
    for i, j, chance, c in edges:
        first[i, 0] += chance * c * h[j, 0]
    m = matrix.solve(first)
    for i, j, chance, c in edges:
        second[i, 0] += chance * (c * c * h[j, 0] + 2 * c * m[j, 0])
    return [Fraction(int(x[0, 0].p), int(x[0, 0].q)) for x in (h, m, matrix.solve(second))]


def solver_by(method, chain):
    solver = Solver(chain)
    if method != "rounds":
        solver.parts = [
            scc.Scc(x.nodes, graph.block(chain, x.nodes)) if isinstance(x, Rounds) else x
            for x in solver.parts
        ]
    for part in solver.parts:
        if isinstance(part, scc.Scc) and method == "lifting":
            part._levels = graph.levels(part.block.rows)
            part._is_narrow = lambda: False
    return solver


def holds(estimate, truth):
    return abs(int(estimate.value) - truth * int(estimate.scale)) <= estimate.error


def methods(solver):
    return {type(part._method) for part in solver.parts if isinstance(part, scc.Scc)}


@pytest.mark.parametrize("method", ["sweep", "rounds", "elimination", "lifting"])
@given(seed=st.integers(0, 10**9), bits=st.sampled_from([3, 10, 120, 400]))
def test_random_chains(method, seed, bits):
    chain, gains = random_chain(seed, method)
    solver = solver_by(method, chain)
    exact, rounded = Moments(solver, gains, None), Moments(solver, gains, bits)
    truths = {sink: by_flint(chain, gains, sink) for sink in solver.sinks}
    for order in range(3):
        for factors in [*({sink: -2} for sink in truths), dict.fromkeys(truths, 3)]:
            truth = sum(factor * truths[sink][order] for sink, factor in factors.items())
            estimate = exact.weighted(order, factors)
            assert estimate.error == 0
            assert holds(estimate, truth)
            assert holds(rounded.weighted(order, factors), truth)
    never = 1 - sum(truth[0] for truth in truths.values())
    assert bool(never) == bool(solver.bottom)
    assert holds(exact.weighted(0, {NEVER: 1}), never)
    assert rounded.flow(0).error < 2**solver.rounding_bits


def grid(size):
    def node(x, y):
        return x * size + y if 0 <= x < size and 0 <= y < size else size * size + (x < 0)

    targets = [
        [node(x + 1, y), node(x - 1, y), node(x, y + 1), node(x, y - 1)]
        for x in range(size)
        for y in range(size)
    ]
    weights = [[1 + i % 3, 2, 1 + i % 2, 1] for i in range(size * size)]
    return Chain([*targets, (), ()], [*weights, (), ()])


def test_a_wide_component_is_lifted():
    chain = grid(18)
    gains = {node: [1] * 4 for node in range(18 * 18)}
    solver, truths = Solver(chain), by_flint(chain, gains, 18 * 18)
    for bits in None, 200:
        for order, truth in enumerate(truths):
            estimate = Moments(solver, gains, bits).weighted(order, {18 * 18: 1})
            assert holds(estimate, truth)
            assert estimate.error << 100 < estimate.scale
    assert methods(solver) == {IterativeRefinement}
    with pytest.raises(TooLongError):
        solver.flow({0: 1}, exact=True, most_bits=100)


def test_doubles_give_way_where_chance_is_held_too_long():
    targets = [[j for j in range(40) if j != i] for i in range(40)]
    weights = [[10**30] * 39 for _ in targets]
    targets[7] += [40, 41]
    weights[7] += [1, 2]
    solver = Solver(Chain([*targets, (), ()], [*weights, (), ()]))
    for bits in None, 300:
        estimate = Moments(solver, {}, bits).weighted(0, {40: 1})
        assert holds(estimate, Fraction(1, 3))
        assert estimate.error << 150 < estimate.scale
    assert methods(solver) == {Elimination}


@pytest.mark.parametrize("looping", [[0], [1]])
def test_an_error_that_is_held_long_is_counted_at_every_step(looping):
    # Node 0 rounds nearly everything away, and what it loses would have stayed for 1,000 steps.
    chain = Chain([[1], [1 + looping[0], 3], [1], ()], [[1023], [999, 1], [1], ()])
    gains = {1: [7, 7]}
    for order, truth in enumerate(by_flint(chain, {0: [0], 2: [0]} | gains, 3)):
        for bits in 9, 12:
            assert holds(Moments(Solver(chain), gains, bits).weighted(order, {3: 1}), truth)


@given(seed=st.integers(0, 10**9))
def test_components_come_in_order(seed):
    targets = random_chain(seed, "any")[0].targets
    reach = [{i, *row} for i, row in enumerate(targets)]
    for _ in targets:
        reach = [set().union(*(reach[j] for j in near)) for near in reach]
    found = [[part] if isinstance(part, int) else part for part in graph.components(targets)]
    assert sorted(node for part in found for node in part) == sorted(reach[0])
    for number, part in enumerate(found):
        assert set(part) == {j for j in reach[part[0]] if part[0] in reach[j]}
        assert not reach[part[0]] & {node for earlier in found[:number] for node in earlier}


def test_a_bad_guess_at_a_hub_is_counted_as_error(monkeypatch):
    real = Rounds.approximate
    monkeypatch.setattr(Rounds, "approximate", lambda self, source: real(self, source) // 2)
    solver = Solver(Chain([(1, 2), (0, 3), (), ()], [(1, 1), (1, 1), (), ()]))
    assert holds(Moments(solver, {}, 100).weighted(0, {2: 1}), Fraction(2, 3))


def test_a_negative_pivot_is_not_made_good_by_later_ones():
    assert not Factored([{0: mpq(2), 1: mpq(1)}, {0: mpq(1)}], [0, 1]).is_regular
