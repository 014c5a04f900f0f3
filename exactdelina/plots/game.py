"""The results of a game, as bars or as a density."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from exactdelina.base.errors import InputError
from exactdelina.base.layout import counted
from exactdelina.game.checkers.results import by_value
from exactdelina.game.game import Game, name_of, questions_of
from exactdelina.game.queries.findings import Summary, Wanted, findings
from exactdelina.plots import canvas
from exactdelina.real.proved import chance_left, infinite
from exactdelina.reports import listing
from exactdelina.reports.results import trimmed
from exactdelina.reports.words import is_quantity, label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from exactdelina.simulation.result import Simulation

_MOST_NAMED, _MOST_RANGES = 25, 300


def plot_game(game: Game, simulation: Simulation | None, ax: Axes) -> Axes:
    wanted = Wanted(
        6, listing.SCREEN_TAIL, lambda *_: True, has_parts=False, most_ranges=_MOST_RANGES
    )
    whole = findings(questions_of(game), wanted).whole
    pairs, is_complete = whole.pairs, whole.is_complete
    if whole.is_continuous:
        return _plot_density(game, whole, simulation, ax)
    if not pairs or not all(chance.is_narrow(3) for _, chance in pairs):
        raise InputError("no chances of results are proved, so there is nothing to plot")
    title = canvas.whole(name_of(game))
    rows = simulation._rows if simulation else ()
    seen = {by_value(row.result): row.times for row in rows if row.kind == "result"}
    if is_numeric := all(is_quantity(result) for result, _ in pairs):
        pairs = pairs if is_complete else trimmed(pairs, listing.SCREEN_TAIL)
        places = [float(result) for result, _ in pairs]
        title += _mean_words(whole)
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
    fits = places[-1] - places[0] <= 2 * listing.MOST_BARS * gap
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


def _mean_words(summary: Summary) -> str:
    if not summary.moments:
        return ""
    mean = summary.moments[0]
    return f": mean {infinite(mean) if isinstance(mean, float) else mean.proved(6)}"


def _plot_density(game: Game, whole: Summary, simulation: Simulation | None, ax: Axes) -> Axes:
    """Draw each narrow range's chance over its width, and mark the results that stand alone."""
    if not whole.ranges:
        raise InputError(
            "these continuous results have no exact ranges to plot; take one part of them that is "
            "a sum of uniform draws"
        )
    widths = sorted(high - low for low, high, _ in whole.ranges)
    shown = [x for x in whole.ranges if x[1] - x[0] <= 2 * widths[len(widths) // 2]]
    edges, heights = [float(shown[0][0])], list[float]()
    for low, high, chance in shown:
        is_apart = float(low) > edges[-1]
        edges += [float(low)] * is_apart + [float(high)]
        heights += [0.0] * is_apart + [float(chance.low) / float(high - low)]
    ax.stairs(heights, edges, fill=True, color=canvas.colour(5), label="exact")
    if simulation:
        rows = [row for row in simulation._rows if row.kind == "range"]
        shares = [x.times / simulation.trials / float(x.result[1] - x.result[0]) for x in rows]
        middles = [float(sum(x.result) / 2) for x in rows]
        ax.plot(
            middles, shares, "ko", markersize=4, label=counted(simulation.trials, "simulated trial")
        )
    top = 1.2 * ax.get_ylim()[1]
    alone = sorted((x for x in whole.pairs or () if is_quantity(x[0])), key=lambda x: -x[1].low)
    for place, (result, chance) in enumerate(alone[:3]):
        ax.axvline(float(result), 0, 0.86 - 0.08 * place, color="black", linewidth=1.5)
        words = f" {chance.percent()} at {label(result)} "
        side = "right" if result > (shown[0][0] + shown[-1][1]) / 2 else "left"
        ax.text(float(result), top * (0.86 - 0.08 * place), words, ha=side, va="top")
    ax.set_ylim(0, top)
    left = chance_left([*(x[2] for x in shown), *(x[1] for x in alone[:3])])
    across = f"Result ({left.percent()} is not shown)" if left.low > 0 else "Result"
    title = canvas.whole(name_of(game)) + _mean_words(whole)
    canvas.finish(ax, title, across, "Density", percent=False, whole_ticks=False)
    return ax
