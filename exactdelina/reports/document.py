"""`Document`, and how its blocks are laid out."""

import textwrap
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Literal, NamedTuple

from exactdelina.base.layout import html_table, text_table

_LEAST_BAR, _LONGEST_BAR, _HTML_BAR = 5, 40, 20
_LEAST_WIDTH = 20
_Respell = Callable[[str], str]


class Prose(NamedTuple):
    """Sentences that wrap to the screen."""

    lines: Sequence[str]


class Lines(NamedTuple):
    """Lines that do not wrap, such as digits to copy."""

    lines: Sequence[str]


class Grid(NamedTuple):
    """A table under an optional `title`. `bars` has a size for each row after the first.

    On a narrow screen the `spare` columns give way. Or, if it has `keys`, it is cut into tables
    that each start with that many columns.
    """

    rows: Sequence[Sequence[str]]
    left: Collection[int] = ()
    title: str = ""
    bars: Sequence[float] = ()
    spare: Collection[int] = ()
    keys: int = 0


Block = Prose | Lines | Grid


class Series(NamedTuple):
    """One line of a chart, or one row of a heat map.

    Its `heights` are floats, which are only drawn, or None for a gap. Its `texts` are proved.
    """

    name: str
    heights: Sequence[float | None]
    texts: Sequence[str]


class Chart(NamedTuple):
    """What to draw of a result. Each series has a point for each of the `labels`.

    `places` are the labels as numbers, if they are. In a heat map, `down` names the series.
    """

    kind: Literal["bars", "lines", "heat"]
    title: str
    across: str
    up: str
    is_chance: bool
    labels: Sequence[str]
    places: Sequence[float] | None
    series: Sequence[Series]
    down: str = ""


class Document:
    """A result, ready to show. Each form is worked out only when it is asked for."""

    status = 0  # for the command to exit with
    question = ""  # for rolls: a method of `Distribution` to list and chart, if not the usual

    def blocks(self) -> Sequence[Block]:
        """For people."""
        raise NotImplementedError

    def data(self) -> dict[str, object]:
        """For JSON."""
        raise NotImplementedError

    def rows(self) -> Iterable[Sequence[object]]:
        """For CSV, the header first."""
        raise NotImplementedError

    def chart(self) -> Chart | None:
        """Give what to draw, if that is more than the bars of its tables."""
        return None

    def brief(self) -> str:
        """For a `repr`, on one line."""
        raise NotImplementedError

    def text(self, width: int = 100, plain: _Respell = str) -> str:
        """`plain` respells a cell for a stream that cannot take it, before it is aligned."""
        parts = (_as_lines(x, max(width, _LEAST_WIDTH), plain) for x in self.blocks())
        return "\n\n".join("\n".join(lines) for lines in parts if lines)

    def html(self) -> str:
        return "".join(map(_as_html, self.blocks()))


def _as_lines(block: Block, width: int, plain: _Respell) -> Sequence[str]:
    if isinstance(block, Prose):
        return [part for line in block.lines for part in textwrap.wrap(line, width)]
    if isinstance(block, Lines):
        return block.lines
    indent = "  " if block.title else ""
    cells = [list(map(plain, row)) for row in block.rows]
    widths = [max(map(len, column)) + 2 for column in zip(*cells, strict=True)]
    room, columns = width - len(indent), list(range(len(widths)))
    if block.bars and sum(widths) + _LEAST_BAR >= room:
        columns = [i for i in columns if i not in block.spare]
    parts = [columns[: block.keys + 1] if block.keys else columns]
    for i in columns[len(parts[0]) :]:
        if sum(widths[j] for j in parts[-1]) + widths[i] - 2 > room:
            parts.append(columns[: block.keys])
        parts[-1].append(i)
    lines: list[str] = []
    for part in parts:
        left = [place for place, i in enumerate(part) if i in block.left]
        lines += [""] * bool(lines) + text_table([[row[i] for i in part] for row in cells], left)
    if block.bars:
        used = max(map(len, lines))
        bars = _bars(block.bars, max(0, min(room - used - 3, _LONGEST_BAR)))
        lines = [f"{line:{used}}  {bar}" for line, bar in zip(lines, bars, strict=True)]
    return [block.title] * bool(block.title) + [(indent + line).rstrip() for line in lines]


def _as_html(block: Block) -> str:
    from html import escape  # on demand, for start-up

    if isinstance(block, Prose):
        return f"<p>{'<br>'.join(map(escape, block.lines))}</p>"
    if isinstance(block, Lines):
        return f"<pre>{escape(chr(10).join(block.lines))}</pre>" if block.lines else ""
    cells, left = block.rows, block.left
    if block.bars:
        left = [*left, len(cells[0])]
        cells = [[*row, bar] for row, bar in zip(cells, _bars(block.bars, _HTML_BAR), strict=True)]
    return html_table(cells, block.title, left)


def _bars(sizes: Sequence[float], width: int) -> list[str]:
    halves = (round(2 * width * size / (max(sizes) or 1)) for size in sizes)
    return ["", *("█" * (n // 2) + "▌" * (n % 2) for n in halves)]
