"""Charts of rolls, and of any table that has bars."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Literal

from exactdelina.base.rationals import short_text
from exactdelina.dice.distribution import Distribution, law_of
from exactdelina.real.display import percent
from exactdelina.real.number import Real
from exactdelina.reports import listing
from exactdelina.reports.document import Chart, Grid, Series

MOST_POINTS = 400
_UP = {
    "probability": "Chance",
    "at_least": "Chance of that or more",
    "at_most": "Chance of that or less",
}


def of_rolls(rolls: Mapping[str, Distribution], question: str) -> Chart:
    """Chart one of the methods that `_UP` names, at each outcome of any of the rolls."""
    found = sorted({x for roll in rolls.values() for x in listing.bulk(law_of(roll), MOST_POINTS)})
    is_short = found[-1] - found[0] <= listing.MOST_BARS
    # A short range shows its gaps, as at 6 on a d6!.
    outcomes = range(found[0], found[-1] + 1) if is_short else listing.thinned(found, MOST_POINTS)
    series = []
    for name, roll in rolls.items():
        chances = [getattr(roll, question)(x) for x in outcomes]
        series.append(Series(name, [float(Real(x)) for x in chances], list(map(percent, chances))))
    are_bars = len(rolls) == 1 and len(outcomes) <= listing.MOST_BARS + 1
    kind: Literal["bars", "lines"] = "bars" if are_bars else "lines"
    labels = [short_text(x, 16) for x in outcomes]
    title = " v ".join(rolls)
    return Chart(kind, title, "Outcome", _UP[question], True, labels, places_of(labels), series)


def of_grid(grid: Grid, title: str) -> Chart:
    header, *rows = grid.rows
    labels, column = [row[0] for row in rows], header.index("Chance")
    series = Series(grid.title, grid.bars, [row[column] for row in rows])
    across = grid.title or header[0]
    places = places_of(labels) if all(x.lstrip("-").isdigit() for x in labels) else None
    return Chart("bars", title, across, "Chance", True, labels, places, [series])


def places_of(labels: Sequence[str]) -> list[float] | None:
    """Read labels as numbers, if doubles keep them all apart."""
    with suppress(ValueError):
        places = list(map(float, labels))
        if len(set(places)) == len(places) and all(abs(x) < 2**53 for x in places):
            return places
    return None
