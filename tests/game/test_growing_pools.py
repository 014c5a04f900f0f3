"""Delina and her relatives in plain Python, against `Loop` and against sums made by hand."""

import random
from fractions import Fraction
from math import comb

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdelina import Game, InputError, Loop, UndecidedError, pool, roll, simulate
from exactdelina.game.queries.selection import base_checker
from exactdelina.game.unbounded.growing import High
from tests.game.brute import game_of

BEST = [
    'roll(f"{n}d{sides}kh1")',
    'roll(str(n) + "d" + str(sides) + "kh1 + 2") - 2',
    'max(pool(f"{n}d{sides}"))',
    'pool(f"{n}d{sides}")[-1]',
    'pool(f"{n}d{sides}kh1")[0]',
    'sides + 1 - min(pool(f"{n}d{sides}"))',
    "max(random.randint(1, sides) for _ in range(n))",
    "best_of(n, sides)",
]
DELINA = """
    def best_of(n, sides):
        rolls = [random.randint(1, sides) for _ in range(n)]
        return max(rolls)
    def play(threshold, n, sides, copies):
        rolls = 1
        while {best} >= threshold:
            n += copies
            rolls += 1
        return {result}
"""


def game(source, *args):
    return game_of(source, *args, roll=roll, pool=pool)


@settings(max_examples=30)
@given(
    st.sampled_from(BEST),
    st.integers(2, 20).flatmap(lambda s: st.tuples(st.just(s), st.integers(2, s))),
    st.integers(0, 5) | st.integers(0, 10**15),
    st.integers(1, 3) | st.integers(1, 10**4),
)
def test_delina_is_the_loop(best, die, guides, copies):
    sides, threshold = die
    ours = game(DELINA.format(best=best, result=0), threshold, guides + 1, sides, copies)
    assert ours.forever() == Loop(threshold, guides, sides=sides, copies=copies).forever()


@pytest.mark.parametrize("best", BEST[::3])
def test_her_other_answers(best):
    loop, source = Loop(15, 1), DELINA.format(best=best, result="rolls, n")
    ours = game(source, 15, 2, 20, 1)
    assert ours.given()[0].mean().digits(40) == loop.mean_rolls_if_stops().digits(40)
    assert ours.given()[1].mean().digits(40) == (loop.mean_rolls_if_stops() + 1).digits(40)
    assert loop.stops_at(3) in ours[1].probability(4).enclose(100)
    assert game(DELINA.format(best=best, result=0), 15, 2, 20, 1).probability(0) == loop.stops()
    assert game(source, 1, 2, 20, 1).forever().exact == 1
    assert game(source, 21, 2, 20, 1).forever().exact == 0


def survival(fails, triggers=1, grown=lambda n: n + 1, n=3, rolls=420):
    """Over that many rolls. What is left is below 10⁻⁵⁰."""
    alive = [Fraction(1)] + [Fraction(0)] * (triggers - 1)
    for _ in range(rolls):
        q, n = fails(n), grown(n)
        alive = [x * (1 - q) + q * y for x, y in zip(alive, [0, *alive], strict=False)]
        alive = [Fraction(int(x * 10**70), 10**70) for x in alive]
    return sum(alive)


def under(hits):
    return lambda n: sum(comb(n, k) * Fraction(3**k * 7 ** (n - k), 10**n) for k in range(hits))


def assert_near(number, truth):
    assert abs(Fraction(number.digits(45)) - truth) < Fraction(1, 10**44)


@pytest.mark.parametrize(
    "goes_on",
    [
        "sum(random.randint(1, 10) >= 8 for _ in range(n)) >= 2",
        'roll(f"{n}d10cs>=8") > 1',
        'pool(f"{n}d10")[-2] >= 8',
        'len([die for die in pool(f"{n}d10") if die < 4]) >= 2',
        'roll(f"{n}d10kh2cs>=8") == 2',
    ],
)
def test_two_dice_must_hit(goes_on):
    ours = game(f"def play():\n n = 3\n while {goes_on}:\n  n += 1")
    assert_near(ours.forever(), survival(under(2)))


def test_triggers():
    ours = Game("examples/delina_triggers.py")
    assert ours.forever().digits(30) == "0.482811050049575379112960107481"
    three = Game("examples/delina_triggers.py", triggers=3, guides=2, copies=2)
    assert_near(three.forever(), survival(under(1), 3, lambda n: n + 2, rolls=220))
    assert "Proved by escape" in str(three)


def doubling():
    n = 3
    while any(random.randint(1, 10) >= 8 for _ in range(n)):
        n *= 2
    return n


