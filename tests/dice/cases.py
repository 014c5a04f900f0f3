"""Random expressions, each with its text and two independent answers.

The strategies never touch our syntax tree, so the parser is tested along with the engine.
"""

import math
import operator
import re
from collections import defaultdict
from fractions import Fraction
from itertools import product
from math import prod
from typing import NamedTuple

import icepool
from hypothesis import strategies as st

RELATIONS = {"<=": operator.le, "=": operator.eq, ">=": operator.ge}
COMPARISONS = RELATIONS | {"<": operator.lt, ">": operator.gt, "!=": operator.ne}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
FACES = {
    "1": [1],
    "2": [1, 2],
    "3": [1, 2, 3],
    "4": [1, 2, 3, 4],
    "F": [-1, 0, 1],
    "{1,1,2,5}": [1, 1, 2, 5],
    "{-3,3,9}": [-3, 3, 9],
    "{0,1,1000000}": [0, 1, 1000000],
    "{-1..2}": [-1, 0, 1, 2],
    "{0:2, 3:1, 2..3}": [0, 0, 2, 3, 3],
    "{1..2:11, 4, 7:0}": [1] * 11 + [2] * 11 + [4],
}


class Case(NamedTuple):
    text: str
    brute: dict
    die: icepool.Die


def chances(die):
    return {int(k): Fraction(n, die.denominator()) for k, n in die.items() if n}


def enumerated(function, *rolls):
    result = defaultdict(Fraction)
    for throw in product(*(roll.items() for roll in rolls)):
        result[int(function(*(face for face, _ in throw)))] += prod(p for _, p in throw)
    return dict(result)


@st.composite
def single_dice(draw):
    text, brute, die = draw(rerolled_dice())
    if draw(st.integers(0, 3)):
        return Case(text, brute, die)
    low, high = sorted(draw(st.tuples(st.integers(-1, 4), st.integers(-1, 4))))
    ends = {f"mi{low}": (low, 10**9), f"max{high}": (-9, high), f"ma{high}min{low}": (low, high)}
    mark, (low, high) = draw(st.sampled_from(list(ends.items())))
    clamped = enumerated(lambda x: min(max(x, low), high), brute)
    return Case(text + mark, clamped, die.clip(low, high))


@st.composite
def rerolled_dice(draw):
    name = draw(st.sampled_from(list(FACES)))
    faces = FACES[name]
    brute = {face: Fraction(faces.count(face), len(faces)) for face in faces}
    kind = draw(st.sampled_from(["", "", "ro", "rr"]))
    if not kind or len(faces) == 1:
        return Case(f"d{name}", brute, icepool.Die(faces))
    low = faces[0]
    if kind == "ro":
        brute = enumerated(lambda first, second: second if first == low else first, brute, brute)
    else:
        brute = {face: p / (1 - brute[low]) for face, p in brute.items() if face != low}
    die = icepool.Die(faces).reroll([low], depth=1 if kind == "ro" else "inf")
    return Case(f"d{name}{kind}<={low}", brute, die)


@st.composite
def selections(draw, text, members):
    """`text` followed by a keep and a count, either of which may be absent."""
    n, part = len(members), slice(None)
    if n > 1 and draw(st.booleans()):
        k = draw(st.integers(0, n))
        kinds = {"kh": slice(n - k, n), "kl": slice(k), "dl": slice(k, n), "dh": slice(n - k)}
        other = draw(st.integers(0, n - k))
        kinds |= {"pl": kinds["dl"], "ph": kinds["dh"], f"dh{other}dl": slice(k, n - other)}
        kinds[f"pl{other}ph"] = slice(other, n - k)
        kind = draw(st.sampled_from(list(kinds)))
        text, part = f"{text}{kind}{k}", kinds[kind]
    pool = icepool.Pool([member.die for member in members])[part]
    score, die = int, pool.sum()
    if draw(st.integers(0, 3)) == 0:
        relation, target = draw(st.sampled_from(list(RELATIONS))), draw(st.integers(-1, 4))
        miss = draw(st.sampled_from([None, target + (2 if relation == "<=" else -1)]))
        text += f"cs{relation}{target}" + f"f{miss}" * (miss is not None)

        def score(face):
            return RELATIONS[relation](face, target) - (face == miss)

        die = pool.expand().map(lambda faces: sum(map(score, faces)), star=False)
    brute = enumerated(lambda *x: sum(map(score, sorted(x)[part])), *(m.brute for m in members))
    return Case(text, brute, die)


