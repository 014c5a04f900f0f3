"""Simulation beside a plain loop: python benchmarks/simulation.py"""

from harness import against, duration, header, main, race, row, times

OURS = "from exactdelina import simulate"
PLAIN = "max(min(r(1, 20), r(1, 20)), min(r(1, 20), r(1, 20)))"


def speed():
    mine, more, plain = race(
        *((OURS, f"float(simulate('adv(dis(d20))', {n}, 1).estimate)") for n in (10**6, 10**8)),
        ("from random import randint as r", f"sum({PLAIN} for _ in range(10**6)) / 1e6"),
    )
    assert abs(float(mine.result) - float(plain.result)) < 0.05
    ratio = plain.seconds / mine.seconds
    header("10⁶ trials", "`random.randint` loop", "Ratio", "Target", "Memory at 10⁶", "at 10⁸")
    memory = (f"{run.megabytes:.0f} MB" for run in (mine, more))
    row(duration(mine.seconds), duration(plain.seconds), times(ratio), against(ratio, 10), *memory)


if __name__ == "__main__":
    main([speed])
