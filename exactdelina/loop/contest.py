"""TopCoder's problem "Delina", with its names and its ranges."""

from exactdelina.arguments import integer
from exactdelina.loop.model import Loop

THRESHOLDS = range(1, 21)
GUIDES = range(1, 101)


class Delina:
    """The contest's class."""

    def getProbability(self, T: int, G: int) -> float:  # noqa: N802, N803
        """The chance of rolling forever, correctly rounded, for T in 1–20 and G in 1–100."""
        threshold = integer("T", T, THRESHOLDS[0], THRESHOLDS[-1])
        return float(Loop(threshold, integer("G", G, GUIDES[0], GUIDES[-1])).forever())