def test_a_pool_that_doubles():
    ours = Game(doubling)
    assert_near(ours.forever(), survival(under(1), 1, lambda n: 2 * n, rolls=9))
    with pytest.raises(UndecidedError, match="mean is not proved"):
        ours.given().mean()
    assert simulate(ours, 500, 1).agrees


def test_a_rule_that_changes_is_not_missed():
    def capped():
        n = 2
        while roll(f"{n}d20kh1") >= 15:
            n += 1
            if n == 60:
                return "capped"
        return "stops"

    assert Game(capped).probability("capped").exact == Loop(15, 1).survival(58)


@pytest.mark.parametrize("throw", ["roll(f'{n}d20kh3')", "sum(pool(f'{n}d20kh3'))"])
def test_a_pool_that_starts_smaller_than_its_keep(throw):
    source = f"def play():\n n = 1\n while True:\n  n += 1\n  if {throw} < 20:\n   return 0"
    with pytest.raises(InputError, match="cannot keep 3 of 2"):
        game_of(source, roll=roll, pool=pool).forever()


def test_a_pool_that_may_shrink_does_not_escape():
    def fickle():
        n = 2
        while roll(f"{n}d4kh1") > 1:
            n = n + 1 if random.randint(0, 1) else 2
        return "stops"

    assert Game(fickle).probability("stops").digits(10) == "1.000000000"


def test_a_pool_that_stalls_does_not_escape():
    def stalling():
        n = 40
        while roll(f"{n}d4kh1") > 1:
            n += random.choice([1, -1])
            n = max(n, 1)
        return "stops"

    builder = Game(stalling)._questions.builder
    rule = builder.ask(lambda: base_checker(builder).model)
    assert not rule.escape(rule.abstraction.systems[0]).has_safe_phase


@pytest.mark.parametrize("test", [">= 2", "> 1"])
def test_equal_dice_may_be_hidden_under_the_best(test):
    ours = game('def play():\n n = 3\n while pool(f"{n}d4").count(4) ' + test + ":\n  n += 1")
    fails = lambda n: Fraction(3**n + n * 3 ** (n - 1), 4**n)  # noqa: E731
    assert_near(ours.forever(), survival(fails, rolls=500))


def wavering():
    n = 9
    while True:
        for step in 3, -2, -2, 2:
            if roll(f"{n}d2kh1") == 1:
                return n
            n += step


def test_the_bound_on_escape_holds_through_dips():
    builder = Game(wavering)._questions.builder

    def bounds():
        (level := base_checker(builder)).explore()
        states = [x for x in level.explorer.states if type(x) is High and x.phase.throw]
        escape = level.model.escape(states[0].phase.system)
        floors = [(x, escape.floor(*x)) for x in states[-40:]]
        return escape, [
            (x.phase.throw.turns(x.level), x.phase.throw.turns(low), low) for x, low in floors
        ]

    escape, found = builder.ask(bounds)
    sizes, steps = [dice for dice, _, _ in found], len(escape.system.phases) * 32
    for place, (_, least, low) in enumerate(found[:-8]):
        assert least <= min(sizes[place:])
        ratio = Fraction(1, 2**32)
        sums = sum(steps * ratio ** (x.turns(low) // 32) / (1 - ratio) for x in escape._throws)
        assert sums <= escape.risk(low, 0) < sums * (1 + Fraction(1, 10**15))
    assert escape.stretch == 2 * (steps / (1 - ratio)) ** 2


def test_the_frontier_is_inside_every_bound(monkeypatch):
    from exactdelina.game.queries.measures import Measure
    from exactdelina.game.unbounded import growing_checker

    monkeypatch.setattr(growing_checker, "_FIRST_WORK", 30)
    loop, ours = Loop(19, 1), game(DELINA.format(best=BEST[0], result="rolls"), 19, 2, 20, 1)
    questions = ours._questions
    for measure, truth in [
        (Measure(questions.totals, "never"), loop.forever()),
        (Measure(questions.totals, "power", 1, None), loop.mean_rolls_if_stops() * loop.stops()),
    ]:
        low, high, _ = questions.builder.ask(lambda m=measure: m.bounds(300))
        assert Fraction(low) < truth < Fraction(high)


def test_a_whole_generation_gets_a_rewrite(short_of_work):
    def line():
        alive = 1
        while alive:
            alive = sum(random.randint(0, 3) for _ in range(alive))

    with pytest.raises(UndecidedError, match=r"between 0\.41.*one individual at a time"):
        Game(line).probability(None).digits(5)
