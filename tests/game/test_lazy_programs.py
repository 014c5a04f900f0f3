"""Generated programs that tempt the reductions, each checked against every path in CPython.

A program makes a container of draws, does a few things to it, and looks at it in a few ways. Most
looks leave some reduction possible, and a few see an order, a number or a type after all.
"""

from unittest.mock import patch

from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st

from exactdelina import InputError
from exactdelina.game.runtime.assumptions import Assumptions, Reduction
from tests.game.brute import TooManyPathsError, assert_agrees, defined

CLASSES = defined("""
import copy, enum, heapq, itertools
from collections import Counter, defaultdict, namedtuple
from dataclasses import dataclass, field
Card = namedtuple("Card", "rank suit")
Hue = enum.Enum("Hue", "RED TAN JET")
@dataclass
class Tile:
    rank: int
    suit: str = "s"
    def is_high(self): return self.rank >= 2
    @property
    def low(self): return self.rank == 0
@dataclass
class Bag:
    items: list = field(default_factory=list)
    turns: int = 0
    def put(self, x):
        self.items.append(x)
        self.turns += 1
    def run(self, count):
        for _ in range(count): self.put(0)
        return self.turns
""")
NAMES = {
    name: x for name, x in CLASSES.items() if name not in ("random", "np") and "__" not in name
}
PRELUDE = """
WORTH, FACES, SHOE, LOG = {0: 5, 1: 5, 2: 0, 3: 1}, (0, 1, 2, 3), [0, 1, 2, 3, 3], []
def d(n=4): return random.randrange(n)
def several(n): return [d(3) for _ in range(n)]
def high(x, at=2): return x >= at
def same(x): return x
def spread(xs): return max(xs) - min(xs)
def add(xs, x): xs.append(x)
def noted(x):
    LOG.append(x)
    return x
def each(xs):
    yield from xs
def play():
    n = m = 0
"""
# Each leaves a list of small integers in `xs`.
LISTS = [
    "xs = [d(3) for _ in range(4)]",
    "xs = [random.randint(0, 3) for _ in range(4)]",
    "xs = [random.randint(1, 3) - 1 for _ in range(4)]",
    "xs = [d(k) for k in (2, 3, 4, 3)]",
    "xs = [int(random.random() < 0.5) for _ in range(1)] + [d(3), d(3)]",
    "xs = [d(2) + d(2) for _ in range(4)]",
    "xs = several(4)",
    "xs = []\nfor _ in range(4): xs.append(d(3))",
    "xs = []\nfor _ in range(4): add(xs, d(3))",
    "xs = []\nfor _ in range(d(3) + 2): xs.append(random.choice(FACES[:3]))",
    "xs = []\nwhile len(xs) < 4 and sum(xs) < 4: xs.append(d(3))",
    "xs = []\nfor _ in range(4):\n  x = d(4)\n  if x in xs: break\n  xs.append(x)",
    "xs = [0]\nfor _ in range(4): xs += [d(3)]",
    "xs = random.choices(FACES, k=4)",
    "xs = random.choices([0, 1, 3], [1, 2, 1], k=4)",
    "xs = random.sample(range(4), 3)",
    "xs = random.sample(SHOE, 3) + [d(3)]",
    "xs = [0, 1, 2, 3, 3]\nrandom.shuffle(xs)",
    "xs = list(range(4))\nys = xs\nrandom.shuffle(ys)",
    "deck = SHOE[:]\nrandom.shuffle(deck)\nxs = deck[:3]",
    "deck = SHOE[:]\nrandom.shuffle(deck)\nxs = deck[:3]\nn = deck[{0|2|3|-1}]",
    "deck = SHOE[:]\nrandom.shuffle(deck)\nn = deck[:2].count(3)\nxs = deck[{1:4|:3|2:|::2}]",
    "random.shuffle(SHOE)\nxs = [SHOE.pop() for _ in range(3)]",
    "bag = Bag()\nfor _ in range(4): bag.put(d(3))\nxs = bag.items",
    "xs = [0] * 4\nfor _ in range(4): xs[d()] += 1",
    "xs = [0 for _ in range(4)]\nfor _ in range(4): xs[d({4|3})] = 1",
    "xs = [0] * 5\nfor _ in range(4): xs[random.randint(1, 4)] += 1\nxs = {xs[1:]|xs|xs[2:]}",
    "xs = [0] * 4\nfor _ in range(4):\n  m = d()\n  xs[m] += 1\n  if xs[{m|m|0|n}] == 2: break",
    "xs = [0] * 3\nfor _ in range(4): xs[d(3)] += {1|2}\nxs[d(3)] {+|-}= 1",
    "xs = SHOE[:]\nfor _ in range(3):\n  x = random.choice(xs)\n  xs.remove(x)\n  n += x > 1",
    "xs = list(SHOE)\nfor _ in range(3): n += xs.pop(random.randrange(len(xs){| - 1})) == 3",
    "xs = random.sample(SHOE, {4|5})",
    "c = Counter(several(4))\nxs = [c[0], {c[1]|c[n]|len(c)|c.total()}]",
    "xs = [0, 0, 1, 0]\nfor _ in range(3): xs[d()] += 1",
    "c = Counter()\nfor _ in range(4): c[d()] += 1\nxs = list({c|c.values()|c.values()})",
    "c = {{}}\nfor _ in range(4):\n  k = d()\n  c[k] = c.get(k, 0) + 1\nxs = list(c.values())",
    "c = {{k: 0 for k in range({4|5})}}\nfor _ in range(4): c[d()] += 1\nxs = [*c.values()]",
    "s = set()\nfor _ in range(4): s.add(d({4|4|n + 3})); n = 1\nxs = {list(s)|[len(s)]|[len(s)]}",
    "s = set(range({4|3}))\nfor _ in range(4): s.discard(d())\nxs = [len(s), {0|int(1 in s)}]",
    "s = set()\nfor _ in range(2): s.update(random.sample(range(4), 2))\nxs = [len(s)]",
    "s, t = {{d(), d()}}, {{d() for _ in range(2)}}\nxs = [len(s {&|-|^} t), int(s <= t)]",
    "s = [d(), d()]\nk = d()\nxs = [s.count(k), int(d() {==|==|<} k), int(s[0] == k)]",
]
CHANGES = [
    "xs = [d(2) if x == 0 else x for x in xs[:2]]",
    "xs = [x for x in xs if x {>|!=} 1]",
    "xs = [WORTH[x % 4] for x in xs]",
    "xs = [{x / 10|x > 1|max(x, 2)|min(2, x)|x + 1|noted(x)|6 // x} for x in xs]",
    "xs = list(map({same|high|abs|noted}, xs))",
    "xs = {sorted(xs)|xs[:]|list(reversed(xs))|xs + [1]|xs * 2|copy.copy(xs)|same(xs)|xs[1:]}",
    "xs = {list(set(xs))|list(Counter(xs))|list(each(xs))|list(filter(high, xs))|xs[-2:]}",
    "xs.{sort()|reverse()|append(d(2))|pop()|remove(1)|insert(1, 2)|extend([1])|clear()}",
    "ys = xs\nys.append(2)",
    "xs[{0|-1}] = 2",
    "for x in xs:\n  if x == 2 and len(xs) < 5: xs.append(0)",
    "for x in xs: n += {x|x > 1|WORTH[x % 4]|n + x}",
    "for x in xs:\n  if high(x): {n += 1|m = x|break|n = n * 2 + 1}",
    "for i, x in enumerate(xs): n += i == x",
    "ys = []\nfor x in xs:\n  if x: ys.append({x|x > 1|len(ys)})\nxs = ys",
    "try:\n  n = sum([6 // x + FACES[x + 2] for x in xs])\nexcept IndexError:\n  n = -1",
    "it = iter(xs)\nn = {1 in it|any(it)}\nm = sum(it)",
    "def inner(): return {len(xs)|xs[0]|xs.count(1)}\nm = inner()",
    "print(xs, f'{{n}}')",
    "ys = [list(Hue)[x % 3] for x in xs]\nn = {ys.count(Hue.RED)|ys[0] is Hue.TAN|len(set(ys))}",
    "n = d(2)",
    "if d(2): {m = 2|xs = [1, 2]}\nelif {d(2)|xs}: n = 1\nelse: {m = 1|xs.append(0)}",
    "if {xs|d(2)}: random.shuffle(xs)",
    "seen = set()\nn = any(seen.add(x) or x > 1 for x in xs)\nm = len(seen)",
    "at = {{}}\nfor x in xs:\n  for k in 'abc': at[k] = x\nn = at.get('a', 0)",
    "for x in xs:\n  if x == 3: xs.append(0)",
    "xs.pop(random.randrange(len(xs)))",
    "n = sum(x > m for x in xs)",
]
LOOKS = [
    *["len(xs)", "sum(xs)", "max(xs)", "min(xs, default=9)", "len(set(xs))", "n", "m"] * 2,
    *["any(xs)", "all(xs)", "xs.count({0|2|n})", "{1|3|n} in xs", "not xs", "spread(xs)"],
    *["max(xs) >= 2", "sorted(xs)[{0|-1|1}] {== 1|> 1|}", "max(Counter(xs).values())"],
    *["sum(x {>=|==} 2 for x in xs)", "any({x > 2|6 // x > 3|x == n} for x in xs)"],
    *["all(a < b for a, b in zip(xs, xs[1:]))", "len([x for x in xs if x != 1])"],
    *["xs[{0|-1|1|-2}] {== 2|}", "xs[-2:] == [1, 2]", "xs {==|!=} [0, 1, 2, 1]", "tuple(xs)"],
    *[
        "Counter(xs).most_common({1|})[{0|-1}][{0|1|1}]",
        "max(xs, key=high)",
        "xs.index(2)",
        "tuple(LOG)",
    ],
    *["type(max(xs)).__name__", "type(xs) is list", "isinstance(xs[0], bool)", "xs[0] is xs[-1]"],
    *["''.join(map(str, xs))", "heapq.nlargest(2, xs)[-1]", "len(list(itertools.groupby(xs)))"],
    *["{'01'|'121'|'00'} in {''|','}.join({map(str, xs)|str(x) for x in xs})"],
    *["set(xs) == {{0, 1, 2}}", "sum(1 for k in range(4) if k not in xs)", "next(iter(xs), 0)"],
]
DECKS = [
    "[Card(r, s) for r in range(3) for s in 'sh'][:5]",
    "[Tile(r, s) for r, s in ((0, 's'), (1, 's'), (2, 'h'), (3, 'h'), (3, 's'))]",
    "[Card(r, s) for r, s in zip((0, 1, 2, 3, 3), 'sshhs')]",
]
CARD_LOOKS = [
    "c.rank {==|>=} 2",
    "c.suit == 's'",
    "WORTH[c.rank]",
    "high(c.rank)",
    "c.suit.upper() in 'HD'",
    "c.rank",
]
KINDS = {
    "Card": ["c[0] % 2", "c == (1, 's')", "c < Card(1, 's')", "len(c)"],
    "Tile": ["c.is_high()", "c.low", "c == Tile(3)", "c is deck[0]"],
}
COUNTS = ["a", "b", "box.turns", "at['x']", "at['y']", "row[0]", "row[1]"]
STEPS = [
    "{C} {+=|+=|-=} {1|d(2)|d(3) > 0|d(3) - 1}",
    "{at[random.choice('xy')]|row[d(2)]|row[-1]|c[d(2)]} += 1",
    "if {C} {>=|<|==} {1|2}: left -= 1",
    "if {a > b|a - b >= 1|a != b|row[0] > row[1]|a + 1 > b + n|a > 2 * b}: n += 1",
    "box.put(0)",
    "{random.shuffle(row)|box.__init__()}",
    "box.run(d(2))",
    "{C} = 0",
    "other = {at|row|box}",
]
ENDS = ["{C}", "{C} / 2", "{C} * 0.5", "a - b", "a > b", "n", "({C}, {C})", "c[1]", "len(c)"]
ENDS += ["box.run(d(3))", "{C} >= 0", "box.run(1) > 1"]


