"""The chance of each total in random chains, beside python-flint on the unfolded chain."""

from fractions import Fraction
from itertools import product

import pytest
from flint import fmpq, fmpq_mat
from hypothesis import given
from hypothesis import strategies as st

from exactdelina.chains.flow import Solver
from exactdelina.chains.transient import Layers, Transient
from tests.chains.test_flow import random_chain

CAP = 6


def by_flint(chain, amounts, sink):
    """Give for each room up to the cap the chance of reaching the sink with at most that total."""
    size = len(chain.targets)
    number = {pair: i for i, pair in enumerate(product(range(size), range(CAP + 1)))}
    edges = [
        (number[i, room], number[j, room - c], fmpq(w, sum(chain.weights[i])))
        for i, room in number
        for j, w, c in zip(chain.targets[i], chain.weights[i], amounts.get(i, ()), strict=True)
        if c <= room
    ]
    goals = {number[sink, room] for room in range(CAP + 1)}
    reaches = set(goals)
    while more := {i for i, j, _ in edges if j in reaches} - reaches:
        reaches |= more
    count = len(number)
    matrix = fmpq_mat(count, count, [int(i == j) for i in range(count) for j in range(count)])
    for i, j, chance in edges:
        matrix[i, j] -= chance * (i in reaches)
    x = matrix.solve(fmpq_mat(count, 1, [int(i in goals) for i in range(count)]))
    return [Fraction(int(x[room, 0].p), int(x[room, 0].q)) for room in range(CAP + 1)]


@pytest.mark.parametrize("shape", ["sweep", "rounds", "elimination"])
@given(seed=st.integers(0, 10**9), bits=st.sampled_from([4, 12, 100]))
def test_each_total_of_a_random_chain(shape, seed, bits):
    chain, gains = random_chain(seed, shape)
    amounts = {node: [max(0, x // 3) for x in row] for node, row in gains.items()}
    solver = Solver(chain)
    layers = Layers(solver, amounts)
    exact, rounded = Transient(layers, None), Transient(layers, bits)
    for cap in (1, CAP):
        exact.extend(cap)
        rounded.extend(cap)
    for sink in solver.sinks[:2]:
        truths = by_flint(chain, amounts, sink)
        top, reached = layers.possible_totals(CAP)
        possible, whole = reached.get(sink, 0), solver.flow({0: 1}, exact=True)
        ever = Fraction(int(whole.arrived.get(sink, 0)), int(whole.scale))
        assert bool(possible >> top + 1) == (ever > exact.up_to(sink, top))
        for total, truth in enumerate(truths):
            units = total // layers.unit
            assert exact.up_to(sink, units) == truth
            assert abs(rounded.up_to(sink, units) - truth) <= Fraction(int(rounded.error), 2**bits)
            if total % layers.unit == 0:
                assert bool(possible >> units & 1) == (truth > [0, *truths][total])
