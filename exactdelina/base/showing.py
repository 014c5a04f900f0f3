"""How a result shows itself without knowing of the reports, which lie above it."""

from collections.abc import Callable
from typing import Any, Literal

Form = Literal["text", "html", "brief"]
# The package sets this as it is imported.
presenter: Callable[[Any, Form], str]


class Shown:
    """A result that `print` and a notebook show as its report."""

    __slots__ = ()

    def __str__(self) -> str:
        return presenter(self, "text")  # noqa: F821

    def _repr_html_(self) -> str:
        return presenter(self, "html")  # noqa: F821

    def _brief(self) -> str:
        return presenter(self, "brief")  # noqa: F821
