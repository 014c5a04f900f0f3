"""Hypothesis writes programs, and each is checked against every one of its paths in CPython."""

from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st

from tests.game.brute import TooManyPathsError, assert_agrees

PRELUDE = """
total = 0
store = [1]

class Box:
    made = 0
    def __init__(self, n):
        self.n = n + random.randint(0, 1)
        Box.made += 1
    def bump(self, by):
        self.n += random.choice([by, 1])
        return self.n

def push(values, n):
    values.append(random.randint(0, 1) + n)
    return len(values)

def tick(n):
    global total
    total += n
    if random.randint(0, 1):
        return total
    return 2 // n

def depth(n):
    if n <= 0 or random.randint(0, 1):
        return 0
    return 1 + depth(n - 1)

def steps(n, seen=[]):
    count = 0
    for _ in range(min(n, 2)):
        count += random.randint(1, 2)
    seen.append(0)
    return count if len(seen) < 3 else -count

def play():
    a, b, c = 0, 1, 2
    n = 0
    xs = [1, 2]
    ys = [0]
    box = None
"""
VARIABLES, LISTS = ["a", "b", "c", "n"], ["xs", "ys", "store"]


def expression(rng, depth=2):
    def inner():
        return expression(rng, depth - 1)

    name, values = rng.choice([*VARIABLES[:3], "total"]), rng.choice(LISTS)
    simple = [name, name, str(rng.randint(0, 3)), "random.randint(0, 1)", f"len({values})"]
    if not depth or rng.random() < 0.35:
        return rng.choice(simple)
    forms = [
        lambda: f"({inner()} {rng.choice(['+', '+', '-', '*', '//', '%'])} {inner()})",
        lambda: f"({inner()} {rng.choice(['and', 'or', '<', '==', '>='])} {inner()})",
        lambda: f"({inner()} if {inner()} else {inner()})",
        lambda: f"{values}[{inner()}]",
        lambda: f"random.choice({values})",
        lambda: f"random.randint(1, {inner()} % 3)",
        lambda: f"push({values}, {inner()})",
        lambda: f"{rng.choice(['tick', 'depth', 'steps'])}({inner()} % 3)",
        lambda: f"{values}.pop()",
        lambda: f"(c := {inner()})",
        lambda: f"box.bump({inner()})",
        lambda: f"{rng.choice(['sum', 'max', 'min'])}({values})",
        lambda: f"{rng.choice(['sum', 'max', 'any', 'all'])}({body()} for b in range(2))",
        lambda: f"sorted([{body()} for a in {values}[:2]])[-1]",
        lambda: f"len({{{body()} for _ in range(2)}})",
        lambda: f"sum(random.sample({values}, 2))",
        lambda: f"(lambda k: k + a + random.randint(0, 1))({inner()})",
        lambda: "Box.made",
    ]

    def body():
        return expression(rng, 0) + " + random.randint(0, 1)"

    return rng.choice(forms)()


def block(rng, depth, in_loop):
    lines = [line for _ in range(rng.randint(1, 3)) for line in statement(rng, depth, in_loop)]
    return [f"    {line}" for line in lines]


def ending(rng):
    parts = ["n", "n", "n + a", "n - 1", "2 * n", "a", "7", "xs", "xs is ys", expression(rng, 1)]
    return "return " + ", ".join(rng.choice(parts) for _ in range(rng.choice([1, 1, 2])))


def statement(rng, depth, in_loop):
    name, one, other = rng.choice(VARIABLES), rng.choice(LISTS[:2]), rng.choice(LISTS)
    if not depth or rng.random() < 0.6:
        x = expression(rng)
        simple = [
            *[f"n += {x}", f"{name} = {x}", f"{name} {rng.choice('+-')}= {x}"] * 3,
            *[f"n = n + {name}", f"a, b = b, {x}", f"{one} = {other}", f"{one} = list({other})"],
            *[f"{one} += [{x}]", f"{other}.append({x})", f"{other}[{expression(rng, 1)}] += {x}"],
            *[f"box = Box({x})", f"print(n, f'{{{name}}}')", f"random.shuffle({other})", x],
            *[f"del {name}", f"if {x}: {ending(rng)}", f"if {x}: raise KeyError(a)"],
            *[f"if {x}: break", f"if {x}: continue"] * in_loop,
        ]
        return [rng.choice(simple)]

    def inner(loops=in_loop):
        return block(rng, depth - 1, loops)

    turn, caught = f"turn{depth}", rng.choice(["IndexError", "Exception", "ArithmeticError"])
    forms = [
        lambda: [f"if {expression(rng)}:", *inner(), "else:", *inner()],
        lambda: [f"if {expression(rng)}:", *inner(), f"elif {expression(rng)}:", *inner()],
        lambda: [f"for {name} in range({expression(rng, 1)} % 3):", *inner(True)],
        lambda: [f"for b in {other}[:2]:", *inner(True), "else:", *inner()],
        lambda: [
            f"{turn} = 2",
            f"while ({turn} := {turn} - 1) >= 0 and {expression(rng, 1)}:",
            *inner(True),
        ],
        lambda: ["try:", *inner(), f"except {caught}:", *inner()],
        lambda: ["try:", *inner(), "finally:", f"    {name} += {expression(rng, 1)}"],
        lambda: [f"match {expression(rng, 1)}:", "  case 0:", *inner(), "  case 1 | 2:", *inner()],
    ]
    return rng.choice(forms)()


def program(rng):
    lines = [*block(rng, 2, False), *block(rng, 2, False), f"    {ending(rng)}"]
    return PRELUDE + "\n".join(lines) + "\n"


@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(st.randoms(use_true_random=True).map(program))
def test_programs(source):
    try:
        assert_agrees(source, most_paths=400)
    except TooManyPathsError:
        reject()
