"""Words and tables, as people read them."""

from collections.abc import Collection, Sequence

Rows = Sequence[Sequence[str]]


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 trial` or `2,000 trials`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def clipped(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def first_of(texts: Sequence[str], most: int) -> str:
    """With commas between, and dots for any beyond `most`."""
    return ", ".join(texts[:most]) + ", …" * (len(texts) > most)


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def printable(text: str) -> str:
    """Someone else's text, with nothing that a terminal would act on."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def spreadsheet_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running a cell, or taking it for a date."""
    text = printable(text)
    return (
        f"'{text}"
        if text.lstrip()[:1] in tuple("=+-@'") or (text[:1].isdigit() and not text.isdigit())
        else text
    )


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


def html_table(rows: Rows, caption: str, left: Collection[int] = ()) -> str:
    """The first row is the header. All text is escaped."""
    from html import escape  # on demand, for start-up

    lines = []
    for number, row in enumerate(rows):
        tag = "td" if number else "th"
        styles = [' style="text-align:left"' * (i in left) for i in range(len(row))]
        cells = (f"<{tag}{s}>{escape(cell)}</{tag}>" for s, cell in zip(styles, row, strict=True))
        lines.append(f"<tr>{''.join(cells)}</tr>")
    return f"<p>{escape(caption)}</p>" * bool(caption) + f"<table>{''.join(lines)}</table>"
