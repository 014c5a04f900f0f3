"""`Document`, and how its blocks are laid out."""

import textwrap
from collections.abc import Callable, Collection, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from exactdelina.base.layout import html_table, text_table
from exactdelina.base.rationals import short_text

# As the screen narrows the fractions get shorter, and then give way.
_FRACTION_WIDTHS = 25, 15, 0
_LEAST_BAR, _LONGEST_BAR, _HTML_BAR = 5, 40, 20
_LEAST_WIDTH = 20


class Prose(NamedTuple):
    """Sentences that wrap to the screen."""

    lines: Sequence[str]


class Lines(NamedTuple):
    """Lines that stay as they are, such as digits to copy."""

    lines: Sequence[str]


class Grid(NamedTuple):
    """A table under an optional `title`. `bars` has a size for each row after the first."""

    rows: Sequence[Sequence[str | Fraction]]
    left: Collection[int] = ()
    title: str = ""
    bars: Sequence[float] = ()


Block = Prose | Lines | Grid


class Document:
    """A result, ready to show. Each form is worked out only when it is asked for."""

    status = 0  # for the command to exit with

    def blocks(self) -> Sequence[Block]:
        """For people."""
        raise NotImplementedError

    def data(self) -> dict[str, object]:
        """For JSON."""
        raise NotImplementedError

    def rows(self) -> Iterable[Sequence[object]]:
        """For CSV, the header first."""
        raise NotImplementedError

    def text(self, width: int = 100, plain: Callable[[str], str] = str) -> str:
        """`plain` respells a cell for a stream that cannot take it, before it is aligned."""
        parts = (_as_lines(block, max(width, _LEAST_WIDTH), plain) for block in self.blocks())
        return "\n\n".join("\n".join(lines) for lines in parts if lines)

    def html(self) -> str:
        return "".join(map(_as_html, self.blocks()))


def _as_lines(block: Block, width: int, plain: Callable[[str], str]) -> Sequence[str]:
    if isinstance(block, Prose):
        return [part for line in block.lines for part in textwrap.wrap(line, width)]
    if isinstance(block, Lines):
        return block.lines
    indent = "  " if block.title else ""
    for room in _FRACTION_WIDTHS:
        cells, left = _cells(block, room)
        lines = text_table([list(map(plain, row)) for row in cells], left)
        used = max(map(len, lines), default=0)
        spare = width - used - len(indent) - 3
        if not block.bars or spare >= _LEAST_BAR:
            break
    if block.bars:
        bars = _bars(block.bars, max(0, min(spare, _LONGEST_BAR)))
        lines = [f"{line:{used}}  {bar}".rstrip() for line, bar in zip(lines, bars, strict=True)]
    return [block.title] * bool(block.title) + [indent + line for line in lines]


def _as_html(block: Block) -> str:
    from html import escape  # on demand, for start-up

    if isinstance(block, Prose):
        return f"<p>{'<br>'.join(map(escape, block.lines))}</p>"
    if isinstance(block, Lines):
        return f"<pre>{escape(chr(10).join(block.lines))}</pre>" if block.lines else ""
    cells, left = _cells(block, _FRACTION_WIDTHS[0])
    if block.bars:
        left = [*left, len(cells[0])]
        cells = [[*row, bar] for row, bar in zip(cells, _bars(block.bars, _HTML_BAR), strict=True)]
    return html_table(cells, block.title, left)


def _cells(grid: Grid, room: int) -> tuple[list[list[str]], list[int]]:
    """With no `room` for fractions, their columns are left out."""
    columns = [
        i
        for i, column in enumerate(zip(*grid.rows, strict=True))
        if room or all(isinstance(cell, str) for cell in column)
    ]
    cells = [
        [cell if isinstance(cell := row[i], str) else short_text(cell, room) for i in columns]
        for row in grid.rows
    ]
    return cells, [place for place, i in enumerate(columns) if i in grid.left]


def _bars(sizes: Sequence[float], width: int) -> list[str]:
    halves = (round(2 * width * size / (max(sizes) or 1)) for size in sizes)
    return ["", *("█" * (n // 2) + "▌" * (n % 2) for n in halves)]
