"""How a file is laid out, judged from its first lines.

Rows are the lines that have data in the usual places. The header is a line of names above the first
of those. Whatever lies between the two is a row too, so that a spoiled one is never passed over.
"""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import compress, islice
from typing import NamedTuple

from exactdelina.audit.files.cells import GAPS, SEPARATORS, Line, split
from exactdelina.base.errors import InputError

Role = Callable[[str], str | None]  # what a column's name means
IsDatum = Callable[[str], bool]
Pattern = tuple[bool, ...]  # for each cell, whether it is a datum

_MOST_LINES = 200
# A spreadsheet's error, such as #DIV/0! or #N/A, stands for a value, and #7 numbers a row.
# pandas ends a column with its dtype.
COMMENT = re.compile(r"(?m)^[ \t]*(#(?![A-Z/0_]+[!?]|N/A|[0-9])|```|(Name: .*)?dtype: ).*$")
_MARKDOWN_RULE = re.compile(r"(?m)^[ |]*:?-+:? *\|[-:| ]*$")
_UNIT = re.compile(r"(?i)|[%#-]|[(\[].*[)\]]|(in )?(%|percent|pct|pips|points|units?|number)")


class Layout(NamedTuple):
    """`start` is the number of the first row's line, and `usual` the pattern of most rows."""

    separator: str
    header: Line | None
    start: int
    usual: Pattern
    is_markdown: bool


def layout_of(head: str, role: Role, is_datum: IsDatum) -> Layout:
    """Take the separator that gives a header with known names, and then that finds most data."""
    is_markdown = bool(_MARKDOWN_RULE.search(head))
    texts = [x if "|" in x or not is_markdown else "" for x in head.split("\n")]
    ranked = []
    for separator in "|" if is_markdown else SEPARATORS:
        lines = list[Line]()
        with suppress(InputError):  # the rows themselves are split again, and then it is raised
            lines.extend(islice(split(texts, separator), _MOST_LINES))
        patterns = [pattern_of(line, is_datum) for line in lines]
        has_gaps = separator in GAPS
        header, start, usual = _top(lines, patterns, role, has_gaps)
        rows = (line for line, pattern in zip(lines, patterns, strict=True) if pattern == usual)
        data = [x for line in rows for x in compress(line.cells, usual)]
        known = _known(header.cells, role) if header and len(header.cells) >= len(usual) > 1 else 0
        # Any title falls into words at its gaps, so there names say less than data does.
        score = bool(known) and not has_gaps, sum(len(x) + 1 for x in data), len(data), known > 1
        ranked.append((score, Layout(separator, header, start, usual, is_markdown)))
    return max(ranked, key=lambda pair: pair[0])[1]


def pattern_of(line: Line, is_datum: IsDatum) -> Pattern:
    return () if COMMENT.match(line.cells[0]) else tuple(map(is_datum, line.cells))


def _top(
    lines: list[Line], patterns: list[Pattern], role: Role, has_gaps: bool
) -> tuple[Line | None, int, Pattern]:
    """Give the header, the number of the first row's line, and the usual pattern."""
    counts = Counter(x for x in patterns if any(x))
    if not counts:
        return None, 1, ()
    # A grid's header may be as common as its one row, which has more data.
    usual = max(counts, key=lambda x: (counts[x], sum(x)))
    first = next(at for at, x in enumerate(patterns) if x == usual or (len(x) > 2 and all(x)))
    tried = (_as_header(lines, at, patterns[at], usual, role, has_gaps) for at in range(first))
    fits = {at: names for at, names in enumerate(tried) if names}
    if fits:
        ranks = {at: (len(x) >= len(usual), any(map(role, x))) for at, x in fits.items()}
        at = max(fits, key=lambda at: (not _are_units(lines[at]), ranks[at], at))
        has_names_above = len(fits.get(at - 1, ())) == len(usual) and not any(patterns[at - 1])
        if any(patterns[at]) and has_names_above and not has_gaps:
            at -= 1  # that was no grid's header, but a spoiled row
        names, below = fits[at], lines[at + 1]
        if at + 1 < first and _are_units(below) and 1 < len(names) >= len(below.cells):
            # Between gaps, a row's blanks are lost. Only a percent sign changes a column's meaning.
            units = [""] * (len(names) - len(below.cells)) * has_gaps + below.cells
            is_percent = (bool(re.search(r"(?i)%|percent|pct", x)) for x in units + names)
            names = [x + " (%)" * mark for x, mark in zip(names, is_percent, strict=False)]
            below = lines[at + 2]
        return Line(lines[at].number, names), below.number, usual
    start = next(at for at in range(first + 1) if _is_no_title(lines, at, patterns[at], usual))
    return None, lines[start].number, usual


def _as_header(
    lines: list[Line], at: int, pattern: Pattern, usual: Pattern, role: Role, has_gaps: bool
) -> list[str] | None:
    """Give the names in that line, if it could head such rows."""
    names = lines[at].cells
    if not pattern:  # a comment may be the names, after its mark
        is_column = names[0] == "#" and not (has_gaps and len(names) > len(usual))
        names = names if is_column else [x for x in (names[0].lstrip("# "), *names[1:]) if x]
        if (has_gaps or not is_column) and 2 * _known(names, role) <= len(names):
            return None
    elif any(pattern):  # a grid has values across, after its corner
        corner = next(filter(None, names[:2]), "") if len(names) > 2 else ""
        is_corner = not pattern[0] and bool(role(corner) or not names[0])
        return names if is_corner and len(names) >= len(usual) > 1 else None
    elif _is_no_title(lines, at, pattern, usual):
        return None
    has_such_rows = any(len(x.cells) == len(names) for x in lines[at + 1 :])
    if len(names) == len(usual) or (len(names) > len(usual) and has_such_rows):
        return names
    if len(names) > len(usual) and has_gaps:  # its last name may be several words
        joined = [*names[: len(usual) - 1], " ".join(names[len(usual) - 1 :])]
        return joined if _known(names[: len(usual)], role) >= max(len(usual) - 1, 2) else None
    if has_gaps:  # as pandas and R print a table, with no name over its index
        return ["", *names] if len(names) == len(usual) - 1 == _known(names, role) > 1 else None
    return names if _known(names, role) > 1 else None


def _known(names: list[str], role: Role) -> int:
    return len(set(map(role, names)) - {None})


def _is_no_title(lines: list[Line], at: int, pattern: Pattern, usual: Pattern) -> bool:
    """No title starts with a datum, has data as a row has, is in brackets, or stands twice."""
    cells = lines[at].cells
    is_repeated = any(x.cells == cells for x in lines[max(at - 1, 0) : at] + lines[at + 1 : at + 2])
    is_tuple = bool(re.fullmatch(r"[(\[].*,.*[)\]]|[0-9]+ \(.*\)", cells[0]))
    is_like_a_row = len(pattern) == len(usual) or sum(pattern) >= max(min(sum(usual), 3), 2)
    has_data = any(pattern) and (pattern[0] or is_like_a_row)
    return bool(pattern) and (has_data or is_tuple or is_repeated)


def _are_units(line: Line) -> bool:
    return all(map(_UNIT.fullmatch, line.cells)) and line.cells != ["#", "%"]
