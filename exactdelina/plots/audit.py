"""The plot of an audit."""

from __future__ import annotations

from typing import TYPE_CHECKING

from exactdelina.audit.report import LOOP_AXES, Entry, Report, entries_of, varying
from exactdelina.plots import canvas
from exactdelina.reports.audit import tally

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LEAST, _MOST = 1e-18, 1.0
_MANY = 60


def plot_audit(report: Report, *, ax: Axes | None = None) -> Axes:
    """An audit's absolute error over two of its inputs, or along one, with failures marked."""
    entries, ax = entries_of(report), canvas.axes(ax)
    title = tally(len(report.failures), report.checked, "fail", "fails")
    scale = "Absolute error (1e-18 stands for any less)"
    is_loop = report._axes == LOOP_AXES
    axes = dict(enumerate(LOOP_AXES)) if is_loop else varying(report)
    if len(axes) != 2:
        place, name = axes.popitem() if len(axes) == 1 else (None, "Answer, in order")
        along = [i if place is None else e.point[place] for i, e in enumerate(entries, 1)]
        size = 6 if len(entries) < _MANY else 3
        ax.semilogy(along, list(map(_error, entries)), "o", color=canvas.colour(0), ms=size)
        failed = [
            (x, _error(e)) for x, e in zip(along, entries, strict=True) if not e.verdict.passed
        ]
        _mark(ax, failed, 2.5 * size**2)
        whole = all(type(x) is int for x in along)
        return canvas.finish(ax, title, name, scale, percent=False, whole_ticks=whole)
    from matplotlib.colors import LogNorm

    # In rising order, so that the worst of any repeated input is the one shown.
    first, second = axes
    keyed = [((e.point[first], e.point[second]), e) for e in sorted(entries, key=_error)]
    errors = {key: _error(entry) for key, entry in keyed}
    rows, columns = canvas.heat_map(
        ax, errors, title, scale, cmap="Blues", norm=LogNorm(_LEAST, _MOST)
    )
    if not is_loop:
        ax.set(ylabel=axes[first], xlabel=axes[second])
    failed = [(columns[x], rows[y]) for (y, x), entry in keyed if not entry.verdict.passed]
    _mark(ax, failed, 12)
    if failed:
        ax.legend(loc="lower right")
    return ax


def _error(entry: Entry) -> float:
    errors = entry.verdict.errors
    if not errors:
        return _LEAST if entry.verdict.passed else _MOST
    return min(max(float(errors[0]), _LEAST), _MOST)


def _mark(ax: Axes, points: list[tuple[int, float]], size: float) -> None:
    if points:
        across, up = zip(*points, strict=True)
        ax.scatter(
            across, up, size, canvas.colour(1), marker="x", linewidths=1, label="fails", zorder=3
        )
