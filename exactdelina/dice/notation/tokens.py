"""Cutting notation into tokens, and errors that point at one."""

import re
from itertools import accumulate

from exactdelina.base.errors import LimitError, NotationError

MAX_LENGTH = 100_000
MAX_DIGITS = 100
REMOVED = "\0"  # it stands for pasted text that was taken out, and is no gap

_TOKEN = re.compile(
    r"([\s\0\u200b\ufeff]*)([0-9]+|(?ai:disadvantage|advantage|adv|dis|max?|min?|floor|ceil|round"
    r"|abs|[kdp][hl]|r[or]|c[sf]|xo)|[<>!=]=|!!|//|\.\.|.|\Z)"
)
_MOST_QUOTED = 30
_VARIANTS = {"−": "-", "–": "-", "—": "-", "×": "*", "x": "*", "·": "*", "÷": "/", "==": "="}
_VARIANTS |= {"≥": ">=", "≤": "<=", "≠": "!=", "advantage": "adv", "disadvantage": "dis"}


class Tokens:
    """A cursor over the tokens. `next` is the one ahead, or "" at the end.

    `notes` gathers how other rollers would read the text. Errors point into `shown`, if given.
    """

    __slots__ = ("_columns", "_pieces", "_text", "_words", "index", "next", "notes")

    def __init__(self, text: str, shown: str | None = None) -> None:
        if len(text) > MAX_LENGTH:
            raise LimitError(f"the expression is past the limit of {MAX_LENGTH:,} characters")
        self._text, self.notes = shown or text, list[str]()
        self._pieces: list[tuple[str, str]] = _TOKEN.findall(text)
        self._words = [_VARIANTS.get(word := token.lower(), word) for _, token in self._pieces]
        self._words += [""] * 4  # so that looking ahead never runs off the end
        ends = accumulate(len(space + token) for space, token in self._pieces)
        self._columns = [
            end - len(token) for end, (_, token) in zip(ends, self._pieces, strict=True)
        ]
        self.index = 0
        self.next = self._words[0]

    def take(self) -> str:
        taken = self.next
        self.index += 1
        self.next = self._words[self.index]
        return taken

    def ahead(self, distance: int) -> str:
        return self._words[self.index + distance]

    def column(self, index: int | None = None) -> int:
        """Where that token starts, or the next one, counting from 0."""
        return self._columns[min(self.index if index is None else index, len(self._columns) - 1)]

    def glued(self, distance: int = 0) -> bool:
        """Whether no space stands before the next token, or one further ahead."""
        return not self._piece(self.index + distance)[0].strip(REMOVED)

    def at_letter_x(self) -> bool:
        return self._piece(self.index)[1] in ("x", "X")

    def written(self, start: int, end: int) -> str:
        """The tokens from one index up to another, on one short line."""
        if end - start > _MOST_QUOTED:
            return "…" + self.written(end - _MOST_QUOTED, end)
        pieces = (self._piece(i) for i in range(start, end))
        return "".join(" " * bool(x.strip(REMOVED)) + token for x, token in pieces).strip()

    def has_taken(self, token: str, start: int) -> bool:
        """Tell whether that token has been taken since that index."""
        return token in self._words[start : self.index]

    def _piece(self, index: int) -> tuple[str, str]:
        return self._pieces[min(index, len(self._pieces) - 1)]

    def expect(self, token: str) -> None:
        if self.next != token:
            raise self.expected(f"'{token}'")
        self.take()

    def at_number(self) -> bool:
        return "0" <= self.next[:1] <= "9"

    def number(self, what: str = "a number") -> int:
        if not self.at_number():
            raise self.expected(what)
        if len(self.next) > MAX_DIGITS:
            raise self.error(f"a number may have at most {MAX_DIGITS} digits")
        return int(self.take())

    def signed_number(self, what: str = "a number") -> int:
        sign = self.take() if self.next in ("+", "-") else "+"
        return self.number(what) * (-1 if sign == "-" else 1)

    def number_ahead(self, distance: int) -> int | None:
        """The number that stands there, unless it counts dice."""
        sign = 1
        if self.ahead(distance) == "-":
            sign, distance = -1, distance + 1
        token = self.ahead(distance)
        if "0" <= token[:1] <= "9" and len(token) <= MAX_DIGITS and self.ahead(distance + 1) != "d":
            return sign * int(token)
        return None

    def expected(self, what: str) -> NotationError:
        rest = "".join(space + token for space, token in self._pieces[self.index : self.index + 30])
        word = re.match(
            r"[^\W\d]{1,20}|[0-9]{1,20}|.", rest.replace(REMOVED, "").strip(), re.DOTALL
        )
        return self.error(f"expected {what}, but found {repr(word[0]) if word else 'the end'}")

    def error(self, message: str, index: int | None = None) -> NotationError:
        return self.error_at(message, self.column(index))

    def error_at(self, message: str, column: int) -> NotationError:
        start = max(0, column - 40)
        shown = "".join(c if c.isprintable() else " " for c in self._text[start : column + 30])
        pointer = " " * (column - start) + "^"
        return NotationError(f"column {column + 1}: {message}\n  {shown}\n  {pointer}", column + 1)
