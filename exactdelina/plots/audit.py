"""The plot of an audit."""

from __future__ import annotations

from typing import TYPE_CHECKING

from exactdelina.audit.report import Entry, Report, entries_of
from exactdelina.plots import canvas
from exactdelina.reports.audit import tally

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LEAST, _MOST = 1e-18, 1.0


def plot_audit(report: Report, *, ax: Axes | None = None) -> Axes:
    """An audit's absolute error over T × G, or along a table of dice, with failures marked."""
    entries, ax = entries_of(report), canvas.axes(ax)
    title = tally(len(report.failures), report.checked, "fail", "fails")
    scale = "Absolute error (1e-18 stands for any less)"
    if entries[0].loop is None:
        ax.semilogy(
            range(1, len(entries) + 1), list(map(_error, entries)), "o", color=canvas.colour(0)
        )
        failed = [(i, _error(e)) for i, e in enumerate(entries, 1) if not e.verdict.passed]
        _mark(ax, failed, 90)
        return canvas.finish(ax, title, "Answer, in the table's order", scale, percent=False)
    from matplotlib.colors import LogNorm

    # In rising order, so that the worst of any repeated input is the one shown.
    keyed = [((e.loop.threshold, e.loop.guides), e) for e in sorted(entries, key=_error) if e.loop]
    errors = {key: _error(entry) for key, entry in keyed}
    rows, columns = canvas.heat_map(
        ax, errors, title, scale, cmap="Blues", norm=LogNorm(_LEAST, _MOST)
    )
    failed = [(columns[g], rows[t]) for (t, g), entry in keyed if not entry.verdict.passed]
    _mark(ax, failed, 12)
    if failed:
        ax.legend(loc="lower right")
    return ax


def _error(entry: Entry) -> float:
    errors = entry.verdict.errors
    return min(max(float(errors[0]), _LEAST), _MOST) if errors else _MOST


def _mark(ax: Axes, points: list[tuple[int, float]], size: float) -> None:
    if points:
        across, up = zip(*points, strict=True)
        ax.scatter(
            across, up, size, canvas.colour(1), marker="x", linewidths=1, label="fails", zorder=3
        )
