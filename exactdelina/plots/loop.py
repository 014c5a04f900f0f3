"""Plots of Delina's loop."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import accumulate
from typing import TYPE_CHECKING

from exactdelina.base import budget
from exactdelina.base.arguments import integer
from exactdelina.base.layout import counted
from exactdelina.loop.contest import grid
from exactdelina.loop.model import Loop
from exactdelina.loop.stages import survival
from exactdelina.plots import canvas
from exactdelina.real.display import readable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from exactdelina.simulation.result import Simulation


def plot_survival(
    loop: Loop, simulation: Simulation | None = None, *, rolls: int = 20, ax: Axes | None = None
) -> Axes:
    """The chance that the first n rolls succeed, falling to its certified limit."""
    steps, ax = range(integer("rolls", rolls, 1, 1000) + 1), canvas.axes(ax)
    chances, limit = [float(survival(loop, n)) for n in steps], loop.forever()
    ax.plot(
        steps,
        chances,
        "o-" if rolls <= canvas.MOST_MARKERS else "-",
        color=canvas.colour(0),
        label="exact",
    )
    if simulation:
        stopped = accumulate(simulation.counts.get(n, 0) for n in steps)
        shares = [1 - count / simulation.trials for count in stopped]
        ax.plot(steps, shares, "kx", label=counted(simulation.trials, "simulated attack"))
    name = f"certified limit, {readable(limit, 8)}"
    ax.axhline(float(limit), color=canvas.colour(1), linestyle="--", label=name)
    tiny = 0 < float(limit) < 1e-3
    if tiny:
        ax.set_yscale("log", nonpositive="mask")
    else:
        ax.set_ylim(0, 1.05)
    title = f"T = {loop.threshold}, G = {loop.guides} on a d{loop.sides}{_copies(loop.copies)}"
    return canvas.finish(ax, title, "Rolls made", "Chance of still going", percent=not tiny)


def plot_forever(
    thresholds: Iterable[int] | None = None,
    guides: Iterable[int] | None = None,
    *,
    sides: int = 20,
    copies: int = 1,
    ax: Axes | None = None,
) -> Axes:
    """The chance of rolling forever over T × G; by default, the contest's inputs."""
    loops, ax = grid(thresholds, guides, sides, copies), canvas.axes(ax)
    values = {
        (loop.threshold, loop.guides): float(loop.forever())
        for loop in budget.each(loops, "Computing")
    }
    title = f"The chance of rolling forever on a d{sides}{_copies(copies)}"
    canvas.heat_map(ax, values, title, "Chance", cmap="viridis", vmin=0, vmax=1)
    return ax


def _copies(copies: int) -> str:
    return "" if copies == 1 else f", {copies} copies a success"
