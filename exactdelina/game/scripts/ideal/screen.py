"""`Screen`: what a script prints in an ideal run."""

import io
from collections.abc import Callable

from exactdelina.game.scripts.ideal.unknown import stop

_MOST_LINES = 10_000


class Screen(io.StringIO):
    """It keeps the lines that are printed, but for those on which `is_lucky` holds."""

    def __init__(self, is_lucky: Callable[[], bool]) -> None:
        super().__init__()
        self._is_lucky, self._lines, self._last, self._is_spoiled = is_lucky, list[str](), "", False

    def write(self, text: str) -> int:
        self._is_spoiled |= (is_lucky := bool(text and self._is_lucky()))
        *whole, self._last = (self._last + text).split("\n")
        for line in whole:
            self._lines += [line.rpartition("\r")[2]] * (not self._is_spoiled)
            self._is_spoiled = is_lucky and bool(self._last or line is not whole[-1])
        if len(self._lines) > _MOST_LINES:
            stop(f"the script prints over {_MOST_LINES:,} lines")
        return len(text)

    def finish(self) -> None:
        self.write("\n" * bool(self._last))

    def all_lines(self) -> list[str]:
        return self._lines

    def reconfigure(self, **_: object) -> None:
        """Take any encoding, as the lines stay text."""
