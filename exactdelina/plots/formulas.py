"""A game's formula, as a curve or as a map."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import TYPE_CHECKING

from exactdelina.plots import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from exactdelina.symbolic.games import GameFormula

_POINTS, _CELLS = 300, 60


def plot_formula(
    formula: GameFormula,
    caption: str = "Value",
    equals: Fraction | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw a formula over its range, and mark where it `equals` a value. Two symbols give a map."""
    ax, caption = canvas.axes(ax), canvas.literal(caption)
    across, *up = list(map(canvas.literal, formula.names))
    title = f"{caption}, for {canvas.literal(formula.range_text)}"[:90]
    if up:
        xs, ys = _cells(formula)
        values = [
            [float(formula.at(x, y)) if formula.holds_at(x, y) else float("nan") for x in xs]
            for y in ys
        ]
        image = ax.pcolormesh(list(map(float, xs)), list(map(float, ys)), values, shading="nearest")
        ax.figure.colorbar(image, ax=ax, label=caption)
        ax.set(title=title, xlabel=across, ylabel=up[0])
        return ax
    xs = _grid(*_span(formula, 0), _POINTS)
    heights = [float(formula.at(x)) for x in xs]
    ax.plot(list(map(float, xs)), heights, color=canvas.colour(5), linewidth=2)
    middle = sorted(heights)[_POINTS // 20 : -_POINTS // 20]
    if (room := middle[-1] - middle[0]) * 4 < max(heights) - min(heights):  # it has a pole
        with suppress(ValueError):
            ax.set_ylim(max(min(heights), middle[0] - room), min(max(heights), middle[-1] + room))
    for root in [] if equals is None else formula.roots(equals):
        point = float(root), float(equals or 0)
        ax.plot(*point, "ko")
        ax.annotate(f"{across} = {root.digits(4)}", point, (8, -12), textcoords="offset points")
    return canvas.finish(ax, title, across, caption, percent=False, whole_ticks=False)


def _cells(formula: GameFormula) -> tuple[list[Fraction], list[Fraction]]:
    """Give the points of a map. A condition on both symbols, such as p + q < 1, narrows it."""
    spans = [_span(formula, 0), _span(formula, 1)]
    across, up = (_grid(*span, _CELLS) for span in spans)
    inside = [point for point in product(across, up) if formula.holds_at(*point)]
    for place, values in enumerate(zip(*inside, strict=True)):
        (low, high), step = spans[place], (spans[place][1] - spans[place][0]) / _CELLS
        spans[place] = max(low, min(values) - 2 * step), min(high, max(values) + 2 * step)
    return _grid(*spans[0], _CELLS), _grid(*spans[1], _CELLS)


def _span(formula: GameFormula, place: int) -> tuple[Fraction, Fraction]:
    """Give a symbol's range, or a part of it if it has no end."""
    ends = [None if x is None else Fraction(float(x.value)) for x in formula.ends(place)]
    top = ends[1] or Fraction(0)
    low = (
        ends[0] if ends[0] is not None else Fraction(0) if ends[1] is None or top > 0 else top - 10
    )
    return low, low + 10 if ends[1] is None else top


def _grid(low: Fraction, high: Fraction, count: int) -> list[Fraction]:
    return [low + (high - low) * Fraction(2 * i + 1, 2 * count) for i in range(count)]
