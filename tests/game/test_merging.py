"""One program for each way of merging states, beside brute force."""

import pytest

from tests.game.brute import assert_agrees

PROGRAMS = {
    "a large table that is written through an alias": """
        table = [[0] * 8 for _ in range(8)]
        def play():
            row = table[random.randint(0, 1)]
            row[0] += 1
            return table[random.randint(0, 1)][0]
    """,
    "random() remembers": """
        def play():
            r = random.random()
            if r < 0.3:
                return int(r * 10), random.random() * 20 >= 15
            return (r > 0.25) + (1 - r < 0.15), round(r * 10) + (r * 4) // 1 + isinstance(r, float)
    """,
    "a deck, dealt": """
        deck = [1, 1, 2, 3]
        def play():
            same = deck
            random.shuffle(deck)
            hand, rest = deck[:1], deck[1:]
            hand += rest[2:]
            top = same.pop()
            same.insert(0, top)
            return hand, rest[0], deck[2], type(deck) is list, [0] + rest, deck == [3, 1, 1, 2]
    """,
    "a deck, shuffled again": """
        class Shoe:
            def __init__(self):
                self.cards = list("aab")
                random.shuffle(self.cards)
            def deal(self):
                card = self.cards.pop(0)
                self.cards.append(card)
                random.shuffle(self.cards)
                return card
        def play():
            shoe = Shoe()
            return shoe.deal() + shoe.deal(), shoe.cards.index("b"), sorted(shoe.cards)
    """,
    "a history": """
        def play():
            rolls = []
            while len(rolls) < 4 and rolls[-2:] != [2, 2]:
                rolls.append(random.randint(1, 2))
            return len(rolls), sum(rolls)
    """,
    "a history that is only searched": """
        def has_both(values):
            return 1 in values and 2 in values
        def play():
            rolls = []
            while len(rolls) < 4 and not has_both(rolls):
                rolls.append(random.randint(1, 3))
            return len(rolls), max(rolls) + len(set(rolls))
    """,
    "cards that are only tested": """
        def play():
            deck = [(rank, suit) for rank in (1, 2, 3) for suit in "ab"]
            random.shuffle(deck)
            top, seen = deck.pop(), 0
            for card in deck[:3]:
                seen += card[0] == 1
            return seen, top[1] in ("a",)
    """,
    "a draw that is only compared": """
        def play():
            die = other = random.randint(0, 9)
            copy = die
            if copy in (2, 3) or 5 < die <= 7:
                return random.randint(0, 5) > 3
            return other if die else -1
    """,
    "a deck where a real list is needed": """
        import heapq, json, operator
        def play():
            deck, more = [1, 2, 3], [0]
            random.shuffle(deck)
            operator.iadd(more, deck)
            text = json.dumps(deck)
            heapq.heapify(deck)
            return text, deck, more
    """,
    "a deck in a pattern, and beside an array": """
        import numpy as np
        def play():
            deck = [0, 1, 2]
            random.shuffle(deck)
            match deck:
                case [1, *_]:
                    return (deck + np.arange(3)).tolist(), (deck * np.arange(3)).tolist()
            return int(np.sum(deck == np.arange(3))), int(np.sum(deck != np.arange(3)))
    """,
    "random() beside NumPy and fractions": """
        import numpy as np
        from fractions import Fraction
        def play():
            r = random.random()
            print(f"{r:.2f}")
            if Fraction(1, 4) > r:
                return bool(~(r < np.float64(0.1))), str(np.floor(r * 10))
            return int((r < np.array([0.5, 0.75])).sum()), type(r * np.float64(2) > 1).__name__
    """,
    "a history of floats": """
        def play():
            gains = []
            for _ in range(3):
                gains.append(random.choice([0.1, 1, 1e16]))
            return sum(gains), sum(random.choice([0.1, 1, 1e16]) for _ in range(3))
    """,
    "a counter that turns into a float": """
        def play():
            total = 10**17
            for _ in range(2):
                total += random.randint(1, 2)
            total += random.choice([0.5, 1])
            return total
    """,
    "a counter that some returns ignore": """
        def play():
            turns = 0
            for _ in range(3):
                turns += 1
                die = random.randint(1, 4)
                if die == 1:
                    return -1
                if die == 2:
                    return 3 * turns - 1
            return 0
    """,
    "a tail call that adds to text": """
        def play(n=2):
            if n == 0 or random.randint(0, 1):
                return random.choice(["a", 1, True])
            return 0 + play(n - 1)
    """,
    "a parameter with a ceiling": """
        def hit(n, m):
            return sum(random.randint(0, 1) for _ in range(min(n - 1, 2))) + 10 * (m > 2)
        def play():
            return hit(random.randint(1, 5), random.randint(1, 5))
    """,
    "a test that uses up an iterator": """
        def play():
            rolls = [random.randint(1, 2) for _ in range(2)]
            faces = iter([1, 2, 0])
            return sum(roll in faces for roll in rolls)
    """,
    "a comparison that counts its uses": """
        class Bar:
            height = 0
            def __lt__(self, roll):
                return self.next < roll
            @property
            def next(self):
                self.height += 1
                return self.height
        def play():
            bar, rolls = Bar(), [random.randint(1, 3) for _ in range(2)]
            return sum(bar < roll for roll in rolls)
    """,
    "a property that counts its uses": """
        class Bar:
            height = 0
            @property
            def next(self):
                self.height += 1
                return self.height
        def play():
            bar, rolls = Bar(), [random.randint(1, 3) for _ in range(2)]
            return sum(bar.next < roll for roll in rolls)
    """,
    "prints": """
        def play():
            n = 0
            for _ in range(2):
                if random.randint(0, 1):
                    last = n
                n += 1
                print(f"{n:3d}", "%d" % n, "{}".format(n), last)
            print("total " + n if random.randint(0, 1) else "")
            return n
    """,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_agrees_with_brute_force(name):
    assert_agrees(PROGRAMS[name])
