"""Tables that are not rows of separated cells: JSON, AnyDice's blocks, sentences and folders."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from exactdelina.audit.files import text
from exactdelina.audit.files.cells import Line
from exactdelina.audit.files.layouts import IsDatum
from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError
from exactdelina.base.layout import first_of
from exactdelina.base.spelling import Option

_FENCED = re.compile(r"(?ms)^```[\w ]*\n\s*([\[{].*?)^```")
_BLOCK = re.compile(r"(?m)^(.*?)(?:,[-0-9.eE+]+){4} *\n#,% *\n(?:[-0-9].*\n?)*")
_SHARE = re.compile(
    r"\s*([^:]+):\s*([0-9][0-9,]*) ?(?:/|of|out of|in) ?([0-9][0-9,]*)\s*\(([^)]*%)\)\s*"
)
_GIVEN_ONCE = "sides", "copies"  # for all the rows of an export
_ANSWER_FILES = ".ans", ".out"


class Shaped(NamedTuple):
    header: Line | None
    rows: list[Line]
    passed_over: list[int]
    notes: list[str]


def may_be_json(head: str) -> bool:
    return bool(re.match(r'\s*((Counter\()?\{|\[\s*[-0-9\[{"\]tf])', head) or _FENCED.search(head))


def _document_in(source: str) -> Any:
    """Give the JSON that the text is, or has between fences. Numbers stay as their text."""
    fenced = _FENCED.search(source) if "```" in source else None
    body = fenced[1] if fenced else source
    load = partial(json.loads, parse_float=str, parse_int=str, parse_constant=str)
    try:
        if re.match(r"\s*\{.*\}\s*\n\s*\{", body):  # an object on each line
            body = "[" + re.sub(r"\}(?=\s*\n\s*\{)", "},", body) + "]"
        if counts := re.fullmatch(r"\s*(?:Counter\()?(\{-?[0-9][^}]*\})\)?\s*", body):
            body = re.sub(r"(-?[0-9]+):", r'"\1":', counts[1])  # as Python prints a mapping
        return load(body)
    except json.JSONDecodeError as error:
        is_plain = re.match(r"\s*\[[-0-9\s]", body) and not re.search('["{]', body)
        if is_plain or (body.lstrip()[0] == "[" and error.msg == "Extra data"):
            return None  # a list as NumPy prints it, or rows that start with one
        line = error.lineno + (source.count("\n", 0, fenced.start(1)) if fenced else 0)
        raise InputError(f"line {line}: the JSON is malformed ({error.msg}); mend it") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply; give a list of rows") from None


def of_json(source: str, is_datum: IsDatum) -> Shaped | None:
    """Read a list of objects, of lists or of values, or a mapping; any of them under a key."""
    if not may_be_json(source) or (document := _document_in(source)) is None:
        return None
    fixed, kinds = {}, []
    if isinstance(document, dict):
        if str(document.get("format")).startswith("exactdelina") and document.get("version") != "1":
            raise InputError("JSON must be in version 1, as the table command writes it")
        fixed = {name: document[name] for name in _GIVEN_ONCE if name in document}
        kinds = [x for x in ("at_least", "at_most") if isinstance(document.get(x), dict)]
        inner = [x for x in document.values() if x and isinstance(x, list | dict)]
        if "rows" in document or "probabilities" in document or len(inner) == 1:
            document = (
                document.get("rows") or document.get("probabilities") or (inner[:1] and inner[0])
            )
    header, rows = None, document
    if isinstance(document, dict) and all(isinstance(x, list) for x in document.values()):
        header, rows = Line(0, list(document)), list(zip_longest(*document.values()))
    elif isinstance(document, dict):
        header, rows = Line(0, ["outcome", *kinds]) if kinds else None, list(document.items())
    elif not isinstance(document, list) or not document:
        raise InputError("JSON must be a list of rows, or map each outcome to its chance")
    elif all(isinstance(x, dict) for x in document):
        header = Line(0, list(dict.fromkeys(name for x in (*document, fixed) for name in x)))
        rows = [[(fixed | row).get(name) for name in header.cells] for row in document]
    elif not all(isinstance(x, list) for x in document) or is_datum(_cell(document[0])):
        rows = [[value] for value in document]
    lines = [Line(number, list(map(_cell, row))) for number, row in enumerate(rows, 1)]
    return Shaped(header, lines, [], ["Line numbers count the rows of the JSON."])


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


def of_shares(source: str) -> Shaped | None:
    """Read rows such as `3: 2 of 4 (50.0%)`."""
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
    return Shaped(Line(0, ["outcome", "fraction", "percent"]), rows, [n for n, _ in others], [])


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
