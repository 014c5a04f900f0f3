"""The audit's speed and how it scales: python benchmarks/audit.py"""

import tempfile
from pathlib import Path

from harness import against, duration, header, main, race, row, times

from exactdelina import float_forever

OURS = "from exactdelina import cross_check"


def function():
    by_mpmath = (
        "import mpmath; mpmath.mp.dps = 30; qs = [mpmath.mpf(t) / 20 for t in range(20)]",
        "len([mpmath.qp(q ** (g + 1), q) for q in qs for g in range(1, 101)])",
    )
    mine, theirs = race((OURS, "cross_check(lambda t, g: 0.5).checked"), by_mpmath)
    assert mine.result == theirs.result == "2000"
    ratio = theirs.seconds / mine.seconds
    header("Audit of 2,000 inputs", "`mpmath.qp`, values alone", "Ratio", "Target")
    row(duration(mine.seconds), duration(theirs.seconds), times(ratio), against(ratio, 5))


def long_table():
    idle = race((OURS, "0"))[0].megabytes
    lines = [f"{t},{g},{float_forever(t, g)}\n" for t in range(1, 21) for g in range(1, 101)]
    sides = []
    with tempfile.TemporaryDirectory() as folder:
        for copies in (10, 100):
            path = Path(folder, f"{copies}.csv")
            path.write_text("".join(lines) * copies)
            sides.append((OURS, f"cross_check({str(path)!r}).ok"))
        runs = race(*sides)
    assert all(run.result == "True" for run in runs)
    short, long = runs
    header("", "20,000 rows", "200,000 rows", "Ratio", "Target")
    ratio = times(long.seconds / short.seconds)
    row("Time", duration(short.seconds), duration(long.seconds), ratio, "about 10×")
    small, large = short.megabytes - idle, long.megabytes - idle
    row("Added memory", f"{small:.0f} MB", f"{large:.0f} MB", times(large / small), "about 10×")


if __name__ == "__main__":
    main([function, long_table])
