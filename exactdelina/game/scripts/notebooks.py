"""A Jupyter notebook as one script: its code cells in order, without magics and shell lines."""

import ast
import json
import re
import warnings
from bisect import bisect

from exactdelina.base.errors import InputError

_HEAD = "# exactdelina: cell "
_RUNS_ITS_CELL = re.compile(r"%%(time|capture|prun)\b.*")
_RUNS_ITS_LINE = re.compile(r"^([ \t]*)%time[ \t]+", re.MULTILINE)
_NO_PYTHON = re.compile(
    r"^([ \t]*)(?:[!?]|%[A-Za-z]|\w+ *= *[!%]|[\w.]+\?+ *$|(?:pip|conda) install |from __future__ )"
    r"(?:.*\\\n)*.*",
    re.MULTILINE,
)


def as_script(data: bytes, path: str) -> str:
    """Give the text, in which a comment before each cell has its number among the code cells."""
    try:
        notebook = json.loads(data)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        code = (x for x in cells if x["cell_type"] == "code")
        texts = ["".join(x["source"] if "source" in x else x["input"]) for x in code]
        language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{path} is no Jupyter notebook; save it again, or export it as .py"
        ) from None
    if "python" not in str(language).lower():
        raise InputError(f"{path} is a notebook in {language}; give one in Python")
    return "".join(f"{_HEAD}{number}\n{_plain(x)}\n" for number, x in enumerate(texts, 1))


def _plain(cell: str) -> str:
    """Give a cell's Python, line for line. A cell that is valid as it stands is left alone."""
    cell = cell.replace("\r\n", "\n")
    if cell.lstrip().startswith("%%"):
        if not _RUNS_ITS_CELL.match(cell.lstrip()):
            return ""
        cell = _RUNS_ITS_CELL.sub("", cell, count=1)
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(cell.replace("from __future__ ", "?"))
    except (SyntaxError, ValueError, RecursionError):
        cell = _RUNS_ITS_LINE.sub(r"\1", cell)
        return _NO_PYTHON.sub(lambda x: x[1] + "pass" + "\n" * x[0].count("\n"), cell)
    return cell


def cells_in(text: str) -> list[tuple[int, int]]:
    """Give the number of each cell, and its first line."""
    heads = ((re.fullmatch(rf"{_HEAD}(\d+)", x), n) for n, x in enumerate(text.split("\n"), 2))
    return [(int(head[1]), first) for head, first in heads if head]


def last_values(tree: ast.Module, text: str) -> set[ast.AST]:
    """Give the expressions that end their cells, unless a semicolon silences them."""
    firsts, lines = [first for _, first in cells_in(text)], text.split("\n")
    last = {bisect(firsts, statement.lineno): statement for statement in tree.body}
    values = (x for x in last.values() if isinstance(x, ast.Expr))
    rests = ((x, lines[(x.end_lineno or 1) - 1].encode()[x.end_col_offset :]) for x in values)
    return {x for x, rest in rests if not rest.lstrip().startswith(b";")}
