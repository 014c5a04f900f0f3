from decimal import Decimal
from fractions import Fraction
from itertools import combinations

import pytest
from flint import ctx
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdelina import InputError, LimitError, Loop, qpochhammer
from exactdelina.loop.model import method_name
from exactdelina.real import interval
from exactdelina.series import choose
from exactdelina.series.product import of_powers
from tests.oracles import ball, by_eta, forever_and_stops, holds, loops, minus_log_product


def agrees(result, truths, stops):
    # Next to 1, only the complement is sharp enough to judge by.
    return holds(result, truths[stops]) or holds(1 - result, truths[1 - stops])


def check_every_method(loop, bits):
    product = of_powers(loop.threshold - 1, loop.sides, loop.guides + 1, loop.copies)
    truths = forever_and_stops(loop, bits + 150)
    for stops in (0, 1):
        picked, _ = choose.cheapest(product, bits, bool(stops))
        results = []
        for method in choose.METHODS:
            plan = choose.plan_for(method, product, bits, bool(stops))
            if plan and (plan[0] < 30_000 or method is picked):
                result = choose.run(method, plan, product, bits, bool(stops))
                assert interval.is_narrow(result, bits), method.name
                if not agrees(result, truths, stops):
                    # A method that guards against cancellation may be tighter than Arb's ball.
                    truths = forever_and_stops(loop, 3 * plan[1] + 150)
                assert agrees(result, truths, stops), method.name
                results.append(result)
        assert results
        assert all(a.overlaps(b) for a, b in combinations(results, 2))


@settings(max_examples=140)
@given(loops() | loops(sides=10**4, guides=10**4, copies=5), st.integers(8, 400))
def test_methods_hold_the_truth_and_are_as_narrow_as_asked(loop, bits):
    check_every_method(loop, bits)


@settings(max_examples=15)
@given(st.integers(1, 9), st.sampled_from([1, 2, 7]), st.sampled_from([15, 50, 120]))
def test_each_side_of_every_switch(zeros, copies, digits):
    def loop(guides):
        return Loop(10**zeros, guides, sides=10**zeros, copies=copies)

    def switches(low, high):
        if method_name(loop(low), digits, False) == method_name(loop(high), digits, False):
            return []
        if high - low == 1:
            return [low, high]
        middle = (low + high) // 2
        return switches(low, middle) + switches(middle, high)

    for guides in switches(copies - 1, 10**15)[:8] or [0]:
        check_every_method(loop(guides), digits * 10 // 3)


@given(loops(), st.integers(1, 200), st.integers(200, 700))
def test_two_precisions_overlap(loop, few, many):
    for number in (loop.forever(), loop.stops()):
        rough, fine = number.enclose(few), number.enclose(many)
        assert rough.overlaps(fine)
        assert interval.is_narrow(rough, few)
        assert interval.is_narrow(fine, many)


@pytest.mark.parametrize(
    ("threshold", "guides", "sides", "digits", "method"),
    [
        (15, 1, 20, 50, "cauchy"),
        (15, 1, 20, 30_000, "pentagonal"),
        (20, 100, 20, 30_000, "pentagonal"),
        (6, 0, 7, 10_000, "pentagonal"),
        (20, 3000, 20, 10_000, "euler-splitting"),
        (1000, 10, 1000, 5000, "modular"),
    ],
)
def test_long_answers_match_arb(threshold, guides, sides, digits, method):
    loop = Loop(threshold, guides, sides=sides)
    assert method_name(loop, digits, False) == method
    with ctx.workprec(digits * 10 // 3 + 400):
        truth = by_eta(threshold, guides, sides)
        assert Decimal(loop.forever().digits(digits)) == Decimal(truth.str(digits, radius=False))


def test_long_answer_with_copies():
    # (q; q²) = (q; q)/(q²; q²), and (7/10)² is a threshold of 50 on a d100.
    with ctx.workprec(40_000):
        truth = by_eta(15, 0) / by_eta(50, 0, 100)
        assert holds(Loop(15, 0, copies=2).forever().enclose(30_000), truth)


def test_progress_is_reported():
    seen = []
    Loop(20, 1).forever().digits(20_000, progress=seen.append)
    assert seen == sorted(seen)
    assert 0 <= seen[0] < 0.5 < seen[-1] <= 1


def test_costly_requests_are_refused():
    with pytest.raises(LimitError, match="lower the digits"):
        Loop(10**9, 10**8, sides=10**9).forever().digits(10**6)


inside = st.fractions(0, 1, max_denominator=10**12).filter(lambda x: 0 < x < 1)


@given(inside | st.just(1 - Fraction(1, 10**50)), inside | st.just(1 - Fraction(1, 10**30)))
def test_qpochhammer(a, q):
    # Near a = 1, one end of our interval can be within 2⁻³⁰⁰ of the truth.
    assert holds(qpochhammer(a, q).enclose(100), (-minus_log_product(ball(a), ball(q), 600)).exp())


def test_qpochhammer_edges():
    assert [qpochhammer(*args).exact for args in [(0, 0.5), (1, 0.5), ("1/4", 0)]] == [1, 0, 0.75]
    assert qpochhammer(0.49, "0.7") == Loop(15, 1).forever()
    assert qpochhammer(1 - Fraction(1, 10**500), 0.5).digits(5) == "2.8879e-501"
    assert qpochhammer(0.5, 1 - Fraction(1, 10**100)) < Fraction(1, 10**999)
    for bad in [(2, 0.5), (0.5, 1), (0.5, -0.1), ("x", 0.5), (0.5, 1 - Fraction(1, 10**101))]:
        with pytest.raises(InputError):
            qpochhammer(*bad)
