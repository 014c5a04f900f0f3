"""A plain `tally` loop beside icepool's own method: CPU time to the whole exact distribution."""

from pathlib import Path

from harness import against, duration, header, main, race, row, times

OURS = f"""
sys.path.append({str(Path(__file__).parents[1] / "tests/game")!r})
from large import *
from exactdelina import Game
"""
ICEPOOL = "from fractions import Fraction\nfrom icepool import Deck, d10, d20"
CASES = [
    ("Longest straight in 50d20", "longest_straight, '50d20'", "d20.pool(50).largest_straight()"),
    ("Largest set in 100d10", "largest_set, '100d10'", "d10.pool(100).largest_count()"),
    (
        "Of 15d10, those that another 15d10 does not cancel",
        "uncancelled, '15d10', '15d10'",
        "(d10.pool(15) - d10.pool(15)).size()",
    ),
    (
        "Longest suit in 13 cards",
        "longest_suit, 13",
        "Deck(dict.fromkeys('SHDC', 13)).deal(13).largest_count()",
    ),
]


def pools():
    header("Question", "Ours", "icepool", "Ratio", "Target")
    for name, ours, theirs in CASES:
        mine, other = race(
            (OURS, f"Game({ours}).distribution()", "result.items()"),
            (
                ICEPOOL,
                theirs,
                "[(x, Fraction(n, result.denominator())) for x, n in result.items() if n]",
            ),
        )
        assert mine.result == other.result, name
        ratio = other.seconds / mine.seconds
        row(name, duration(mine.seconds), duration(other.seconds), times(ratio), against(ratio, 1))


if __name__ == "__main__":
    main([pools])