def spelled(rng, text):
    """Choose one of the alternatives in each pair of single braces."""
    text = text.replace("{C}", "{" + "|".join(COUNTS) + "}").replace("{{", "\0")
    while "{" in text:
        before, _, rest = text.partition("{")
        options, _, after = rest.partition("}")
        text = before + rng.choice(options.split("|")) + after
    return text.replace("}}", "}").replace("\0", "{")


def of_a_list(rng):
    lines = [rng.choice(LISTS), *rng.choices(CHANGES, k=rng.choice([0, 0, 1, 1, 2]))]
    return [*lines, "return " + ", ".join(rng.choices(LOOKS, k=rng.choice([1, 1, 2])))]


def of_a_deck(rng):
    deck = rng.choice(DECKS)
    first, second = rng.choices(CARD_LOOKS + KINDS[deck[1:5]], k=2)
    uses = [
        f"for c in deck{{|[:3]|[1:]}}:\n  n += 1\n  if {first}: break",
        f"c = deck.pop()\nm = {second}",
        f"n = sum({first} for c in deck[:3])",
        f"hand = [deck.pop() for _ in range(2)]\nm = any({second} for c in hand)",
        f"c = random.choice(deck)\nm = {second}",
        f"hand = random.sample(deck, 2)\nn = len([c for c in hand if {first}])",
        "deck.append(deck.pop(0))",
        "deck.sort(key=lambda c: c.suit)",
        "deck[0].rank = 0" if "Tile" in deck else "n, _ = deck[0]",
        "kept.rank = 2" if "Tile" in deck else "pass",
    ]
    start = f"deck = {deck}\nkept = deck[0]\nrandom.shuffle(deck)"
    return [start, *rng.choices(uses, k=rng.choice([1, 2, 2, 3])), "return n, m"]


