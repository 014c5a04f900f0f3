"""TopCoder's problem "Delina", with its names and its ranges."""

from collections.abc import Iterable
from itertools import islice, product

from exactdelina.base.arguments import integer
from exactdelina.base.errors import InputError, InputTypeError, LimitError
from exactdelina.loop.model import Loop

THRESHOLDS = range(1, 21)
GUIDES = range(1, 101)
MAX_INPUTS = 10**6


class Delina:
    """The contest's class."""

    def getProbability(self, T: int, G: int) -> float:  # noqa: N802, N803
        """The chance of rolling forever, correctly rounded, for T in 1–20 and G in 1–100."""
        threshold = integer("T", T, THRESHOLDS[0], THRESHOLDS[-1])
        return float(Loop(threshold, integer("G", G, GUIDES[0], GUIDES[-1])).forever())


def grid(
    thresholds: Iterable[int] | None, guides: Iterable[int] | None, sides: int, copies: int
) -> list[Loop]:
    """A loop for each T and G. By default T takes every face, and G the contest's range."""
    sides = Loop(1, 0, sides=sides, copies=copies).sides
    axes = []
    for given, default in ((thresholds, range(1, sides + 1)), (guides, GUIDES)):
        if not isinstance(given, Iterable | None):
            raise InputTypeError("thresholds and guides are lists or ranges, such as range(1, 21)")
        axes.append(list(islice(default if given is None else given, MAX_INPUTS + 1)))
    if not all(axes):
        raise InputError("give at least one threshold and one number of guides")
    if len(axes[0]) * len(axes[1]) > MAX_INPUTS:
        raise LimitError(f"the limit is {MAX_INPUTS:,} inputs; give fewer thresholds or guides")
    return [Loop(t, g, sides=sides, copies=copies) for t, g in product(*axes)]
