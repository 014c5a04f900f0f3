"""The certified product beside mpmath and Arb: python benchmarks/delina.py [SECTION...]"""

import itertools
import resource
import statistics
import subprocess
import sys
import timeit
from collections import Counter
from decimal import Decimal
from functools import partial
from pathlib import Path

from harness import against, duration, header, main, race, row, times

from exactdelina import Loop
from exactdelina.loop.model import method_name

D20 = [(15, 1), (20, 1), (20, 100)]


def ours(threshold, guides, sides, digits):
    work = f"Loop({threshold}, {guides}, sides={sides}).forever().digits({digits})"
    return "from exactdelina import Loop", work


def beside(names, *case):
    """Our run, then each peer's seconds, or None where it does not converge."""
    mine, *runs = race(ours(*case), *(("import peers", f"peers.by_{name}{case}") for name in names))
    runs = [None if run.result == "no convergence" else run for run in runs]
    assert all(Decimal(run.result) == Decimal(mine.result) for run in runs if run), case
    return mine, *(run and run.seconds for run in runs)


def few_digits():
    header("T, G", "Digits", "Ours", "`mpmath.qp`", "Ratio", "Arb", "Ratio")
    for digits, (t, g) in itertools.product([50, 1000, 10**4], D20):
        if digits <= 1000:
            mine, arb, slow = beside(["arb", "mpmath"], t, g, 20, digits)
            cells = [duration(slow), times(slow / mine.seconds)]
        else:
            mine, arb = beside(["arb"], t, g, 20, digits)
            cells = ["not run", ""]
        cells += [duration(arb), times(arb / mine.seconds)]
        row(f"{t}, {g}", f"{digits:,}", duration(mine.seconds), *cells)


def repeated():
    """The same call again and again in one process, with every cache warm."""
    import peers

    header("T, G", "Digits", "Ours", "`mpmath.qp`", "Ratio", "Arb", "Ratio")
    for digits, (t, g) in itertools.product([50, 1000, 10**4], D20):
        mine = _best(lambda: Loop(t, g).forever().digits(digits), 200)  # noqa: B023
        arb = _best(partial(peers.by_arb, t, g, 20, digits), 200)
        cells = ["not run", ""]
        if digits <= 1000:
            slow = _best(partial(peers.by_mpmath, t, g, 20, digits), 200 if digits == 50 else 10)
            cells = [duration(slow), times(slow / mine)]
        row(f"{t}, {g}", f"{digits:,}", duration(mine), *cells, duration(arb), times(arb / mine))


def many_digits():
    header("T, G", "Digits", "Ours", "Memory", "Arb", "Ratio", "Target")
    for (t, g), digits in itertools.product(D20, [10**5, 10**6]):
        target = {15: (5, 8), 20: (1.5, 2)}[t][digits == 10**6]
        mine, arb = beside(["arb"], t, g, 20, digits)
        ratio = arb / mine.seconds
        cells = duration(mine.seconds), f"{mine.megabytes:.0f} MB", duration(arb), times(ratio)
        row(f"{t}, {g}", f"{digits:,}", *cells, against(ratio, target))


def big_dice():
    header("T = sides, G", "Digits", "Ours", "`mpmath.qp`", "Arb", "Ratio", "Target")
    for sides, guides, digits, target in [
        (10**6, 10**6, 50, None),
        (10**6, 10**6, 1000, 50),
        (1000, 10**4, 50, None),
        (1000, 10**4, 1000, None),
    ]:
        mine, arb, slow = beside(["arb", "mpmath"], sides, guides, sides, digits)
        ratio = min(slow or arb, arb) / mine.seconds
        cells = duration(slow) if slow else "does not converge", duration(arb), times(ratio)
        name = f"{sides:,}, {guides:,}"
        row(name, f"{digits:,}", duration(mine.seconds), *cells, against(ratio, target))


def whole_range():
    """The slowest point of a log grid, as a multiple of (20, 1). Both sides are warm."""
    found, methods = [], Counter()
    for sides in [2, 6, 20, *(10**k for k in range(2, 10))]:
        gaps = {1, sides - 1, sides // 2, *(10**k for k in range(9) if 10**k < sides)}
        guides = [0, *(m * 10**k for k in range(15) for m in (1, 3)), 10**15]
        for gap, g, copies in itertools.product(gaps, guides, [1, 2, 10, 100, 10**4]):
            loop = Loop(sides + 1 - gap, g, sides=sides, copies=copies)
            for stops, number in enumerate((loop.forever(), loop.stops())):
                found.append((_best(lambda: number.digits(50), 3), loop, stops))  # noqa: B023
                methods[method_name(loop, 50, bool(stops))] += 1
    base = _best(lambda: Loop(20, 1).forever().digits(50), 200)
    seconds, loop, stops = max(found, key=lambda entry: entry[0])
    header("Points", "Slowest", "Time", "(20, 1)", "Ratio", "Target")
    slowest = f"`{loop}.{'stops' if stops else 'forever'}()`"
    target = "≤ 100×" + " **missed**" * (seconds > 100 * base)
    row(
        f"{len(found):,}", slowest, duration(seconds), duration(base), times(seconds / base), target
    )
    print("\nMethods picked:", ", ".join(f"{name} {n:,}" for name, n in methods.most_common()))


def ten_million():
    million, more = race(ours(20, 1, 20, 10**6), ours(20, 1, 20, 10**7))
    assert million.result[:999_990] == more.result[:999_990]
    ratio = more.seconds / million.seconds
    header("T, G", "10⁶ digits", "10⁷ digits", "Memory", "Ratio", "Target")
    target = "≤ 30×, 2 GB" + " **missed**" * (ratio > 30 or more.megabytes > 2000)
    cells = duration(million.seconds), duration(more.seconds), f"{more.megabytes:.0f} MB"
    row("20, 1", *cells, times(ratio), target)


def start_up():
    script = str(Path(sys.executable).with_name("exactdelina"))
    header("Whole process", "Time", '`python -c "import mpmath"`', "Ratio", "Target")
    for words, limit in [("forever 15 1", 1.5), ("dice 4d6kh3", 1.5), ("dice 4d6!", 1.5)]:
        commands = [sys.executable, "-c", "import mpmath"], [script, *words.split()]
        rounds = [[_process_time(command) for command in commands] for _ in range(31)]
        base, mine = map(statistics.median, zip(*rounds, strict=True))
        target = f"≤ {limit}×" + " **missed**" * (mine > limit * base)
        row(f"`exactdelina {words}`", duration(mine), duration(base), times(mine / base), target)


def _best(call, repeats):
    return min(timeit.repeat(call, number=1, repeat=repeats))


def _process_time(command):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    main([few_digits, repeated, many_digits, big_dice, whole_range, ten_million, start_up])
