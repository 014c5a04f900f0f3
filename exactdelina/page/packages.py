"""Modules that the page fetches only when something imports them."""

import sys
from collections.abc import Callable, Iterable


class _NotYetHere(BaseException):
    """It is no `Exception`, so that code which would do without the package lets it pass."""


class Awaited:
    """An import of one of these modules ends the question, for the page to ask it again."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names, self._wanted = set(names), ""
        sys.meta_path.append(self)  # last, so that a package is found once it has come

    def find_spec(self, name: str, *_: object) -> None:
        if name in self.names:
            self._wanted = name
            raise _NotYetHere

    def reply(self, answer: Callable[[], str]) -> str:
        """Give the answer in JSON, or else the module that it `needs`.

        That holds even if the code caught the failure: it would have gone another way.
        """
        self._wanted = ""
        try:
            text = answer()
        except _NotYetHere:
            text = ""
        return f'{{"needs": "{self._wanted}"}}' if self._wanted else text
