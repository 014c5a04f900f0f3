"""Programs that nearly allow a reduction. Each is wrong without one guard, or one condition."""

import pytest

from tests.game.brute import assert_agrees

PRELUDE = """
from collections import Counter
def d(n=4): return random.randrange(n)
from dataclasses import dataclass
@dataclass(eq=False)
class Tile:
    rank: int
class Token:
    def hits(self, roll): return roll > 2
BONUS, LUCKY, BOARD = Counter(sword=2), Token(), ([0, 0], [0, 0])
LUCKY.hits = lambda roll: roll > 0
def play():
"""
PROGRAMS = {
    "a list is read twice": """
        xs, n = [d(2) for _ in range(4)], 0
        for turn in range(2):
            for i, x in enumerate(xs): n = 2 * n + x
        return n
    """,
    "a list of like draws is passed twice": """
        xs, n = [d(2) for _ in range(4)], 0
        for turn in range(2):
            for x in xs: n = 2 * n + x
        return n
    """,
    "the order decides which error comes first": """
        xs = [d(3) for _ in range(3)]
        return xs.count(0), len([6 // x + (1, 2)[x] for x in xs])
    """,
    "any stops before an error": """
        xs = [d(2) + 1 for _ in range(2)]
        xs.append(0)
        return any(2 // (2 - x) > 0 for x in xs)
    """,
    "the order rounds a sum": """
        xs = [d(3) for _ in range(3)]
        return xs.count(0), sum([(1e16, 1.0, -1e16)[x] for x in xs])
    """,
    "a list grows as it is passed": """
        xs = []
        for _ in range(2): xs.append(d(3))
        for x in xs:
            if x: xs.append(x - 1)
        return len(xs)
    """,
    "a loop leaves its last value": """
        xs = [d(3) for _ in range(3)]
        for x in xs: last = x
        return xs.count(0), last
    """,
    "an iterator is left part-way": """
        xs = [d(3) for _ in range(3)]
        rest = (x for x in xs)
        return xs.count(0), 1 in rest, sum(rest)
    """,
    "a ranked value lies between two alike ones": """
        a, b = random.choice([0, 2]), d(2)
        return max(a, b) == 1
    """,
    "a card changes under another name": """
        first = Tile(0)
        deck = [Tile(0), first, Tile(1)]
        random.shuffle(deck)
        first.rank = 1
        return deck.pop().rank == 1
    """,
    "a slice of a deck is counted, and then dealt": """
        deck = [0, 0, 1, 1, 2]
        random.shuffle(deck)
        return deck[:3].count(1), deck[0] == 1
    """,
    "the first equal card is removed": """
        deck = [0, 2, 1, 0]
        card = random.choice(deck)
        deck.remove(card)
        return deck[0] > 1, card > 1
    """,
    "an atom meets a constant": """
        seen = set()
        for _ in range(3): seen.add(d())
        return len(seen), 3 in seen
    """,
    "atoms of two domains": """
        seen = {d(4), d(3)}
        seen.add(d(4))
        return len(seen)
    """,
    "atoms index a list that is made later, and unevenly": """
        seen = [d() for _ in range(2)]
        born = [0, 0, 0, 1]
        for day in seen: born[day] += 1
        return max(born)
    """,
    "atoms index more than a slice keeps": """
        days = [d() for _ in range(2)]
        born = [0] * 4
        for day in days: born[day] += 1
        return max(born[1:])
    """,
    "the order of a set of atoms": """
        seen = set()
        for _ in range(2): seen.add(d())
        last = d()
        seen.add(last)
        return list(seen)[0] == last
    """,
    "a helper draws beside its caller's atoms": """
        def pair(): return [d(), d()]
        mine = {d()}
        return len(mine | set(pair()))
    """,
    "a tally falls": """
        born = [0] * 2
        for _ in range(4): born[d(2)] += 1
        born[d(2)] -= 2
        return born[0] > 0
    """,
    "a negative index reaches the cell that is read": """
        row = [0, 0]
        for _ in range(3): row[d(2) - 1] += 1
        return row[1]
    """,
    "a count is reset": """
        row = [0]
        for _ in range(4):
            row[0] += d(2)
            if d(2): row[0] = 0
        return row[0]
    """,
    "a capped count falls": """
        n, left = 0, 5
        while left > 0:
            n += 2 if left > 3 else -d(3)
            left -= 1 + (n < 1)
        return n
    """,
    "two counts are not only compared": """
        a = b = 0
        for _ in range(3):
            a += d(2)
            b += d(2)
        return a > 2 * b
    """,
    "a text's end reaches back past a pattern": """
        s = ""
        for _ in range(2): s += random.choice("HT")
        return "H" in s, s[-3:]
    """,
    "the first of three branches assigns": """
        bonus, die = 0, d(3)
        if die == 0: bonus = 2
        elif die == 1: bonus = 1
        return d() >= bonus
    """,
    "a list is shuffled under a test, and its end is read": """
        deck = []
        for card in range(3): deck.append(card)
        if d(2): random.shuffle(deck)
        return deck[-1]
    """,
    "a tally is shuffled": """
        row = [0, 0]
        for _ in range(2): row[d(2)] += 1
        if d(2): random.shuffle(row)
        return row[0], d(2)
    """,
    "any stops adding": """
        xs, seen = [d(3) for _ in range(3)], set()
        def visit(x):
            seen.add(x)
            return x == 2
        return xs.count(0), any(visit(x) for x in xs), len(seen)
    """,
    "the first to come is removed": """
        xs = [d(2) for _ in range(3)]
        xs.append(1)
        xs.remove(1)
        return list(Counter(xs))[0]
    """,
    "a count is both capped and returned": """
        row = [-2, 0]
        for _ in range(4): row[d(2)] += 1
        return row[0] >= 0
    """,
    "each turn of an outer loop assigns the same entries": """
        def fill(at, value):
            for key in "abc": at[key] = value
        xs, at = [d(3) for _ in range(3)], {}
        for x in xs: fill(at, x)
        return xs.count(0), at["a"]
    """,
    "a card is made again": """
        first = Tile(0)
        deck = [Tile(0), first, Tile(1)]
        random.shuffle(deck)
        first.__init__(rank=1)
        return deck.pop().rank == 1
    """,
    "the commonest is named": """
        return Counter([d(3) for _ in range(2)]).most_common(1)[0][0] == 0
    """,
    "an array's size is no cell": """
        row = np.zeros(3, dtype=int)
        for _ in range(2): row[d(3)] += 1
        return row.size
    """,
    "a constant is stored among atoms": """
        row = np.array([d(3) for _ in range(3)])
        row[0] = 1
        return len(np.unique(row))
    """,
    "a generator inside an inner function": """
        def hit(dice): return any(x == 3 for x in dice)
        return hit([d(), d()])
    """,
    "an inner function prints a name of the outer one's": """
        n = d(2)
        def game():
            n = d()
            print(n, f"{n:2}")
            return n + d()
        return game() + n
    """,
    "a value stands for one of another call's": """
        def die(faces): return random.choice(faces)
        high = die([6, 7]) > 100
        return die([1, 2]) + die([1, 2]) >= 10
    """,
    "a constant tuple holds lists": """
        BOARD[d(2)][d(2)] += 1
        return [0, 1] in BOARD, BOARD.count([1, 0])
    """,
    "the commonest is unpacked": """
        face, *_ = Counter([d(3) for _ in range(3)]).most_common(1)[0]
        return face
    """,
    "a uniform number is no longer uniform": """
        def low():
            u = random.random()
            return u if u < 0.5 else u / 2
        return len({int(low() * 4), d()} | {int(low() * 4)})
    """,
    "an object has a method of its own": """
        return LUCKY.hits(d())
    """,
    "a Counter lacks the key": """
        return d() + BONUS["axe"] >= 2
    """,
    "joined texts are counted": """
        return Counter("".join(random.choice("HT") for _ in range(2)) for _ in range(2))["HH"]
    """,
    "the list to match is made early, and sorted late": """
        target = [1, 0]
        rolls = []
        for x in range(2): rolls.append(x * d(2))
        target.sort()
        return rolls == target
    """,
    "each turn makes a new object": """
        xs = [d(2) for _ in range(3)]
        return max(xs), len({Token() for x in xs})
    """,
    "a count in a dict is no integer": """
        at = {"n": [0.5][0]}
        for _ in range(3): at["n"] += d(2)
        return at["n"]
    """,
    "a count is missing from its dict": """
        at = {"m": 0}
        for _ in range(3):
            if d(2): at["n"] += 1
        return d(2) and at["n"]
    """,
    "a variable that is appended is read again": """
        xs = []
        x = d()
        xs.append(x)
        return x + len(xs)
    """,
    "a list is read far behind": """
        xs, n = [d(2) for _ in range(10)], 0
        for i in range(10): n += xs[i] == xs[i // 9]
        return n
    """,
    "a text turns into an array": """
        s = ""
        for _ in range(2): s += np.array(["H", "T"], object) if d(2) else "T"
        return "HT" in s
    """,
    "a list that is summed holds a text": """
        xs = []
        for _ in range(2): xs.append([1, "a"][d(2)])
        return d(2) and sum(xs)
    """,
    "a Counter is asked for its size": """
        c = Counter([d() for _ in range(3)])
        return c[0], len(c)
    """,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_agrees_with_brute_force(name, monkeypatch):
    monkeypatch.setenv("EXACTDELINA_SELF_CHECK", "0")
    assert_agrees(PRELUDE + PROGRAMS[name])
