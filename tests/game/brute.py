"""Every path of a program, played in CPython with a `random` of our own. It shares no code."""

import copy
import itertools
import linecache
import textwrap
from collections import Counter
from fractions import Fraction

import numpy

from exactdelina import Game
from exactdelina.game.game import questions_of

_GRID = 20  # `random()` takes this many values, so chances must be in twentieths
_files = itertools.count()


class TooManyPathsError(Exception):
    pass


class _Scripted:
    def __init__(self, script):
        self.script, self.sizes = script, []

    def _below(self, count):
        self.sizes.append(count)
        self.script += [0] * (len(self.sizes) > len(self.script))
        return self.script[len(self.sizes) - 1]

    def randrange(self, *ends):
        if not range(*ends):
            raise ValueError("empty range")
        return self.choice(range(*ends))

    def randint(self, low, high):
        return self.randrange(low, high + 1)

    def choice(self, values):
        return values[self._below(len(values)) if len(values) else 0]

    def choices(self, values, weights=None, k=1):
        weights = weights or [1] * len(values)
        listed = [x for x, n in zip(values, weights, strict=True) for _ in range(n)]
        return [self.choice(listed) for _ in range(k)]

    def sample(self, values, k):
        left = list(values)
        if k > len(left):
            raise ValueError("too many")
        return [left.pop(self._below(len(left))) for _ in range(k)]

    def shuffle(self, values):
        values[:] = self.sample(values, len(values))

    def random(self):
        return (self._below(_GRID) + 0.5) / _GRID


class _ScriptedNumPy:
    """It is NumPy, and its `random` too, but for the few draws that it makes from a script."""

    def __init__(self, source):
        self._source, self.random = source, self

    def __getattr__(self, name):
        return getattr(numpy, name)

    def _filled(self, draw, size):
        if size is None:
            return draw()
        return numpy.array([draw() for _ in numpy.empty(size).flat]).reshape(size)

    def randint(self, low, high=None, size=None):
        ends = (low,) if high is None else (low, high)
        return self._filled(lambda: self._source.randrange(*ends), size)

    def choice(self, values, size=None, replace=True):
        cards = numpy.arange(values) if isinstance(values, int) else numpy.array(values)
        if not replace:
            return numpy.array(self._source.sample(cards, size))
        return self._filled(lambda: self._source.choice(cards), size)

    def permutation(self, count):
        return self.choice(count, count, replace=False)

    def rand(self, size):
        return self._filled(self._source.random, size)


def key(value):
    """Hashable, and equal where the values are."""
    if isinstance(value, numpy.generic | numpy.ndarray):
        return key(value.tolist())
    if isinstance(value, list | tuple):
        return type(value).__name__, *map(key, value)
    if isinstance(value, dict):
        return "dict", frozenset((k, key(x)) for k, x in value.items())
    if isinstance(value, float):  # one that is a few roundings from a short decimal is that decimal
        return round(value, 12)
    return frozenset(value) if isinstance(value, set) else value


def _site(name, line):
    """For an unbound name, CPython's versions differ in the class, and 3.11 may miss the line."""
    return "unbound" if name in ("NameError", "UnboundLocalError") else (name, line)


def compiled(source):
    source = textwrap.dedent(source)
    name = f"<program {next(_files)}>"
    linecache.cache[name] = len(source), None, source.splitlines(True), name
    return compile(source, name, "exec")


def defined(source, **names):
    import random

    scope = {"random": random, "np": numpy, "__name__": "program", **names}
    exec(compiled(source), scope)
    return scope


def game_of(source, *args, **names):
    return Game(defined(source, **names)["play"], *args)


def size_of(game):
    """Count the states that were expanded for a game, with those of its helpers."""
    game.forever()
    builder = questions_of(game).builder
    return builder.ask(lambda: questions_of(game).states() + builder.space.summaries.states)


def by_brute_force(source, most_paths=50_000, **names):
    """The chance of each result, and of each (exception, line)."""
    code, script, results, errors = compiled(source), [], Counter(), Counter()
    for _ in range(most_paths):
        scope = {"random": (source := _Scripted(script)), "print": lambda *_, **__: None}
        scope |= {"np": _ScriptedNumPy(source), **names}
        exec(code, scope)
        try:
            found, counts = key(copy.deepcopy(scope["play"]())), results
        except Exception as error:
            line, trace = None, error.__traceback__
            while trace:
                if trace.tb_frame.f_code.co_filename.startswith("<program"):
                    line = trace.tb_lineno
                trace = trace.tb_next
            found, counts = _site(type(error).__name__, line), errors
        chance = Fraction(1)
        for size in source.sizes:
            chance /= size
        counts[found] += chance
        while script and script[-1] + 1 == source.sizes[len(script) - 1]:
            script.pop()
        if not script:
            return dict(results), dict(errors)
        script[-1] += 1
    raise TooManyPathsError


def assert_agrees(source, most_paths=50_000, **names):
    try:
        _compare(source, most_paths, names)
    except Exception as error:
        error.add_note(source)  # Hypothesis shows no example whose failure varies
        raise


def _compare(source, most_paths, names):
    results, errors = by_brute_force(source, most_paths, **names)
    game = game_of(source, **names)
    assert {key(result): chance.exact for result, chance in game.items()} == results
    found = Counter()
    for error in game.errors():
        found[_site(error.name, error.line)] += error.chance.exact
    assert found == errors
    assert game.forever().exact == 0
    parts = [((), game)] if results else []
    if all(isinstance(x, tuple) and x[0] == "tuple" and len(x) == 3 for x in results):
        parts = [((place + 1,), game[place]) for place in range(2) if results]
    for path, part in parts:
        pairs = [(x[path[0]] if path else x, chance) for x, chance in results.items()]
        if all(isinstance(x, int) for x, _ in pairs):
            total = sum(results.values())
            mean = sum(x * chance for x, chance in pairs) / total
            spread = sum((x - mean) ** 2 * chance for x, chance in pairs) / total
            assert (part.given().mean().exact, part.given().variance().exact) == (mean, spread)
            assert part.at_least(2).exact == sum(chance for x, chance in pairs if x >= 2)
