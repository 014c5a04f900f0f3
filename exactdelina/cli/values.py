"""VALUE, and NAME=VALUES, on the command line."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from exactdelina.base.errors import InputError, LimitError, NotationError
from exactdelina.base.literals import Word, value
from exactdelina.cli import options

MAX_CELLS = 100_000
_NUMBER = r"\s*([+-]?[0-9]{1,30}(?:\.[0-9]{1,30})?)\s*"
_RANGE = rf"{_NUMBER}\.\.{_NUMBER}(?:\.\.{_NUMBER})?"


def several(
    text: str, as_text: bool = False, keep_plus: bool = False, bare: type[str] = str
) -> list[Any]:
    """`1..10`, `0..100..5`, `2,4,8` or one value. `as_text` leaves all but integers as words."""
    if re.fullmatch(r"\s*[+-]?[0-9]{1,3}(,[0-9]{3})+\s*", text) and ",0" in text:
        return [options.whole(text)]
    found: list[Any] = []
    for part in _split(text):
        if not part.strip():
            raise InputError(
                f"a value is missing in {text.strip()!r}; write as in 3, 2,4,8 or 1..10"
            )
        if ".." in part and part.strip()[0] not in "[({'\"":
            found += _range(part.strip())
        else:
            signed = part.strip() if part.strip()[0] == "+" and keep_plus else options.whole(part)
            found.append(signed if as_text else value(part, bare))
        if len(found) > MAX_CELLS:
            raise LimitError(f"a table may have {MAX_CELLS:,} cells; give fewer values")
    return found


def single(flag: str, text: str) -> Any:
    """One value, for a flag that takes several in other commands."""
    first, *others = several(text)
    if others:
        raise InputError(
            f"--{flag.replace('_', '-')} takes one value here; for a tuple, add brackets"
        )
    return first


def _split(text: str) -> list[str]:
    """At the commas outside brackets and quotes."""
    parts, depth = [""], 0
    for piece in re.findall(r"""'[^']*'|"[^"]*"|.""", text, re.DOTALL):
        depth += (piece in "[({") - (piece in "])}")
        if piece == "," and not depth:
            parts.append("")
        else:
            parts[-1] += piece
    return parts


def _range(text: str) -> list[int] | list[float]:
    if not (found := re.fullmatch(_RANGE, text)):
        raise InputError(
            f"{text} is no range; write FIRST..LAST or FIRST..LAST..STEP, as in 0..100..5"
        )
    first, last, step = (Fraction(x or 1) for x in found.groups())
    if step <= 0 or last < first:
        raise InputError(
            f"the range {text} is empty or runs backward; go from low to high, by a step above 0"
        )
    if (count := (last - first) // step + 1) > MAX_CELLS:
        raise LimitError(
            f"a table may have {MAX_CELLS:,} cells, and {text} has {count:,} values; give fewer"
        )
    values = [first + n * step for n in range(count)]
    return list(map(float, values)) if "." in "".join(found.groups("")) else list(map(int, values))


def named_values(words: Sequence[str], rule: str, as_text: bool = False) -> dict[str, list[Any]]:
    found = {}
    for word in words:
        name, sign, text = word.strip().partition("=")
        if not sign or not name.isidentifier():
            raise InputError(f"{rule}, not as {word.strip()}")
        if name in found:
            raise InputError(f"{name} is given twice; give it once")
        found[name] = several(text, as_text, keep_plus=as_text, bare=Word)
    return found


def name_and_roll(text: str) -> tuple[str, str]:
    """`d6=3` is a comparison, and `axe=d12` has a name."""
    if not (found := re.fullmatch(r"([^\W\d][\w '-]*?)\s*=(?!=)\s*(.+)", text, re.DOTALL)):
        return "", text
    from exactdelina.dice.notation.parser import parse  # on demand, for start-up

    try:
        parse(found[1])
    except NotationError:
        return found[1], found[2]
    return "", text
