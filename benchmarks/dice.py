"""Dice beside icepool and dyce: python benchmarks/dice.py [SECTION...]"""

from harness import against, duration, fastest, header, main, race, row, times

OURS = "from exactdelina import distribution"
ICEPOOL = "import sys; sys.setrecursionlimit(10**5); from icepool import d, Pool"
DYCE = (
    "import warnings; warnings.simplefilter('ignore'); from dyce import H, P\n"
    "from fractions import Fraction\n"
    "def mean(h): return Fraction(sum(k * n for k, n in h.items()), h.total)"
)
PATIENCE = 25  # seconds, after which a peer counts as not finishing


def _keep(n, sides, k):
    return f"d({sides}).highest({n}, {k})", f"({n} @ P({sides})).at(slice(-{k}, None))"


def _sum(n, sides):
    return f"{n} @ d({sides})", f"{n} @ H({sides})"


# Ours, icepool's, dyce's, and any target. Of ways split by "; ", the fastest counts.
FINITE = [
    ("4d6kh3", *_keep(4, 6, 3), None),
    (
        "adv(dis(d20))",
        "d(20).lowest(2).highest(2)",
        "(2 @ P((2 @ P(20)).at(0))).at(-1); "
        "H(20).order_stat_for_n_at_pos(2, 0).order_stat_for_n_at_pos(2, 1)",
        None,
    ),
    (
        "101d20kh1",
        "d(20).highest(101)",
        "(101 @ P(20)).at(-1); H(20).order_stat_for_n_at_pos(101, 100)",
        None,
    ),
    ("30d10cs>=8", "d(10).count(30, {8, 9, 10}); 30 @ (d(10) >= 8)", "30 @ H(10).ge(8)", None),
    ("100d6", *_sum(100, 6), 30),
    ("20d20kh10", *_keep(20, 20, 10), 30),
    ("50d10kh25", *_keep(50, 10, 25), 30),
    (" + ".join(["4d6kh3"] * 100), *(f"100 @ {one}" for one in _keep(4, 6, 3)), 30),
    ("1000d6", *_sum(1000, 6), 200),
    ("100d20kh50", *_keep(100, 20, 50), 200),
    ("100d100kh5", *_keep(100, 100, 5), 200),
    (
        "{5d6 & 5d8 & 5d10 & 5d12}kh8",
        "Pool({d(6): 5, d(8): 5, d(10): 5, d(12): 5}).highest(8).sum()",
        "P(5 @ P(6), 5 @ P(8), 5 @ P(10), 5 @ P(12)).at(slice(-8, None))",
        None,
    ),
    ("200d100", *_sum(200, 100), None),
]


def finite():
    header("Work", "Ours", "Memory", "icepool", "dyce", "Ratio", "Target")
    for text, by_icepool, by_dyce, target in FINITE:
        icepool = [(ICEPOOL, f"({way}).mean()") for way in by_icepool.split("; ")]
        dyce = [(DYCE, f"mean({way})") for way in by_dyce.split("; ")]
        ours = OURS, f"distribution({text!r}).mean()"
        mine, *runs = race(ours, *icepool, *dyce, timeout=PATIENCE)
        theirs = fastest(runs[: len(icepool)]), fastest(runs[len(icepool) :])
        assert all(run.result == mine.result for run in theirs if run), text
        ratio = min(run.seconds if run else PATIENCE for run in theirs) / mine.seconds
        row(
            f"`{text}`" if len(text) < 99 else "100 × `4d6kh3`",
            duration(mine.seconds),
            f"{mine.megabytes:.0f} MB",
            *(duration(run.seconds) if run else f"> {PATIENCE} s" for run in theirs),
            "> " * (not any(theirs)) + times(ratio),
            against(ratio, target),
        )


def exploding():
    """icepool's answers are cut, so they only come close to ours."""
    ten_d6 = "(10 @ d(6).explode(depth=20))"
    header("Work", "Ours, exact", "icepool, cut", "Ratio", "Target")
    for name, ours, theirs, target in [
        (
            "mean and variance of `10d6!`",
            "(x := distribution('10d6!')).mean() + x.variance()",
            f"(x := {ten_d6}).mean() + x.variance()",
            10,
        ),
        (
            "`10d6!` ≥ 100",
            "distribution('10d6!').at_least(100)",
            f"{ten_d6}.probability('>=', 100)",
            10,
        ),
        (
            "`10d6!` beats `8d8!`",
            "distribution('10d6!').beats(distribution('8d8!'))",
            f"({ten_d6} > 8 @ d(8).explode(depth=20)).probability(True)",
            10,
        ),
        (
            "mean of `10d10!!kh5`",
            "distribution('10d10!!kh5').mean()",
            "d(10).explode(depth=9).highest(10, 5).mean()",
            3,
        ),
    ]:
        mine, cut = race((OURS, ours, "float(result)"), (ICEPOOL, theirs, "float(result)"))
        assert abs(float(mine.result) / float(cut.result) - 1) < 1e-7, name
        ratio = cut.seconds / mine.seconds
        row(
            name,
            duration(mine.seconds),
            duration(cut.seconds),
            times(ratio),
            against(ratio, target),
        )


READING = """
from exactdelina import ExactDelinaError
from exactdelina.dice.notation.parser import read
def reading(piece, length):
    try:
        read(piece * (length // len(piece)) + "d6 axe")
    except ExactDelinaError:
        pass
"""
# Repeated, each of these could make a careless reader go over the text again and again.
PIECES = ["[", "[a]", "a ", "d6 ab+", "// ", "d6/2*", "d66+", "2d6s+", " ", "(", "a-", "a:"]
PIECES += ["d6x6+", "#", "ka"]


def long_text():
    """The piece whose time grows most. A quadratic reader would have a ratio of 100."""
    found = []
    for piece in PIECES:
        short, long = race(*((READING, f"reading({piece!r}, {n})") for n in (9000, 90_000)))
        found.append((long.seconds / short.seconds, piece, short.seconds, long.seconds))
    ratio, piece, *seconds = max(found)
    header("Text repeated", "9,000 characters", "90,000 characters", "Ratio")
    row(f"`{piece}`", *map(duration, seconds), times(ratio))


if __name__ == "__main__":
    main([finite, exploding, long_text])