def of_an_array(rng):
    makers = [
        "np.random.randint({4|1, 4|0, 4}, size={4|4|d(2) + 3})",
        "np.random.choice({4|FACES|[0, 1, 3, 3]}, {4|3, replace=False})",
        "np.random.permutation(4)",
        "np.random.randint(0, 3, size={(2, 2)|(2, 3)}).{max|sum|any}(axis={0|1})",
        "np.random.rand(2) {<|>=} 0.35",
        "np.array(several(4))",
        "np.zeros(4, dtype={int|bool})\nfor _ in range(4): xs[d()] {+=|=} True",
    ]
    changes = ["xs = {xs >= 2|xs + 1|xs * 0.1|np.sort(xs)|np.unique(xs)|xs[1:]|xs.copy()}"] * 3
    changes += ["xs[0] = 1", "ys = xs\nys *= 2", "for x in xs:\n  n += 1\n  if x == 2: break"]
    looks = ["xs.{sum|max|min|any|all|mean|argmax}()", "np.{sum|count_nonzero|max}(xs)"] * 2
    looks += ["{sum|len|max}(xs)", "len({set|np.unique}(xs))", "xs[{0|-1}]", "xs.size", "n"]
    looks += ["np.bincount(xs).{max|max|min|argmax}()"]
    looks += ["(xs {==|>} 1).{sum|any}()", "2 in xs", "str(xs.dtype)", "xs.tolist().count(1)"]
    lines = [f"xs = {rng.choice(makers)}", *rng.choices(changes, k=rng.choice([0, 0, 1, 2]))]
    return [*lines, "return " + ", ".join(rng.choices(looks, k=rng.choice([1, 1, 2])))]


