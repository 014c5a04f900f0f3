"""Generated programs on up to four uniform draws, beside their volumes and beside plain trials."""

import math
import random
import statistics
import textwrap
from fractions import Fraction

from hypothesis import given, reject, settings
from hypothesis import strategies as st

from exactdelina import Game
from tests.game.brute import defined
from tests.uniform.volumes import TieError, by_volumes

NAMES = st.sampled_from("abc")
NUMBERS = st.sampled_from(["0.25", "0.5", "0.75", "1", "1.5", "2"])
DRAWS = st.sampled_from(["random.random()", "random.uniform(-1, 1)", "random.uniform(0.5, 2)"])
FORMS = (
    "{x} + {y}|{x} - {y} / 2|{x} * {k} - 0.25|{k} - {x}|min({x}, {y} + 0.125)|max({x}, {k})"
    "|abs({x} - {y} * 0.75)|({x} + {y} / 4) % {k}|{x} / 2 + int({y} * 2)|{x} + round({y})"
    "|sorted([{x}, {y} / 2, 0.3125])[1]|gap({x}, {y} / 4)|{x} + random.randint(0, 1)"
    "|{x} / 4 + ({y} < {k})"
)
VALUES = st.builds(
    lambda form, x, y, k: form.format(x=x, y=y, k=k),
    st.sampled_from(FORMS.split("|")),
    NAMES,
    NAMES,
    NUMBERS,
)
PLAIN = (
    "{x} = {v}|if {x} < {w}: {y} = {v}|if {v} > {k}: return {x} / 4|box[0] = {v}|"
    "{x} = {y} / 8 + box[0]"
    "|shift(box, {x})|for _ in range(random.randint(0, 1)): {x} = {v}"
)
DRAWING = (
    "{x} = {d}|{x} += {d}|if {d} < {x}: {y} = {v}|{x} = min({y}, {d})|{x} = nudged({y})"
    "|if {d} < {k}: return {v}|box.append({d}); {x} = max(box)"
)
HELPERS = """
def gap(x, y): return x - y if x > y else y - x + 0.125
def nudged(x): return abs(x + random.random() - 0.5)
def shift(box, x): box[0] = box[0] / 2 + x / 4
"""


def statements(forms):
    parts = {"x": NAMES, "y": NAMES, "k": NUMBERS, "v": VALUES, "w": VALUES, "d": DRAWS}
    return st.builds(str.format, st.sampled_from(forms.split("|")), **parts)


@st.composite
def programs(draw):
    lines = draw(st.lists(statements(PLAIN), max_size=3))
    lines = draw(st.permutations(lines + draw(st.lists(statements(DRAWING), max_size=2))))
    first = [f"a = {draw(DRAWS)}", f"b = {draw(DRAWS)}", "c, box = a + b, [0.375]"]
    body = "\n".join([*first, *lines, f"return {draw(VALUES)}"])
    return f"{HELPERS}\ndef play():\n{textwrap.indent(body, '    ')}\n"


@settings(max_examples=12)
@given(programs(), st.sampled_from([Fraction(1, 7), Fraction(5, 7), Fraction(9, 7)]))
def test_programs(source, target):
    try:
        mean, low = by_volumes(source, target)
    except TieError:
        reject()
    game = Game(play := defined(source)["play"])
    assert game.mean().exact == mean
    assert game.at_most(target).exact == low
    random.seed(1)
    trials, spread = [play() for _ in range(2000)], math.sqrt(game.variance() / 2000)
    assert abs(statistics.fmean(trials) - mean) < 6 * spread + 0.01
