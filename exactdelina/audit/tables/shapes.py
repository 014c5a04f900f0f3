"""Tables that are not rows of separated cells: JSON, AnyDice's blocks, sentences and folders."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from exactdelina.audit.tables import sheets, text
from exactdelina.audit.tables.sheets import MAX_ROWS, Line, Sheet
from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError, LimitError
from exactdelina.base.layout import first_of
from exactdelina.base.spelling import Option

_FENCED = re.compile(r"(?ms)^```[\w ]*\n\s*([\[{].*?)^```")
_BLOCK = re.compile(r"(?m)^(.*?)(?:,[-0-9.eE+]+){4} *\n#,% *\n(?:[-0-9].*\n?)*")
_SHARE = re.compile(
    r"\s*([^:]+):\s*([0-9][0-9,]*) ?(?:/|of|out of|in) ?([0-9][0-9,]*)\s*\(([^)]*%)\)\s*"
)
_ANSWER_FILES = ".ans", ".out"


def json_in(source: str) -> Any:
    """The document, if the text is one or has one between fences. Numbers stay as their text."""
    fenced = _FENCED.search(source) if "```" in source else None
    body = fenced[1] if fenced else source
    if not re.match(r'\s*(\{|\[\s*[-0-9\[{"\]])', body):
        return None
    try:
        return json.loads(body, parse_float=str, parse_int=str, parse_constant=str)
    except json.JSONDecodeError as error:
        if body.lstrip()[0] == "[" and error.msg == "Extra data":  # rows that start with a list
            return None
        line = error.lineno + (source.count("\n", 0, fenced.start(1)) if fenced else 0)
        raise InputError(f"line {line}: the JSON is malformed ({error.msg}); mend it") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply; give a list of rows") from None


def of_json(document: Any) -> Sheet:
    """A list of objects or of lists, or a mapping of outcomes to chances, perhaps under a key."""
    if isinstance(document, dict):
        if str(document.get("format")).startswith("exactdelina") and document.get("version") != "1":
            raise InputError("JSON must be in version 1, as the table command writes it")
        inner = [x for x in document.values() if x and isinstance(x, list | dict)]
        if "rows" in document or "probabilities" in document or len(inner) == 1:
            document = (
                document.get("rows") or document.get("probabilities") or (inner[:1] and inner[0])
            )
    if isinstance(document, dict):
        document = [{"outcome": key, "probability": x} for key, x in document.items()]
    if not isinstance(document, list) or {*map(type, document)} not in ({dict}, {list}):
        raise InputError("JSON must be a list of rows, or map each outcome to its chance")
    if len(document) > MAX_ROWS:
        raise LimitError(f"the table is past the limit of {MAX_ROWS:,} rows; split it")
    header = None
    if isinstance(document[0], dict):
        header = Line(0, list(document[0]))
        document = [[row.get(name, "") for name in header.cells] for row in document]
    rows = [Line(number, list(map(_cell, row))) for number, row in enumerate(document, 1)]
    return Sheet(header, rows, ["Line numbers count the rows of the JSON."])


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_cell, value))}]"
    return "" if value is None else str(value)


def one_block(source: str, name: str | None) -> tuple[str, str | None]:
    """Of AnyDice's export, the block with that name; and the name, if it was not used for that."""
    blocks = list(_BLOCK.finditer(source)) if "#,%" in source else []
    names = [block[1].strip('"') for block in blocks]
    picked = [
        x for x, own in zip(blocks, names, strict=True) if name and own.lower() == name.lower()
    ]
    if len(blocks) > 1 and len(picked) != 1:
        listed = first_of(list(map(shown, names)), 20)
        raise InputError(
            f"this export has {len(blocks)} outputs; pick one with {Option.COLUMN}, from {listed}"
        )
    if not picked:
        return source, name
    start = source.index("\n", picked[0].start())
    return "\n" * source.count("\n", 0, start) + source[start : picked[0].end()], None


def of_shares(source: str) -> Sheet | None:
    """Rows such as `3: 2 of 4 (50.0%)`."""
    lines = (
        [(i, x) for i, x in enumerate(source.split("\n"), 1) if x.strip()] if "%)" in source else []
    )
    found = {i: match for i, line in lines if (match := _SHARE.fullmatch(line))}
    if not found:
        return None
    others = [(i, line) for i, line in lines if i not in found]
    for number, line in others:
        if min(found) < number < max(found) or re.match(r"\s*-?[0-9]+\s*:", line):
            raise InputError(f"line {number}: write it like the others, as in 3: 2 of 4 (50.0%)")
    rows = [
        Line(i, [x[1].strip(), f"{x[2]}/{x[3]}".replace(",", ""), x[4].strip()])
        for i, x in found.items()
    ]
    notes = sheets.passed_over([number for number, _ in others])
    return Sheet(Line(0, ["outcome", "fraction", "percent"]), rows, notes)


def cases(folder: Path) -> Iterator[tuple[str, str, str]]:
    """A judge's files: the name, the input and the answer of each case."""
    files = {path.name for path in folder.iterdir() if path.suffix in (".in", *_ANSWER_FILES)}
    for stem in sorted({Path(name).stem for name in files}):
        ends = [end for end in _ANSWER_FILES if stem + end in files] or [".ans"]
        found = {tuple(text.whole(folder / (stem + end)).split()) for end in ends}
        if len(found) > 1:
            raise InputError(f"{stem}.ans and {stem}.out differ; keep the one to check")
        if len(words := found.pop()) != 1:
            raise InputError(f"{stem}{ends[0]} must hold one number")
        yield stem, text.whole(folder / f"{stem}.in"), words[0]