def of_a_row(rng):
    """Fill a list with a loop, and read it by index or search it."""
    fills = [
        "xs.append(d(2))",
        "x = d(2)\n  xs.append(x)",
        "xs.append(0)",
        "xs.append(d(2) + k % 2)",
    ]
    fills += ["if d(2): xs.append(1)\n  else: xs.append({0|k})"]
    place = "{i|i|i - 1|i - 1|i - 2|i - 3|0|-1|i + 1|6 - i|i // 2}"
    reads = [
        f"for i in range({{1, 6|6|len(xs)|0, 6, 2}}):\n"
        f"  if xs[{place}] {{==|>}} xs[{place}]: {{n += 1|break|m += i}}",
        f"for i, y in enumerate(xs):\n  n = n + 1 if y == xs[{place}] else 0\n  m += n > 1",
        "for z in xs:\n  if z {> 0|== n|and 6 // n}:\n    m += {1|z}\n"
        "    {break|return m}{|\nelse: n = 5}",
        "xs[d(2)] {=|+=} 1",
        "n += {k|xs[3]|len(xs[2:])|xs.pop()}",
    ]
    start = f"xs = []\nfor k in range(7):\n  {rng.choice(fills)}"
    return [start, *rng.choices(reads, k=rng.choice([1, 1, 2])), "return n, m"]


