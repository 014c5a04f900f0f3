"""The level that serves a question."""

from math import inf

from exactdelina.chains.exploring import Explorer
from exactdelina.chains.nested.procedures import Procedures
from exactdelina.chains.nested.solving import Solution
from exactdelina.game.answers.best.play import play_of
from exactdelina.game.answers.levels import listed
from exactdelina.game.answers.levels.level import Level, Windows
from exactdelina.game.answers.levels.listed import ListedLevel
from exactdelina.game.answers.levels.nested import NestedLevel
from exactdelina.game.answers.levels.rising import RisingLevel
from exactdelina.game.draws.trail import following
from exactdelina.game.far.recursion import Recursion
from exactdelina.game.far.rising import Rising
from exactdelina.game.far.search import Search
from exactdelina.game.model import Model
from exactdelina.game.running.states import START, Ending

_LOOKS = 2_000, 30_000  # the plain work after which it is tried whether the rules repeat far out
_BY_RECURSION = "Proved by recursion: the chances are the least solution of polynomial equations."
_BY_COUNTER = (
    "Proved by a counter: far out the rules no longer depend on it, so the chances of coming back "
    "are the least solution of polynomial equations."
)


def base_level(model: Model) -> Level:
    if "base" not in model.cache:
        found = play_of(model).level() if model.aim else _far_level(model)
        model.cache["base"] = found or _plain_level(model)
    level: Level = model.cache["base"]
    return level


def is_current(level: Level) -> bool:
    """Whether it outlived every restart."""
    return any(level.base is level.model.cache.get(name) for name in ("base", "plain"))


def _plain_level(model: Model) -> Level:
    if "plain" not in model.cache:
        model.cache["plain"] = ListedLevel(model, model.machine.explorer)
    level: Level = model.cache["plain"]
    return level


def _far_level(model: Model) -> Level | None:
    """None for a game that is finite, or of which nothing is proved far out."""
    explorer, search = model.machine.explorer, Search(model.machine, model.pace.must_stop)
    found: Procedures | Rising | None = search.at_start()
    for work in *(x for x in _LOOKS if x < listed.FIRST_WORK), listed.FIRST_WORK:
        if found or not model.grow(explorer, work - explorer.work) or explorer.is_closed:
            break
        found = search.later(work)
    model.far_reason = search.reason
    if isinstance(found, Rising):
        with following(model.trail):
            found.delina  # noqa: B018  (it runs the game, so it cannot wait)
        return RisingLevel(model, Explorer(found, START, Ending))
    if found is None or (solution := Solution(found)).surely_ends is None:
        return None
    argument = _BY_RECURSION if isinstance(found.rule, Recursion) else _BY_COUNTER
    level = NestedLevel(model, solution, argument)
    model.machine.check_counters(level.channels)
    return level


def level_for(model: Model, windows: Windows) -> Level:
    """One whose windows hold these."""
    base = base_level(model)
    found = _windowed(base, windows) or _windowed(_plain_level(model), windows)
    assert found
    return found


def _windowed(base: Level, windows: Windows) -> Level | None:
    """The last for the same channels is kept, and doubled."""
    base.explore()
    if not windows:
        return base
    # One that tells all totals apart may have no end, so it is no use to other questions.
    key = base, frozenset((channel, high - low == inf) for channel, (low, high) in windows.items())
    last: Level | None = base.model.cache.get(key)
    wider = {}
    for channel, (low, high) in windows.items():
        least, most = base.extent(channel)
        low, high = (low if least == -inf else -inf), (high if most == inf else inf)
        if not base.is_closed:
            low, high = -inf, inf
        if last:
            start, end = last.windows[channel]
            step = max(min(end, most) - max(start, least), 1)
            low = start if low >= start else min(low, start - step)
            high = end if high <= end else max(high, end + step)
        wider[channel] = low, high
    if not last or last.windows != wider:
        base.model.cache[key] = last = base.with_windows(wider)
    return last
