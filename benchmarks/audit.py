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


def shared_states():
    game = str(Path(__file__).parents[1] / "examples/countdown.py")
    setup = """
import contextlib, io
import exactdelina.cli.audit, exactdelina.cli.game_values
from exactdelina import Game
from exactdelina.cli.main import main
def quietly(*words):
    with contextlib.redirect_stdout(io.StringIO()):
        return main(list(words))
"""
    means = [0.0] * 6
    for _ in range(1000):
        means.append(1 + sum(means[-6:]) / 6)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "means.csv")
        path.write_text("n,mean\n" + "".join(f"{n},{x}\n" for n, x in enumerate(means[6:], 1)))
        audit = f"quietly('audit', '--game', {game!r}, 'n=1..1000', '--table', {str(path)!r})"
        every, last = race((setup, audit), (setup, f"Game({game!r}, n=1000).mean().digits(9)"))
    assert (every.result, last.result) == ("0", f"{means[-1]:.6f}")
    header("Auditing n = 1 to 1,000", "Solving n = 1,000", "Ratio", "Target")
    ratio = times(every.seconds / last.seconds)
    row(duration(every.seconds), duration(last.seconds), ratio, "≤ 20×")


def samples():
    setup = "from exactdelina import check_samples"
    header("Samples in a log", "Time", "Memory")
    with tempfile.TemporaryDirectory() as folder:
        for count in 10**6, 10**7:
            path = Path(folder, "log.txt")
            with path.open("w") as log:
                log.writelines(f"{n % 20 + 1}\n" for n in range(count))
            [run] = race((setup, f"check_samples('d20', {str(path)!r}).checked"))
            assert run.result == str(count)
            row(f"{count:,}", duration(run.seconds), f"{run.megabytes:.0f} MB")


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
    main([function, shared_states, samples, long_table])