def of_a_text(rng):
    looks = ["{'HT'|'HHT'|'T'} in s", "s.endswith({'HH'|'THT'})", "s[-2:] == 'TT'", "len(s) > 4"]
    looks += ["s[{-1|0}] == 'H'", "s.count('H') > 3"]
    step = "{s +=|s = s +} random.choice({'HT'|['H', 'TH']})"
    loop = f"for _ in range(6):\n  {step}\n  if {rng.choice(looks)}: {{break|n += 1|s = ''}}"
    return ["s = ''", loop, f"return {{n|len(s)}}, {rng.choice(looks[:4])}"]


def of_counts(rng):
    start = "a = b = 0\nat = {{'x': 0, 'y': 1}}\nrow = [{0|-2}, 0]\n"
    start += "box = Bag()\nc = Counter()\nleft = 3"
    steps = "".join(f"\n  {x}" for x in rng.choices(STEPS, k=rng.choice([2, 3, 4])))
    return [start, f"while left > 0:\n  left -= 1{steps}", f"return {rng.choice(ENDS)}"]


def inside(rng, lines):
    """Move the program into an inner function, a recursion or a `try`, or leave it as it is."""
    inner = "\n".join(["n = m = 0", *lines]).replace("\n", "\n  ")
    return rng.choice(
        [
            *[lines] * 4,
            [f"def game():\n  {inner}", "return game()"],
            [f"def game(k):\n  if k: return game(0)\n  {inner}", "return game(1)"],
            [f"try:\n  {inner}\nexcept (IndexError, ValueError):\n  return None"],
        ]
    )


def program(rng):
    lines = rng.choice(
        [of_a_list] * 6
        + [of_a_row, of_a_row, of_an_array, of_an_array, of_a_deck, of_a_text, of_counts, of_counts]
    )(rng)
    body = "\n".join(spelled(rng, line) for line in inside(rng, lines))
    return PRELUDE + "".join(f"    {line}\n" for line in body.split("\n"))


PROGRAMS = st.randoms(use_true_random=True).map(program)


def check(source):
    try:
        assert_agrees(source, 800, **NAMES)
    except TooManyPathsError:
        reject()
    except InputError as error:
        if not ("this `is`" in str(error) and "x / 10" in source):
            raise


@settings(max_examples=50, suppress_health_check=list(HealthCheck))
@given(PROGRAMS)
def test_programs(source):
    check(source)


@settings(max_examples=4, suppress_health_check=list(HealthCheck))
@given(PROGRAMS)
def test_programs_with_each_reduction_off(source):
    for reduction in Reduction:
        with patch.object(Assumptions, "switched_off", [reduction]):
            check(source)
