"""One program for each part of the language, beside brute force."""

import pytest

from tests.game.brute import assert_agrees

PROGRAMS = {
    "one, True and 1.0 differ": """
        def play():
            x = random.choice([1, True, 1.0, 0.0, -0.0])
            random.randint(0, 1)
            return str(x), str((x, random.choice([(1,), (True,)])))
    """,
    "aliases": """
        def play():
            a = [0]
            b = a if random.randint(0, 1) else [0]
            for _ in range(2):
                a.append(random.randint(0, 1))
            return b
    """,
    "a helper changes its arguments, and returns one": """
        def hit(units):
            unit = random.choice(units)
            unit["hp"] -= random.randint(1, 2)
            return unit
        def play():
            units = [{"hp": 3}, {"hp": 3}]
            first, second = hit(units), hit(units)
            first["hp"] *= 10
            return units, first is second
    """,
    "closures": """
        def play():
            count = 0
            def add():
                nonlocal count
                count += random.randint(0, 1)
                return lambda: count + late
            peek = add()
            late = random.randint(1, 2)
            add()
            return peek()
    """,
    "a closure of the world": """
        def make():
            seen = 0
            def play():
                nonlocal seen
                for _ in range(3):
                    seen += random.randint(0, 1)
                return seen
            return play
        play = make()
    """,
    "a recursive inner function": """
        def play():
            def walk(n):
                return 0 if n == 0 else random.randint(0, 1) + walk(n - 1)
            return walk(3)
    """,
    "state in a default, a class and a function": """
        class Count:
            n = 0
        def note(x, seen=[]):
            seen.append(x)
            note.calls = getattr(note, "calls", 0) + x
            Count.n += len(seen)
        def play():
            for _ in range(random.randint(1, 3)):
                note(random.randint(0, 1))
            return Count.n, note.calls
    """,
    "a change to the world that is undone": """
        flags = [False]
        def play():
            die = random.randint(1, 4)
            flags[0] = not flags[0]
            return flags[0], die
    """,
    "classes": """
        import dataclasses, enum
        class Side(enum.Enum):
            LEFT, RIGHT = 1, 2
        @dataclasses.dataclass
        class Unit:
            hp: int = 2
            log: list = dataclasses.field(default_factory=list)
            @property
            def luck(self):
                return random.randint(0, 1)
            def hurt(self):
                self.hp -= self.luck
        class Boss(Unit):
            def __init__(self):
                super().__init__(random.randint(2, 3))
                self.__side = random.choice(list(Side))
            def hurt(self):
                super().hurt()
                self.log.append(self.__side.value + random.randint(0, 1))
        def play():
            boss = Boss()
            boss.hurt()
            return boss.hp, boss.log
    """,
    "generators": """
        def dice():
            while True:
                yield random.randint(1, 3)
        def play():
            total = random.randint(0, 1)
            for turn, die in enumerate(dice()):
                total += die
                if turn == 2:
                    break
            return total + sum(map(lambda n: random.randint(0, n), [1, 2]))
    """,
    "iterators": """
        import itertools
        def play():
            values, scores, total = [1, 2], {"a": 1, "b": 2}, 0
            for i, (x, name) in enumerate(zip(values, itertools.cycle(scores))):
                if i < 2 and random.randint(0, 1):
                    values.append(x)
            for name, score in scores.items():
                scores["b"] += random.randint(0, 1)
                total += score
            for x in reversed(values):
                total = 2 * total + x * random.randint(0, 1)
            return total
    """,
    "a dict that grows under its loop": """
        def play():
            scores = {1: 1, 2: 2}
            for key in scores:
                if random.randint(0, 1):
                    scores[key + 5] = 0
                random.randint(0, 1)
            return len(scores)
    """,
    "the order of a set and of a Counter": """
        from collections import Counter, defaultdict, deque
        def play():
            seen, queue, counts = set(), deque(maxlen=2), defaultdict(int)
            for _ in range(3):
                x = random.choice([0, 8, 7, 15])
                seen.add(x), queue.append(x)
                counts[x] += 1
            best = Counter(random.randint(1, 2) for _ in range(2)).most_common(1)
            return list(seen), list(queue), list(counts), best
    """,
    "exceptions": """
        class Bust(Exception):
            pass
        def draw(hand):
            hand.append(random.randint(1, 3))
            if sum(hand) > 4:
                raise Bust(sum(hand))
            return 6 // (hand[-1] - 1)
        def play():
            hand, total = [], 0
            for _ in range(3):
                try:
                    total += draw(hand)
                except Bust as error:
                    random.randint(0, 1)
                    if error.args[0] == 5:
                        raise
                    break
                else:
                    continue
                finally:
                    total += 100
            return total
    """,
    "a bare except around a draw": """
        def safely():
            with memoryview(b"") as _:
                try:
                    return random.randint(0, 2)
                except:
                    return 9
        def play():
            return safely() + safely()
    """,
    "the order of evaluation": """
        x = 1
        def change():
            global x
            x += random.randint(1, 2)
            return x
        def play():
            global x
            values = [0] * 9
            values[change()] = x + change()
            x += change()
            return (x, *values, change() < x <= change(), {x: change(), **{"k": x}})
    """,
    "state on an enum, and behind a pattern": """
        import enum
        class Side(enum.Enum):
            A, B = 1, 2
            def __init__(self, _):
                self.score = 0
        class Meter:
            @property
            def reading(self):
                Side.A.score += 1
                return Side.A.score
        def play():
            for _ in range(2):
                random.choice(list(Side)).score += 1
            match Meter():
                case Meter(reading=found):
                    return found
    """,
    "a set that changes under its loop": """
        def play():
            seen = {1, 2}
            for x in seen:
                if random.randint(0, 1):
                    seen.add(x + 2)
                random.randint(0, 1)
            return len(seen)
    """,
    "an exception's cause, and a generator that runs dry": """
        def risky(cards):
            try:
                return random.randint(0, 1) and next(cards)
            except StopIteration as error:
                raise KeyError from error
        def play():
            cards = iter([1])
            try:
                return sum(risky(cards) + (random.randint(0, 1) and next(cards)) for _ in range(2))
            except KeyError as error:
                return type(error.__cause__).__name__
    """,
    "a call that does not fit": """
        def die(sides, *, plus=0):
            return random.randint(1, sides) + plus
        def play():
            return die(*[2] * random.randint(0, 2), **{"plus": random.randint(0, 1)})
    """,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_agrees_with_brute_force(name):
    assert_agrees(PROGRAMS[name])
