"""`Substitution`: the user's functions run other code for a while, whoever calls them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import CodeType, FunctionType


class Substitution:
    """The functions have their own code back whenever it is not entered."""

    def __init__(self) -> None:
        self._codes: Mapping[FunctionType, CodeType] = {}
        self._own: dict[FunctionType, CodeType] = {}  # of those that have other code now
        self._is_entered = False

    @contextmanager
    def entered(self) -> Iterator["Substitution"]:
        was_entered, self._is_entered = self._is_entered, True
        try:
            self.use(self._codes)
            yield self
        finally:
            self._is_entered = was_entered
            if not was_entered:
                self._give_back()

    def use(self, codes: Mapping[FunctionType, CodeType]) -> None:
        """Give these functions, and no others, that code: now, and each time it is entered."""
        assert self._is_entered
        self._give_back()
        self._codes = codes
        for function, code in codes.items():
            self._own[function] = function.__code__
            function.__code__ = code

    def _give_back(self) -> None:
        for function, code in self._own.items():
            function.__code__ = code
        self._own.clear()
