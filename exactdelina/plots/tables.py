"""A table over parameters, as lines or as a heat map."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from exactdelina.base.errors import InputError
from exactdelina.plots import canvas
from exactdelina.reports.document import Chart
from exactdelina.reports.tables import TableReport

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_TICKS, _MOST_WRITTEN = 12, 150


def plot_table(report: TableReport, *, ax: Axes) -> Axes:
    chart = report.chart()
    heights = [[math.nan if y is None else y for y in x.heights] for x in chart.series]
    if all(math.isnan(y) for line in heights for y in line):
        raise InputError("every cell failed, so there is nothing to plot; run it without --plot")
    if chart.kind == "heat":
        return _heat_map(ax, chart, heights)
    places = chart.places or range(len(chart.labels))
    for i, (series, line) in enumerate(zip(chart.series, heights, strict=True)):
        marker = canvas.marker(i) if len(places) <= canvas.MOST_MARKERS else None
        style = {"color": canvas.colour(i), "linestyle": canvas.dashes(i), "marker": marker}
        name = canvas.literal(series.name) if len(heights) > 1 else ""
        ax.plot(places, line, markersize=4, label=name, **style)  # type: ignore[arg-type]
    if not chart.places:
        ax.set_xticks(places, list(map(canvas.literal, chart.labels)))
    is_whole = bool(chart.places) and all(x == int(x) for x in places)
    title, up = canvas.whole(chart.title), canvas.literal(chart.up)
    return canvas.finish(ax, title, chart.across, up, chart.is_chance, whole_ticks=is_whole)


def _heat_map(ax: Axes, chart: Chart, heights: list[list[float]]) -> Axes:
    grid = [[100 * y if chart.is_chance else y for y in line] for line in heights]
    image = ax.imshow(grid, aspect="auto", interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label=canvas.literal(chart.up) + " (%)" * chart.is_chance)
    for axis, labels in (ax.xaxis, chart.labels), (ax.yaxis, [x.name for x in chart.series]):
        stride = (len(labels) - 1) // _MOST_TICKS + 1
        axis.set_ticks(range(0, len(labels), stride), list(map(canvas.literal, labels[::stride])))
    low, high = image.get_clim()
    for row, line in enumerate(grid if len(chart.labels) * len(grid) <= _MOST_WRITTEN else []):
        for place, y in enumerate(line):
            colour = "white" if y < low + 0.6 * (high - low) else "black"
            text = "" if math.isnan(y) else chart.series[row].texts[place]
            ax.text(place, row, text, ha="center", va="center", color=colour, size=7)
    across, down = canvas.literal(chart.across), canvas.literal(chart.down)
    ax.set(title=canvas.whole(f"{chart.title}: {chart.up}"), xlabel=across, ylabel=down)
    return ax
