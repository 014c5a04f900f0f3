"""The level that serves a question."""

from math import inf

from exactdelina.chains.exploring import Explorer
from exactdelina.chains.recursive.procedures import Procedures
from exactdelina.chains.recursive.solving import Solution
from exactdelina.game.builder.builder import Builder
from exactdelina.game.checkers import explicit
from exactdelina.game.checkers.checker import Checker, Windows
from exactdelina.game.checkers.explicit import ExplicitChecker
from exactdelina.game.queries.best.play import play_of
from exactdelina.game.runtime.context import following
from exactdelina.game.unbounded.growing import GrowingPool
from exactdelina.game.unbounded.growing_checker import GrowingPoolChecker
from exactdelina.game.unbounded.recursion import Recursion
from exactdelina.game.unbounded.recursive_checker import RecursiveChecker
from exactdelina.game.unbounded.search import Search

_LOOKS = 2_000, 30_000  # the plain work after which it is tried whether the rules repeat far out
_BY_RECURSION = "Proved by recursion: the chances are the least solution of polynomial equations."
_BY_COUNTER = (
    "Proved by a counter: far out the rules no longer depend on it, so the chances of coming back "
    "are the least solution of polynomial equations."
)


def base_checker(builder: Builder) -> Checker:
    if "base" not in builder.cache:
        found = play_of(builder).checker() if builder.aim else _unbounded_checker(builder)
        builder.cache["base"] = found or _plain_checker(builder)
    checker: Checker = builder.cache["base"]
    return checker


def is_current(checker: Checker) -> bool:
    """Whether it outlived every restart."""
    return any(checker.base is checker.builder.cache.get(name) for name in ("base", "plain"))


def _plain_checker(builder: Builder) -> Checker:
    if "plain" not in builder.cache:
        builder.cache["plain"] = ExplicitChecker(builder, builder.space.explorer)
    checker: Checker = builder.cache["plain"]
    return checker


def _unbounded_checker(builder: Builder) -> Checker | None:
    """None for a game that is finite, or of which nothing is proved far out."""
    explorer, search = builder.space.explorer, Search(builder.space, builder.pace.must_stop)
    found: Procedures | GrowingPool | None = search.at_start()
    for work in *(x for x in _LOOKS if x < explicit.FIRST_WORK), explicit.FIRST_WORK:
        if found or not builder.grow(explorer, work - explorer.work) or explorer.is_closed:
            break
        found = search.later(work)
    builder.far_reason = search.reason
    if isinstance(found, GrowingPool):
        with following(builder.context):
            found.delina  # noqa: B018  (it runs the game, so it cannot wait)
        return GrowingPoolChecker(builder, Explorer(found))
    if found is None or (solution := Solution(found)).terminates is None:
        return None
    argument = _BY_RECURSION if isinstance(found.model, Recursion) else _BY_COUNTER
    checker = RecursiveChecker(builder, solution, argument)
    builder.space.check_rewards(checker.structures)
    return checker


def checker_for(builder: Builder, windows: Windows) -> Checker:
    """One whose windows hold these."""
    base = base_checker(builder)
    found = _windowed(base, windows) or _windowed(_plain_checker(builder), windows)
    assert found
    return found


def _windowed(base: Checker, windows: Windows) -> Checker | None:
    """The last for the same channels is kept, and doubled."""
    base.explore()
    if not windows:
        return base
    # One that tells all totals apart may have no end, so it is no use to other questions.
    key = (
        base,
        frozenset((structure, high - low == inf) for structure, (low, high) in windows.items()),
    )
    last: Checker | None = base.builder.cache.get(key)
    wider = {}
    for structure, (low, high) in windows.items():
        least, most = base.extent(structure)
        low, high = (low if least == -inf else -inf), (high if most == inf else inf)
        if not base.is_closed:
            low, high = -inf, inf
        if last:
            start, end = last.windows[structure]
            step = max(min(end, most) - max(start, least), 1)
            low = start if low >= start else min(low, start - step)
            high = end if high <= end else max(high, end + step)
        wider[structure] = low, high
    if not last or last.windows != wider:
        base.builder.cache[key] = last = base.with_windows(wider)
    return last
