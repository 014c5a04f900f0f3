"""Each intercepted call beside the real one: the same types, the same errors, the same support."""

import random
import secrets
import sys
import warnings

import numpy as np
import pytest

from exactdelina import Game
from exactdelina.game.runtime.draws import arrays, standard
from tests.game.brute import defined

STANDARD = """
    randint(1, 3) | randint(3, 1) | randint(1, 'a') | randint(True, 2) | randint(np.int64(1), 2)
    randrange(3) | randrange(0) | randrange(1, 8, 3) | randrange(5, 1, -2) | randrange(1, 5, 0)
    choice('ab') | choice([]) | choice({0: 'a', 2: 'b'}) | choice({1, 2}) | choice(range(2))
    choice([1, 1.0, True]) | choice(5) | choice((np.int8(1), 2))
    choices('ab') | choices('ab', k=2) | choices('ab', k=0) | choices([]) | choices('ab', k=-1)
    choices('ab', [1, 0]) | choices('ab', [0, 0]) | choices('ab', [1]) | choices('ab', 2)
    choices('abc', cum_weights=[1, 1, 2]) | choices('ab', [1, 1], cum_weights=[1, 2])
    choices('ab', np.array([0.5, 0.5])) | choices('abc', np.array([True, True, True]))
    choices({0: 'a', 1: 'b', 5: 'c'}) | choices({1, 2}) | choices('ab', iter([1, 2]))
    choices(np.arange(2)) | choices('ab', k=1.0)
    sample('abc', 2) | sample('ab', 3) | sample('ab', -1) | sample({1, 2}, 1) | sample({1: 2}, 1)
    sample(range(3), 0) | sample('ab', 2, counts=[2, 1]) | sample('ab', 1, counts=[1])
    shuffle(x := [1, 2, 3]) or x | shuffle((1, 2)) | shuffle('ab') | shuffle(x := []) or x
    shuffle(x := bytearray(b'ab')) or x | shuffle(x := {0: 'a', 1: 'b'}) or x | shuffle(5)
    getrandbits(2) | getrandbits(0) | getrandbits(-1) | getrandbits(1.0)
    random() < 0.5 | random() * 3 // 1 | random().__class__ | random(1) | random() < 'a'
    uniform(1, 3) // 1 | uniform(3, 1) < 2 | uniform(2, 2) | uniform('a', 1) | seed()
"""
BOTH = """
    choice(3) | choice(0) | choice([]) | choice([1.5, 2]) | choice(['a', 'bc']) | choice(2, 2)
    choice(2, (1, 2)) | choice(3, 2, replace=False) | choice(2, 3, replace=False) | choice(2, 0)
    choice(2, p=[1, 0]) | choice(2, p=[0.5, 0.6]) | choice(2, p=[1]) | choice([True, False])
    choice(3, 2, replace=False, p=[0.5, 0.5, 0]) | choice(np.array([None, 1])) | choice(2.5)
    choice(np.array([('A', 1), ('K', 2)], dtype='U1,i8'))[1] | choice(np.arange(2, dtype='u1'))
    permutation(3) | permutation([1, 1, 2]) | permutation([[1], [2]]) | permutation(0)
    shuffle(x := [1, 2]) or x | shuffle(x := np.arange(2)) or x | shuffle((1, 2))
    shuffle(x := np.eye(2)) or x
    binomial(2, 0.5) | binomial(1, [0, 0.5]) | binomial(-1, 0.5) | binomial(1, 2)
    binomial(1, 0.5, 2) | binomial(1, 'a') | geometric(1) | geometric(0) | geometric(1, 2)
    hypergeometric(2, 1, 2) | hypergeometric(1, 1, 3) | multinomial(2, [0.5, 0.5])
    multinomial(1, [0.5, 0.5], 2) | multinomial(1, [0.9, 0.9, 0]) | multinomial(-1, [1])
    random() < 0.5 | random(2) < 0.5 | random((1, 2)).shape | random(2).dtype.name | random(-1)
    random(2) * 2 // 1 | random(1)[0].__class__ | random(2).__class__ | random(2).tolist()[0] < 0.5
    random(2).round().sum() | random(1).astype(int) | uniform(0, 2) // 1 | uniform(0, 2, 2) < 1
    uniform([0, 1], 2).astype(int)
"""
OLD = """
    randint(2) | randint(0) | randint(1, 3, 2) | randint(2, dtype='u1') | randint([1, 2], 3)
    randint(300, dtype='u1') | randint(2, dtype=bool) | randint(1.0, 3.0) | random_integers(2)
    rand() < 0.5 | rand(1, 2) < 0.5 | random_sample(2) > 0.5 | rand(2).ndim
"""
NEW = """
    integers(2) | integers(0) | integers(1, 2, endpoint=True) | integers(2, size=(2, 1))
    integers(2, dtype='i1') | integers([1, 2], 3) | integers(2, dtype=float)
"""


def calls(table):
    return [call.strip() for line in table.strip().splitlines() for call in line.split(" | ")]


CASES = [
    *(f"{source}.{x}" for source in ("random", "OWN") for x in calls(STANDARD)),
    *(f"{source}.{x}" for source in ("np.random", "RNG") for x in calls(BOTH)),
    *(f"{source}.{x}" for source in ("np.random", "STATE") for x in calls(OLD)),
    *(f"RNG.{x}" for x in calls(NEW)),
    *(f"random.binomialvariate{x}" for x in ((2,), (1, 2)) if sys.version_info >= (3, 12)),
    *("secrets.randbelow(2)", "secrets.randbelow(0)", "secrets.choice('ab')"),
    *("np.random.ranf() < 0.5", "np.random.sample(1) < 0.5"),
    "np.searchsorted([0.25, 0.5], np.random.rand(2))",
    "np.sqrt(np.ceil(RNG.random(1) * 2))",
    "[1, 2][np.floor(RNG.random(1) * 2)[0]]",
    "~(np.ceil(np.random.rand(1) * 2)[0] == 1)",
]
SOURCE = """
    def described(value):
        if isinstance(value, np.ndarray):
            return f"array {{value.dtype}} {{value.shape}} {{value.tolist()}}"
        if isinstance(value, list):
            return f"list {{[described(x) for x in value]}}"
        return f"{{type(value).__name__}} {{value}}"
    def play():
        try:
            value = {}
        except Exception as error:
            return "raises " + type(error).__name__
        return described(value)
"""


@pytest.mark.parametrize("call", CASES)
def test_beside_the_real_call(call):
    generators = {"OWN": random.Random(1), "STATE": np.random.RandomState(2)}
    names = {"np": np, "secrets": secrets, "RNG": np.random.default_rng(3), **generators}
    play = defined(SOURCE.format(call), **names)["play"]
    with warnings.catch_warnings(action="ignore"):
        ideal = {result for result, _ in Game(play).items()}
        random.seed(4)
        np.random.seed(5)
        assert {play() for _ in range(300)} == ideal


def test_every_modelled_method_is_tried():
    tried = " ".join(CASES) + " .binomialvariate("
    refused = {*standard._CONTINUOUS.split(), "getstate", "setstate", "_randbelow", "randbytes"}
    assert all(f".{name}(" in tried for name in {*standard.NAMES, *arrays._IDEAL} - refused)
