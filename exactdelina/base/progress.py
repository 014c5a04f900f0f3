"""The library never prints: long work reports the share done to a callback."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from exactdelina.base.arguments import function

Progress = Callable[[float], None] | None
_Item = TypeVar("_Item")


def checked(progress: Progress) -> Progress:
    return None if progress is None else function("progress", progress)


def phase(progress: Progress, start: float, end: float) -> Progress:
    """The callback for one step that makes up the share from `start` to `end`."""
    if progress is None:
        return None
    return lambda done: progress(start + (end - start) * done)


def tracked(items: Sequence[_Item], progress: Progress) -> Iterable[_Item]:
    return items if progress is None else _reporting(items, progress)


def _reporting(items: Sequence[_Item], progress: Callable[[float], None]) -> Iterator[_Item]:
    stride = len(items) // 1000 + 1
    for done, item in enumerate(items):
        if done % stride == 0:
            progress(done / len(items))
        yield item
