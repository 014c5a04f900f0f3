"""Tables, as aligned text or as HTML."""

from collections.abc import Collection, Sequence
from html import escape

Rows = Sequence[Sequence[str]]


def text_table(rows: Rows, left: Collection[int] = ()) -> list[str]:
    """Columns are aligned to the right, but for those in `left`."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if i in left else cell.rjust(width)
            for i, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]


def html_table(rows: Rows, caption: str) -> str:
    """The first row is the header. All text is escaped."""
    lines = [
        "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"
        for tag, part in (("th", rows[:1]), ("td", rows[1:]))
        for row in part
    ]
    return f"<p>{escape(caption)}</p><table>{''.join(lines)}</table>"
