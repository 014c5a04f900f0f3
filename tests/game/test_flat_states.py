"""Lists, dicts and objects as scalars, and rows from generated code, beside every path in CPython.

Code is generated at once here, so that games small enough for brute force are run by it.
"""

from collections import Counter
from contextlib import contextmanager
from fractions import Fraction
from unittest import mock

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from exactdelina import Game
from exactdelina.game.builder import generator, rows, states
from exactdelina.game.game import questions_of
from tests.game import natural, test_programs
from tests.game.brute import TooManyPathsError, assert_agrees, game_of, size_of


@contextmanager
def eagerly():
    with (
        mock.patch.object(generator, "_EDGES_TO_COMPILE", 0),
        mock.patch.object(generator, "_MISSES_TO_RECOMPILE", 1),
        mock.patch.object(generator, "_MORE_PATIENCE", 1),
        mock.patch.object(states, "_USES_TO_COMPILE", 1),
        mock.patch.object(rows, "compiled", wraps=rows.compiled) as compiled,
    ):
        yield compiled


PRELUDE = """
class Box:
    made = 0
    def __init__(self, value, items):
        self.value, self.items = value, items
    def hit(self, by):
        self.value += by + random.randint(0, 1)
class Slotted:
    __slots__ = ("value", "items")
    def __init__(self):
        self.value, self.items = 0, [0, 1]
TABLE = {"rows": [[0, 1], [2, 3]], "n": 0}
SHARED = Box(0, [1, 1])
def play():
    xs, ys, names = [0, 1], [1, 0], {"a": 0, "b": 1}
    box, other = Box(0, xs), Slotted()
    for turn in range(4):
        die = random.randint(0, 1)
"""
PLACES = ["xs[0]", "ys[-1]", "names['a']", "box.value", "box.items[0]", "other.value"]
PLACES += ["other.items[die]", "SHARED.value", "SHARED.items[die]", "TABLE['n']", "Box.made"]
PLACES += ["TABLE['rows'][die][0]"]
VALUES = [*PLACES, "die", "turn", "True", "1.0", "-0.0", "len(names)", "(xs is ys)", "None"]
MOVES = [
    *["ys = xs", "ys = list(xs)", "xs, ys = ys, xs", "box.items = ys", "other.items = xs"],
    *["box = SHARED", "box, other = other, box", "SHARED.items = xs", "xs = TABLE['rows'][die]"],
    *["xs.append(die)", "ys.pop()", "xs.reverse()", "names['c'] = die", "box.extra = xs"],
    *["names['a'] = names.pop('a')", "names = dict(names)", "box = Box(die, [0, die])"],
    *["SHARED.hit(die)", "xs = tuple(xs)", "names['b'] = names", "del other.value"],
]
ENDING = """\
    seen = xs, ys, list(names), names['a'], box.value, box.items, other.items, SHARED.items, TABLE
    return repr((seen, Box.made, SHARED.value, xs is ys, box.items is xs, hasattr(box, 'extra')))
"""


def program(rng):
    def line():
        place, value = rng.choice(PLACES), rng.choice(VALUES)
        action = rng.choice([f"{place} = {value}", f"{place} += {value}", *rng.sample(MOVES, 2)])
        return rng.choice(["", "if die: ", "if turn == 2: ", "if turn == 3 and die: "]) + action

    return PRELUDE + "".join(f"        {line()}\n" for _ in range(rng.randint(1, 5))) + ENDING


@settings(max_examples=40)
@given(st.randoms(use_true_random=True).map(program))
def test_containers_that_are_shared_and_change_shape(source):
    with eagerly() as compiled:
        try:
            assert_agrees(source, most_paths=300)
        except TooManyPathsError:
            reject()
    assert compiled.called


@settings(max_examples=15)
@given(st.randoms(use_true_random=True).map(test_programs.program))
def test_any_program(source):
    with eagerly():
        try:
            assert_agrees(source, most_paths=400)
        except TooManyPathsError:
            reject()


@pytest.mark.parametrize("game", [natural.in_a_list, natural.in_a_dict, natural.in_an_object])
def test_a_container_gives_the_model_of_local_variables(game):
    plain, other = Game(natural.in_locals, 40), Game(game, 40)
    real = generator.Replayer.run
    with mock.patch.object(generator.Replayer, "run", autospec=True, side_effect=real) as run:
        assert 1500 < size_of(other) < size_of(plain) + 10
    assert run.call_count < 400  # of some 20,000 edges
    assert other.probability(True).exact == plain.probability(True).exact


READING = """
TABLE = {{k: [1, 2, 3] for k in range(3)}}
def play():
    total = 0
    for _ in range(4):
        total += random.choice(TABLE[total % 3])
        {}
    return total
"""


def can_change(source):
    game = game_of(source)
    game.forever()
    return questions_of(game).builder.heap.can_change


@pytest.mark.parametrize(
    "use",
    [
        "pass",
        "row = TABLE[0]; total += len(row) + row[0]",
        "total += sum(x[0] for x in TABLE.values())",
    ],
)
def test_a_table_that_is_only_read_is_a_constant(use):
    assert_agrees(source := READING.format(use))
    assert not can_change(source)


@pytest.mark.parametrize(
    "use",
    [
        "row = TABLE[0]; row[0] += 1",
        "for row in TABLE.values(): row[0] += 1",
        "for key, row in TABLE.items(): row += [key]",
        "max(TABLE[0], TABLE[1]).append(5)",
        "max(TABLE.values()).append(5)",
        "list(TABLE.values())[1].pop()",
        "dict(TABLE)[0][0] = 9",
        "sum([], TABLE[1]).append(4)",
        "(TABLE[0] or 0).append(4)",
        "[x for x in TABLE.values()][2][0] += 1",
        "TABLE.get(1).append(6)",
        "first, *others = TABLE.values(); others[0][0] = 7",
        "(lambda row: row.append(0))(TABLE[2])",
    ],
)
def test_a_table_that_is_written_through_any_path_is_not(use):
    assert_agrees(source := READING.format(use))
    assert can_change(source)


def test_twenty_lookups():
    assert Game(natural.lookup).mean().exact == 70


def test_a_duel_of_objects():
    def swings(bonus, damage):
        """Give the chance that a fighter is still up after each number of swings."""
        hit, left, up = (7 + bonus) / 20, {30: 1.0}, [1.0]
        for _ in range(200):
            before, left = left, Counter()
            for health, chance in before.items():
                left[health] += chance * (1 - hit)
                for x in (x for x in damage if x + 2 < health):
                    left[health - x - 2] += chance * hit / len(damage)
            up.append(sum(left.values()))
        return up

    sword, maul = swings(5, range(1, 9)), swings(3, [a // 6 + a % 6 + 2 for a in range(36)])
    truth = sum((sword[n] - sword[n + 1]) * (maul[n] + maul[n + 1]) / 2 for n in range(200))
    assert abs(Game(natural.duel).probability(True).exact - Fraction(truth)) < 1e-12
