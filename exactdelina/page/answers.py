"""One question of the page, and its reply. `web/src/protocol.ts` has the same shapes."""

import json
import os
import re
from collections.abc import Callable
from contextlib import chdir, redirect_stderr
from io import StringIO
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from exactdelina.base import budget, ticks
from exactdelina.base.errors import ExactDelinaError, InputError, LimitError, message_of
from exactdelina.base.spelling import as_flags
from exactdelina.cli.commands import Command
from exactdelina.cli.terminal import NOTE
from exactdelina.reports import charts
from exactdelina.reports.document import Block, Chart, Document, Grid, Lines

MOST_ROWS = 1000  # of a table on the screen
MOST_CELLS = 10**6  # of a file
_MOST_POINTS = 20_000  # of a chart
Reply = dict[str, object]
Progress = Callable[[str, float | None], None]


def answer(text: str, progress: Progress | None = None) -> str:
    """Reply to a question in JSON. It has a command's `words`, the `files` that those name, and
    the `form` that is wanted. `progress` is told what is being done, and the share that is done.
    """
    question = json.loads(text)
    with TemporaryDirectory() as folder, chdir(folder), as_flags():
        for name, content in question["files"].items():
            Path(os.path.basename(name)).write_text(content, "utf-8", "replace", newline="")
        try:
            reply = _reply(question, progress)
        except Exception as error:
            reply = {"error": message_of(error)}
    return json.dumps(reply, allow_nan=False)


def _reply(question: dict[str, Any], progress: Progress | None) -> Reply:
    if question["form"] == "inputs":
        from exactdelina.page.inputs import inputs  # on demand, as rolls need no games

        return {"inputs": inputs(question["words"][0])}
    for name in (x for x in question["files"] if x.endswith(".py")):
        from exactdelina.page.narrow import require_no_numpy  # on demand, likewise

        require_no_numpy(name)
    command, heard = Command(question["words"]), StringIO()

    def finish(report: Document | None) -> Reply:
        assert report
        report.question = question.get("question", "")
        return _FORMS[question["form"]](report)

    def tell() -> None:
        assert progress
        progress(*command.request.status())

    try:
        if progress:
            command.request.on_step = lambda _: tell()  # as no tick comes within one long product
            ticks.start(tell)
        with redirect_stderr(heard):
            reply = command.run(finish)
    finally:
        if progress:
            ticks.stop(tell)
    return reply | {"notes": re.findall(f"^{NOTE}(.*)", heard.getvalue(), re.MULTILINE)}


def _view(report: Document) -> Reply:
    blocks = [x for x in report.blocks() if x[0]]
    chart = _chart(report, blocks)
    return {
        "status": report.status,
        "blocks": [part for block in blocks for part in _block(block)],
        "chart": chart and chart._asdict() | {"series": [x._asdict() for x in chart.series]},
        "has_rows": type(report).rows is not Document.rows,
    }


def _chart(report: Document, blocks: list[Block]) -> Chart | None:
    """A chart that cannot be had, such as of numbers past a double, leaves the answer standing."""
    try:
        with budget.budget(2):
            chart = report.chart()
    except (ExactDelinaError, OverflowError):
        return None
    grids = [x for x in blocks if isinstance(x, Grid) and len(x.bars) > 2]
    if not chart and grids:
        # Each part of a result has a table that is easier to read than that of them all.
        above = [x.lines[0] for x in blocks[: blocks.index(grids[0])] if not isinstance(x, Grid)]
        chart = charts.of_grid(next((x for x in grids if x.title), grids[0]), "".join(above[-1:]))
    heights = [y for series in (chart.series if chart else ()) for y in series.heights]
    return chart if len(heights) <= _MOST_POINTS and heights.count(None) < len(heights) else None


def _block(block: Block) -> list[Reply]:
    if not isinstance(block, Grid):
        return [{"kind": "lines" if isinstance(block, Lines) else "prose", "lines": block.lines}]
    grid: Reply = {"kind": "grid", "title": block.title, "left": [*block.left]}
    grid |= {"rows": block.rows[: MOST_ROWS + 1], "bars": block.bars[:MOST_ROWS]}
    if (more := len(block.rows) - 1 - MOST_ROWS) <= 0:
        return [grid]
    return [grid, {"kind": "prose", "lines": [f"… and {more:,} more rows, which the CSV has."]}]


def _csv(report: Document) -> Reply:
    if type(report).rows is Document.rows:
        raise InputError("this answer has no table")
    rows = iter(report.rows())
    found = [*islice(rows, 1)]
    found += islice(rows, MOST_CELLS // len(found[0]) if found else 0)
    if next(rows, None):
        raise LimitError(f"the page saves {MOST_CELLS:,} cells; for more, run the command")
    return {"rows": [["" if x is None else str(x) for x in row] for row in found]}


_FORMS: dict[str, Callable[[Document], Reply]] = {
    "view": _view,
    "csv": _csv,
    "json": lambda report: {"text": json.dumps(report.data(), indent=2) + "\n"},
}
