"""A table over parameters, as lines or as a heat map."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from exactdelina.base.errors import InputError
from exactdelina.plots import canvas
from exactdelina.real.proved import Number
from exactdelina.reports.tables import TableReport
from exactdelina.reports.words import is_quantity, plain_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LINES, _MOST_TICKS, _MOST_WRITTEN = 8, 12, 150


def plot_table(report: TableReport, *, ax: Axes) -> Axes:
    """The first parameter goes across. The rest, and the questions of one kind, are the series."""
    first, *others = report.parameters
    values, lead = report.parameters[first], report.columns[0]
    chosen = [i for i, x in enumerate(report.columns) if x.question == lead.question]
    series: dict[str, list[float]] = {}
    for place, (point, cells) in enumerate(report.table):
        for i in chosen:
            words = [f"{name}={plain_label(x)}" for name, x in zip(others, point[1:], strict=True)]
            words += [str(report.columns[i])] * (len(chosen) > 1 or not others)
            line = series.setdefault(canvas.literal(", ".join(words)), [math.nan] * len(values))
            if isinstance(cell := cells[i], Number) and cell.is_narrow(3):
                line[place * len(values) // len(report.table)] = float(cell.ends()[0])
    if all(math.isnan(y) for line in series.values() for y in line):
        raise InputError("every cell failed, so there is nothing to plot; run it without --plot")
    up = str(lead) if len(chosen) == 1 else "Chance" if lead.is_chance else "Mean"
    up, title = canvas.literal(up), canvas.whole(report.title)
    names = [canvas.literal(plain_label(x)) for x in values]
    if len(series) > _MOST_LINES or (others and len(chosen) == 1):
        return _heat_map(ax, series, names, lead.is_chance, (title, first, up))
    is_numeric = all(map(is_quantity, values))
    places = [float(x) for x in values] if is_numeric else list(range(len(values)))
    for i, (name, line) in enumerate(series.items()):
        marker = canvas.marker(i) if len(values) <= canvas.MOST_MARKERS else None
        style = {"color": canvas.colour(i), "linestyle": canvas.dashes(i), "marker": marker}
        ax.plot(places, line, markersize=4, label=name if len(series) > 1 else "", **style)  # type: ignore[arg-type]
    if not is_numeric:
        ax.set_xticks(places, names)
    is_whole = is_numeric and all(x == int(x) for x in places)
    return canvas.finish(ax, title, first, up, lead.is_chance, whole_ticks=is_whole)


def _heat_map(
    ax: Axes,
    series: dict[str, list[float]],
    names: list[str],
    is_chance: bool,
    words: tuple[str, str, str],
) -> Axes:
    grid = [[100 * y if is_chance else y for y in line] for line in series.values()]
    image = ax.imshow(grid, origin="lower", aspect="auto", interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label=words[2] + " (%)" * is_chance)
    for axis, labels in (ax.xaxis, names), (ax.yaxis, list(series)):
        stride = (len(labels) - 1) // _MOST_TICKS + 1
        axis.set_ticks(range(0, len(labels), stride), labels[::stride])
    low, high = image.get_clim()
    for row, line in enumerate(grid if len(names) * len(grid) <= _MOST_WRITTEN else []):
        for place, y in enumerate(line):
            colour = "white" if y < low + 0.6 * (high - low) else "black"
            text = (
                "" if math.isnan(y) else ">99.9" if is_chance and 99.95 <= y < 100 else f"{y:.3g}"
            )
            ax.text(place, row, text, ha="center", va="center", color=colour, size=8)
    ax.set(title=words[0], xlabel=words[1])
    return ax
