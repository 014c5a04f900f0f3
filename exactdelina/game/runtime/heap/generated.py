"""Compiling small functions from text that refers to objects by made-up names."""

from collections.abc import Callable
from typing import Any


class Objects:
    """These are the objects that some generated text names.

    Each name is safe beside a user's variables.
    """

    def __init__(self) -> None:
        self.by_name: dict[str, Any] = {}
        self._names: dict[int, str] = {}

    def name(self, value: Any) -> str:
        if (name := self._names.get(key := id(value))) is None:
            name = self._names[key] = f"_ed_k{len(self._names)}"
            self.by_name[name] = value
        return name

    def function(self, parameters: str, lines: list[str]) -> Callable[..., Any]:
        """Compile the lines as the body of a function."""
        text = "".join(f"\n {line}" for line in lines)
        exec(compile(f"def made({parameters}):{text}", __file__, "exec"), self.by_name)
        return self.by_name.pop("made")  # type: ignore[no-any-return]