@st.composite
def pools(draw):
    kinds = draw(st.lists(st.tuples(st.integers(1, 4), single_dice()), min_size=1, max_size=2))
    if len(kinds) == 2:
        kinds = [(min(n, 3), die) for n, die in kinds]
    text = " & ".join(f"{n}{die.text}" for n, die in kinds)
    members = [die for n, die in kinds for _ in range(n)]
    return draw(selections(text if len(kinds) == 1 else f"{{{text}}}", members))


RATIOS = [
    "x / 3",
    "x / 2 + y / 3",
    "1 - x / -4 * y",
    "-(x / 2) // 3 + y // 2 / 5",
    "x / (2 / 3) - y",
]


@st.composite
def rounded(draw, name, a, b):
    """Python's own fractions say what the arithmetic inside means."""
    shape = draw(st.sampled_from(RATIOS + ["x / y", "x / 2 / y * 3"] * (0 not in b.brute)))

    def function(x, y):
        exactly = re.sub("[0-9]", r"Fraction(\g<0>)", shape)
        return getattr(math, name)(eval(exactly, {"Fraction": Fraction, "x": Fraction(x), "y": y}))

    text = re.sub("[xy]", lambda found: f"({(a if found[0] == 'x' else b).text})", shape)
    brute, die = enumerated(function, a.brute, b.brute), icepool.map(function, a.die, b.die)
    return Case(f"{name}({text})", brute, die)


@st.composite
def compounds(draw, parts):
    a, b = (draw(parts.filter(lambda case: len(case.brute) < 16)) for _ in range(2))
    form = draw(
        st.sampled_from(
            [
                *ARITHMETIC,
                *COMPARISONS,
                *["/", "//", "abs", "@", "floor", "ceil"],
                *["adv", "dis", "max", "min", "neg", "{}", "n"],
            ]
        )
    )
    if form == "{}":
        return draw(selections(f"{{{a.text}, {b.text}, {a.text}}}", [a, b, a]))
    if form == "neg":
        return Case(f"-({a.text})", enumerated(operator.neg, a.brute), -a.die)
    # Inside floor, a part's own division would keep its remainder.
    if form == "abs" or (form in ("floor", "ceil") and "/" in a.text + b.text):
        return Case(f"abs({a.text})", enumerated(abs, a.brute), abs(a.die))
    if form == "@":
        brute = enumerated(lambda n, *x: sum(x[: min(max(n, 0), 2)]), a.brute, b.brute, b.brute)
        return Case(f"min(max({a.text}, 0), 2)@({b.text})", brute, a.die.clip(0, 2) @ b.die)
    if form in ("floor", "ceil"):
        return draw(rounded(form, a, b))
    if form == "n":
        d3 = dict.fromkeys((1, 2, 3), Fraction(1, 3))
        brute = enumerated(lambda n, *x: sum(x[: min(max(n, 0), 2)]), a.brute, d3, d3)
        return Case(f"(min(max({a.text}, 0), 2))d3", brute, a.die.clip(0, 2) @ icepool.d(3))
    if form in ("adv", "dis", "max", "min"):
        text = f"{form}({a.text})" if form in ("adv", "dis") else f"{form}({a.text}, {b.text})"
        function, b = max if form in ("adv", "max") else min, a if form in ("adv", "dis") else b
    else:
        form = "+" if "/" in form and 0 in b.brute else form
        text = f"({a.text}) {form} ({b.text})"
        function = (ARITHMETIC | COMPARISONS | {"/": operator.floordiv})[form.replace("//", "/")]
    die = icepool.map(lambda x, y: int(function(x, y)), a.die, b.die)
    return Case(text, enumerated(function, a.brute, b.brute), die)


constants = st.integers(0, 5).map(lambda n: Case(str(n), {n: 1}, icepool.Die([n])))
expressions = st.recursive(pools() | pools() | constants, compounds, max_leaves=4)
