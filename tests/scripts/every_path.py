"""Run a script as `python FILE` does, once for each path of its draws up to its second trial.

It prints, for each path of the setup, the chance of each pair of results. It shares no code with
the product. A trial shows its result with `print("trial", result)`.
"""

import builtins
import json
import os
import runpy
import sys
import types
from collections import Counter, defaultdict
from fractions import Fraction


class Done(BaseException):
    pass


def one_path(file, picks):
    sizes, results, setup = [], [], []

    def choice(values):
        sizes.append(len(values))
        picks.extend([0] * (len(sizes) > len(picks)))
        return values[picks[len(sizes) - 1]]

    def shuffle(values):
        left = list(values)
        values[:] = [left.pop(choice(range(len(left)))) for _ in values]

    def show(*words):
        if words[0] == "begin":
            setup.extend(picks[: len(sizes)])
        results.extend(words[1:] * (words[0] == "trial"))
        if len(results) == 2:
            raise Done

    ours = sys.modules["random"] = types.ModuleType("random")
    ours.choice, ours.shuffle, ours.randint = choice, shuffle, lambda a, b: choice(range(a, b + 1))
    builtins.print, before = show, set(sys.modules)
    try:
        runpy.run_path(file, run_name="__main__")
    except Done:
        for name in set(sys.modules) - before:
            del sys.modules[name]
        return str(setup), json.dumps(results), sizes
    raise AssertionError("the script ran no trials")


def every_path(file):
    picks, found = [], defaultdict(Counter)
    while True:
        setup, results, sizes = one_path(file, picks)
        chance = Fraction(1)
        for size in sizes:
            chance /= size
        found[setup][results] += chance
        while picks and picks[-1] + 1 == sizes[len(picks) - 1]:
            picks.pop()
        if not picks:
            return [
                {k: str(x / pairs.total()) for k, x in pairs.items()} for pairs in found.values()
            ]
        picks[-1] += 1


if __name__ == "__main__":
    sys.path[0] = os.path.dirname(sys.argv[1])
    json.dump(every_path(sys.argv[1]), sys.stdout)
