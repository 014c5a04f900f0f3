"""The results of a game, as bars."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from exactdelina.base.errors import InputError
from exactdelina.base.layout import counted
from exactdelina.game.checkers.results import by_value
from exactdelina.game.game import Game, name_of, questions_of
from exactdelina.game.queries.findings import Wanted, findings
from exactdelina.plots import canvas
from exactdelina.real.proved import chance_left, infinite
from exactdelina.reports import listing
from exactdelina.reports.results import trimmed
from exactdelina.reports.words import is_quantity, label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from exactdelina.simulation.result import Simulation

_MOST_NAMED = 25


def plot_game(game: Game, simulation: Simulation | None, ax: Axes) -> Axes:
    wanted = Wanted(6, listing.SCREEN_TAIL, lambda *_: True, has_parts=False)
    whole = findings(questions_of(game), wanted).whole
    pairs, is_complete, moments = whole.pairs, whole.is_complete, whole.moments
    if not pairs or not all(chance.is_narrow(3) for _, chance in pairs):
        raise InputError("no chances of results are proved, so there is nothing to plot")
    title = canvas.whole(name_of(game))
    rows = simulation._rows if simulation else ()
    seen = {by_value(row.result): row.times for row in rows if row.kind == "result"}
    if is_numeric := all(is_quantity(result) for result, _ in pairs):
        pairs = pairs if is_complete else trimmed(pairs, listing.SCREEN_TAIL)
        places = [float(result) for result, _ in pairs]
        if moments:
            mean = moments[0]
            title += f": mean {infinite(mean) if isinstance(mean, float) else mean.proved(6)}"
    else:
        if len(pairs) > _MOST_NAMED:
            pairs = sorted(pairs, key=lambda pair: -pair[1].low)[:_MOST_NAMED]
        places = list(range(len(pairs)))
        names = [canvas.literal(label(result, 24)) for result, _ in pairs]
        is_crowded = sum(map(len, names)) > 60
        ax.set_xticks(
            places, names, rotation=45 * is_crowded, ha="right" if is_crowded else "center"
        )
    chances = [float(chance.low) for _, chance in pairs]
    gap = min((b - a for a, b in pairwise(places)), default=1)
    fits = places[-1] - places[0] <= 2 * canvas.MOST_BARS * gap
    simulated = None
    if simulation:
        shares = [seen.get(by_value(result), 0) / simulation.trials for result, _ in pairs]
        simulated = shares, counted(simulation.trials, "simulated trial")
    canvas.chances(ax, places, chances, 0.8 * gap if fits else None, simulated)
    left = chance_left(chance for _, chance in pairs)
    has_more = left.low > 0
    across = f"Result ({left.percent()} is not shown)" if has_more else "Result"
    canvas.finish(ax, title, across, "Chance", whole_ticks=is_numeric and gap >= 1)
    if simulation:
        ax.legend(frameon=False, loc="upper center", ncols=2, borderaxespad=0)
    return ax
