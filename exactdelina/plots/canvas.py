"""What the plots share: figures, colours and the T × G grid."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from exactdelina.base.errors import ExactDelinaError, LimitError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers differ as well.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^Dv<>P"
MOST_MARKERS = 60
_MAX_CELLS = 10**6
_MOST_LINES, _LONG_LABEL = 4, 36


class _MissingExtraError(ExactDelinaError, ImportError):
    pass


def require_matplotlib() -> None:
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise _MissingExtraError(
            "plots need matplotlib; run `pip install matplotlib`, or `pip install '.[plot]'` in a "
            "clone of exactdelina"
        ) from None


def axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    require_matplotlib()
    from matplotlib import pyplot

    return pyplot.subplots(figsize=(8, 4), layout="constrained")[1]


def offscreen(panels: int) -> tuple[Figure, list[Axes]]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 1 + 3.3 * panels), layout="constrained")
    return figure, [figure.add_subplot(panels, 1, i + 1) for i in range(panels)]


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def marker(index: int) -> str:
    return _MARKERS[index % len(_MARKERS)]


def dashes(index: int) -> str:
    """They change each time that the colours start again."""
    return ("-", "--", ":", "-.")[index // len(_COLOURS) % 4]


def literal(text: str) -> str:
    """Between dollar signs, matplotlib would read mathematics."""
    return text.replace("$", r"\$")


def whole(name: str, width: int = 70) -> str:
    """Over several lines if need be. Only a name that would fill the picture loses its middle."""
    if len(name) > _MOST_LINES * width:
        name = f"{name[:width]}…{name[-width:]}"
    return literal("\n".join(textwrap.wrap(name, width)))


def legend(ax: Axes, **inside: Any) -> None:
    """Beside the plot, if it would hide much of it."""
    labels = ax.get_legend_handles_labels()[1]
    if len(labels) > 4 or max(map(len, labels)) > _LONG_LABEL:
        ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1), fontsize="small")
    else:
        ax.legend(frameon=False, **inside)


def finish(
    ax: Axes, title: str, across: str, up: str, percent: bool = True, whole_ticks: bool = True
) -> Axes:
    from matplotlib.ticker import FuncFormatter, MaxNLocator

    ax.set(title=title, xlabel=across, ylabel=up)
    if whole_ticks:
        ax.xaxis.set_major_locator(
            MaxNLocator(12, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
        )
    if percent:
        ax.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{100 * y:.4g}%"))
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="y", alpha=0.3)
    ax.set_axisbelow(True)
    if ax.get_legend_handles_labels()[0]:
        legend(ax)
    return ax


def chances(
    ax: Axes,
    places: Sequence[float],
    exact: Sequence[float],
    bar_width: float | None,
    simulated: tuple[Sequence[float], str] | None,
) -> None:
    """Bars, or lines if they have no width; and over them any simulated shares, with a label."""
    name = "exact" if simulated else ""
    if bar_width:
        ax.bar(places, exact, bar_width, color=colour(5), label=name)
    else:
        ax.vlines(places, 0, exact, color=colour(5), linewidth=2, label=name)
    if simulated:
        size = 4 if len(places) <= MOST_MARKERS else 1.5
        ax.plot(places, simulated[0], "ko", markersize=size, label=simulated[1])
    ax.set_ylim(0, ax.get_ylim()[1] * (1.2 if simulated else 1))


def heat_map(
    ax: Axes, values: Mapping[tuple[int, int], float], title: str, scale: str, **options: Any
) -> tuple[dict[int, int], dict[int, int]]:
    """Colour each (T, G). Gives the row of each T and the column of each G."""
    from matplotlib.ticker import FuncFormatter, MaxNLocator

    thresholds, guides = (sorted({key[axis] for key in values}) for axis in (0, 1))
    if len(thresholds) * len(guides) > _MAX_CELLS:
        raise LimitError(f"a map may have at most {_MAX_CELLS:,} cells; give fewer values")
    grid = [[values.get((t, g), float("nan")) for g in guides] for t in thresholds]
    image = ax.imshow(grid, origin="lower", aspect="auto", interpolation="nearest", **options)
    ax.figure.colorbar(image, ax=ax, label=scale)
    for axis, labels in ((ax.xaxis, guides), (ax.yaxis, thresholds)):
        names = dict(enumerate(map(str, labels)))
        # Ticks fall on round values where the values are consecutive.
        start = int(labels[0])
        marks = MaxNLocator(10, integer=True).tick_values(start, start + len(labels))
        axis.set_ticks(sorted({0} | {int(m) - start for m in marks} & names.keys()))
        axis.set_major_formatter(FuncFormatter(lambda at, _, names=names: names.get(round(at), "")))
    ax.set(title=title, xlabel="Guides at the start, G", ylabel="Threshold, T")
    return {t: i for i, t in enumerate(thresholds)}, {g: i for i, g in enumerate(guides)}
