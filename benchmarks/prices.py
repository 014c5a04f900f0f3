"""Predicted beside real time, for each priced operation: python benchmarks/prices.py

The prediction is the sum of what the work charges to its budget.
"""

import time

from harness import duration, header, row, times

from exactdelina import Loop, Real, compare, d, distribution, simulate
from exactdelina.base import budget
from exactdelina.reports.dice import DiceReport

# The operation, what is made beforehand, and the work, which is given that as x.
CASES = [
    ("Sum of fair dice", "None", "d(100).sum_of(600)"),
    ("Sum of two-faced dice", "None", "d({0: 7, 1: 3}).sum_of(20_000)"),
    ("Sum of other like dice", "distribution('4d6kh3')", "x.sum_of(500)"),
    ("Sum, packed", "d(20).sum_of(300)", "x + x"),
    ("Sum, pair by pair", "d(700) * d({1: 1, 10**9: 1})", "x + x * 1000"),
    ("Product", "d(1000)", "x * x"),
    ("Comparison of totals", "d(100).sum_of(300)", "x.beats(x)"),
    ("Keep one", "None", "d(5000).keep_highest(3000, 1)"),
    ("Keep k of fair dice", "None", "d(20).keep_highest(400, 200)"),
    ("Keep k of other dice", "distribution('2d10')", "x.keep_highest(80, 40)"),
    ("Random count", "None", "distribution('(d400)d6')"),
    ("Power of an exploding die", "d(6).explode()", "x.sum_of(5000)"),
    ("Mixture of exploding rolls", "d(6).explode()", "x * d(70)"),
    ("Keep from exploding dice", "None", "distribution('25d10!!kh5')"),
    ("Expansion by division", "distribution('d60!>=2')", "x.quantile('0.999')"),
    ("Expansion by derivative", "distribution('4000d6!')", "x.median()"),
    ("Far coefficient", "d(6).explode()", "x.at_least(10**7)"),
    ("Partial fractions", "distribution('d700! - d699!')", "x.at_least(1)"),
    ("Partial fractions, high powers", "distribution('50d6! - 30d8!')", "x.at_least(1)"),
    ("Listing as JSON", "distribution('2000d6')", "DiceReport(x).data()"),
    ("`compare`", "d(20).sum_of(300), d(12).sum_of(500)", "compare(*x)"),
    ("Simulation of dice", "distribution('8d6kh3')", "simulate(x, 3 * 10**6, 1)"),
    ("Simulation of a loop", "None", "simulate(Loop(15, 1), 10**6, 1)"),
    ("Series", "None", "Loop(20, 1).forever().digits(300_000)"),
    ("Mean of a loop", "None", "Loop(20, 1).mean_rolls_if_stops().digits(10_000)"),
    ("Arithmetic on Reals", "sum(Real(n).sqrt() for n in range(10_000))", "x.digits(1000)"),
]
NAMES = {x.__name__: x for x in (DiceReport, Loop, Real, compare, d, distribution, simulate)}

if __name__ == "__main__":
    header("Operation", "Work", "Predicted", "Real", "Real ÷ predicted")
    for name, setup, work in CASES:
        names = NAMES | {"x": eval(setup, dict(NAMES))}
        with budget.serving(budget.Request()) as request:
            start = time.process_time()
            eval(work, names)
            real = time.process_time() - start
        predicted = request.predicted / 1e6
        shown = f"`{work}`" + f" for `x = {setup}`" * (setup != "None")
        row(name, shown, duration(predicted), duration(real), times(real / predicted))
