"""Whole scripts, written at random, beside every path of the real thing."""

import json
import subprocess
import sys
import tempfile
import textwrap
from fractions import Fraction
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from exactdelina import Game, InputError

RULES = """
import random
SIDES = 2
TABLE = [0, 1]
def set_sides(n):
    global SIDES
    SIDES = n
def die():
    return random.randint(1, SIDES)
if __name__ == "__main__":
    SIDES = 9
"""
HEAD = """
import random, json, rules
from rules import TABLE, die
from cards import deck
BONUS, STATS, calls = 0, {"n": 0}, 0
class Hero:
    armour = 0
    def __init__(self, skill):
        self.skill = skill
    def hit(self):
        return random.randint(0, 1) + self.skill + self.armour
hero = Hero(1)
def raise_bonus(by):
    global BONUS
    BONUS += by
def play(extra=0):
    return die() + extra
"""
# Each is a statement, with a digit in the place of #.
PLAIN = [
    "BONUS = #",
    "BONUS = BONUS * 2 + #",
    "raise_bonus(#)",
    "rules.SIDES = 1 + # % 3",
    "rules.set_sides(1 + # % 3)",
    "TABLE[1] = #",
    "alias = rules.TABLE; alias.reverse()",
    "deck.CARDS[0] += #",
    "Hero.armour = #",
    "hero.skill += #",
    "hero = Hero(#)",
    "globals().update(BONUS=#)",
    "for step in range(#): raise_bonus(step)",
    "with open('bonus.json', 'w') as f: json.dump(#, f)\nBONUS = json.load(open('bonus.json'))",
    "if BONUS > 3: rules.SIDES = 3",
    "try: 1 // (BONUS - #)\nexcept ZeroDivisionError: hero.skill = 0",
]
DEMOS = ["print('demo', play())", "spare = random.randint(0, 1)", "print('demo', hero.hit())"]
DRAWN = [
    "BONUS = random.randint(0, 1)",
    "random.shuffle(TABLE)",
    "if random.randint(0, 1): raise_bonus(#)",
    "hero = Hero(random.randint(0, 1))",
    "rules.set_sides(random.choice([1, 2]))",
    "for card in [deck.CARDS]: card[0] = random.randint(0, 1)",
]
RESULTS = [
    "die() + BONUS",
    "random.choice(TABLE) + TABLE[0]",
    "hero.hit()",
    "Hero(BONUS).hit()",
    "random.choice(deck.CARDS)",
    "rules.die() * hero.skill",
]
TOTALS = ["pass", "pass", "STATS['n'] += 1", "global calls; calls += 1"]
CARRYING = ["raise_bonus(1)", "hero.skill += 1", "TABLE.reverse()", "deck.CARDS[0] += 1"]
CALLS = ["play()", "play(2)", "play(extra=BONUS)", "play(len([hero]))"]
TRIALS = [
    "for _ in range(1000): print('trial', CALL)",
    "shown = [print('trial', CALL) for _ in range(10**6)]",
    "done = 0\nwhile done < 5000:\n    done += 1\n    print('trial', CALL)",
    "def run(n):\n    for i in range(n): print('trial', CALL)\nrun(10**4)",
]
FRAMES = [
    "BODY",
    "if __name__ == '__main__':\n    BODY",
    "def main():\n    global BONUS, hero, play\n    BODY\nif __name__ == '__main__':\n    main()",
]


def script(rng):
    """Give its text, and whether it has nothing for which it could be refused."""
    is_plain = rng.random() < 0.6

    def game():
        effect = rng.choice(TOTALS + CARRYING * (not is_plain))
        return f"def play(extra=0):\n    {effect}\n    return {rng.choice(RESULTS)} + extra"

    steps = [*rng.choices(PLAIN, k=rng.randint(1, 6)), *(game() for _ in range(rng.randint(1, 2)))]
    steps += rng.choices(DEMOS + DRAWN * (not is_plain), k=rng.randint(0, 2))
    rng.shuffle(steps)
    steps = [step.replace("#", str(rng.randrange(10))) for step in steps]
    outside = rng.randint(0, len(steps))
    trials = rng.choice(TRIALS).replace("CALL", rng.choice(CALLS))
    body = "\n".join([*steps[outside:], "print('begin')", trials, "BONUS = rules.SIDES = 50"])
    frame = rng.choice(FRAMES)
    body = body if frame == "BODY" else textwrap.indent(body, "    ").lstrip()
    return "\n".join([HEAD, *steps[:outside], frame.replace("BODY", body), ""]), is_plain


@settings(max_examples=30)
@given(st.randoms(use_true_random=True).map(script))
def test_scripts(made):
    text, is_plain = made
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "cards")).mkdir()
        (folder / "deck.py").write_text("CARDS = [1, 5]")
        Path(name, "rules.py").write_text(RULES)
        (path := Path(name, "sim.py")).write_text(text)
        try:
            found = {result: chance.exact for result, chance in Game(str(path)).items()}
        except InputError as error:
            refusal = str(error)
        else:
            refusal = ""
        command = sys.executable, "-B", Path(__file__).with_name("every_path.py"), path
        real = subprocess.run(command, cwd=name, capture_output=True, text=True, check=True)
    assert not Path("bonus.json").exists()
    if refusal:
        assert not is_plain, refusal
        assert "drawn at random" in refusal or "carry state" in refusal
        return
    pairs = {json.dumps([a, b]): p * q for a, p in found.items() for b, q in found.items()}
    for setup in json.loads(real.stdout):
        assert {results: Fraction(chance) for results, chance in setup.items()} == pairs
