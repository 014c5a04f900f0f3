"""Plots of distributions."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from exactdelina.base.layout import counted
from exactdelina.dice.comparison import compare, distinct_names
from exactdelina.dice.distribution import Distribution, Roll, as_distribution, label, law_of
from exactdelina.game.game import Game
from exactdelina.plots import canvas
from exactdelina.plots.game import plot_game
from exactdelina.real.display import decimal, percent
from exactdelina.reports import listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from exactdelina.simulation.result import Simulation

_LEGEND_WIDTH = 32
_MOST_POINTS = 5000


def plot_distribution(
    roll: Roll, simulation: Simulation | None = None, *, ax: Axes | None = None
) -> Axes:
    """The chance of each outcome of a roll or a game, and a `simulation`'s frequencies if given."""
    if isinstance(roll, Game):
        return plot_game(roll, simulation, canvas.axes(ax))
    dist, ax = as_distribution(roll), canvas.axes(ax)
    outcomes = _outcomes(dist)
    places, chances = _floats(outcomes), [float(dist.probability(k)) for k in outcomes]
    fits = (
        len(outcomes) <= listing.MOST_BARS and outcomes[-1] - outcomes[0] <= 2 * listing.MOST_BARS
    )
    simulated = None
    if simulation:
        shares = [simulation.counts.get(k, 0) / simulation.trials for k in outcomes]
        simulated = shares, counted(simulation.trials, "simulated roll")
    canvas.chances(ax, places, chances, 0.8 if fits else None, simulated)
    outside = dist.at_most(outcomes[0] - 1) + dist.at_least(outcomes[-1] + 1)
    across = f"Outcome ({percent(outside)} lies outside this range)" if outside else "Outcome"
    title = f"{canvas.whole(label(dist))}: mean {decimal(dist.mean())}"
    canvas.finish(ax, title, across, "Chance")
    if simulation:
        ax.legend(frameon=False, loc="upper center", ncols=2, borderaxespad=0)
    return ax


def plot_distributions(*rolls: Roll, ax: Axes | None = None) -> Axes:
    """Several distributions, overlaid."""
    dists, ax = [as_distribution(roll) for roll in rolls], canvas.axes(ax)
    for i, (dist, name) in enumerate(zip(dists, distinct_names(dists), strict=True)):
        outcomes = _outcomes(dist)
        if outcomes[-1] - outcomes[0] <= listing.MOST_BARS:  # show the gaps, as at 6 on a d6!
            outcomes = range(outcomes[0], outcomes[-1] + 1)
        chances = [dist.probability(k) for k in outcomes]
        _curve(
            ax,
            i,
            outcomes,
            chances,
            f"{canvas.whole(name, _LEGEND_WIDTH)}, mean {decimal(dist.mean(), 2)}",
        )
    ax.set_ylim(bottom=0)
    return canvas.finish(ax, "The chance of each outcome", "Outcome", "Chance")


def plot_at_least(*rolls: Roll, ax: Axes | None = None) -> Axes:
    """The "N or better" curves of two or more rolls, with the winner of each target marked."""
    result, ax = compare(*rolls), canvas.axes(ax)
    targets = sorted({k for dist in result.distributions for k in _outcomes(dist)})
    # The chance changes just after an outcome, so those targets matter too.
    targets = sorted({*targets, *(k + 1 for k in targets[:-1])})
    for i, (dist, name) in enumerate(zip(result.distributions, result.names, strict=True)):
        _curve(
            ax, i, targets, [dist.at_least(k) for k in targets], canvas.whole(name, _LEGEND_WIDTH)
        )
    for first, last, best in result.best_by_target:
        first, last = max(first, targets[0]), min(last, targets[-1])
        if first > last:
            continue
        shade = canvas.colour(result.names.index(best[0])) if len(best) == 1 else "#999999"
        ax.fill_between([first - 0.5, last + 0.5], 1.05, 1.15, color=shade, linewidth=0)
        words = f"best: {canvas.literal(best[0])}" if len(best) == 1 else "tie"
        if (last - first + 1) / (targets[-1] - targets[0] + 1) > len(words) / 80:
            middle = (first + last) / 2
            ax.text(middle, 1.095, words, color="white", ha="center", va="center", weight="bold")
    ax.set(ylim=(0, 1.15), yticks=[0, 0.25, 0.5, 0.75, 1])
    canvas.finish(ax, "The best roll for each target", "Target, N", "Chance of N or better")
    canvas.legend(ax, loc="upper right", bbox_to_anchor=(1, 0.9))
    return ax


def _outcomes(dist: Distribution) -> Sequence[int]:
    return listing.bulk(law_of(dist), _MOST_POINTS)


def _curve(
    ax: Axes, index: int, outcomes: Sequence[int], chances: Sequence[Fraction], name: str
) -> None:
    marker = canvas.marker(index) if len(outcomes) <= canvas.MOST_MARKERS else None
    style = {"color": canvas.colour(index), "marker": marker, "markersize": 4, "label": name}
    dashes = canvas.dashes(index) if marker else ("-", "--", "-.", ":")[index % 4]
    ax.plot(_floats(outcomes), _floats(chances), linestyle=dashes, **style)  # type: ignore[arg-type]


def _floats(numbers: Sequence[int] | Sequence[Fraction]) -> list[float]:
    return [float(number) for number in numbers]
