"""The slowest certificates that the checker promises: python benchmarks/verify.py"""

from harness import duration, header, main, race, row

SETUP = """
from exactdelina import Loop, verify
from exactdelina.loop.certificate import certificate
made = certificate(Loop({}, {}, copies={}), 2000, "nearest", {})
claim = verify.read(made)
"""


def slowest():
    header("T, G", "Copies", "Quantity", "Time for 2,000 digits")
    for t, g, copies, stops in [(20, 1, 1, 0), (20, 1, 1, 1), (20, 100, 1, 1), (3, 100, 10**4, 1)]:
        [run] = race((SETUP.format(t, g, copies, bool(stops)), "verify.verify(claim)[0]"))
        assert run.result == "0"
        row(f"{t}, {g}", f"{copies:,}", "stops" if stops else "forever", duration(run.seconds))


if __name__ == "__main__":
    main([slowest])
