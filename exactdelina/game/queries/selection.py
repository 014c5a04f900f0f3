"""Choosing the model checker that serves a question."""

from exactdelina.chains.exploring import Explorer
from exactdelina.chains.recursive.procedures import Procedures
from exactdelina.chains.recursive.solving import Solution
from exactdelina.game.builder.builder import Builder
from exactdelina.game.checkers import explicit
from exactdelina.game.checkers.checker import Checker, Windows
from exactdelina.game.checkers.explicit import ExplicitChecker
from exactdelina.game.queries.best.peeking import require_no_peeking
from exactdelina.game.queries.best.play import play_of
from exactdelina.game.runtime.context import following
from exactdelina.game.unbounded.domination import DominatedChecker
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
    """Give the checker for the game itself, with no total told apart."""
    return builder.derived(_base_checker)


def _base_checker(builder: Builder) -> Checker:
    if builder.aim:
        require_no_peeking(play_of(builder))
    found = play_of(builder).checker() if builder.aim else _unbounded_checker(builder)
    return found or builder.derived(plain_checker)


def plain_checker(builder: Builder) -> ExplicitChecker:
    """Make a checker that just lists the game's states."""
    is_dominated = builder.context.most_alive[0] and builder.space.may_repeat and not builder.aim
    return (DominatedChecker if is_dominated else ExplicitChecker)(builder, builder.space.explorer)


def _unbounded_checker(builder: Builder) -> Checker | None:
    """Give a checker for an infinite chain, or None if it is finite or nothing is proved."""
    if builder.space.has_many_starts:
        return None
    explorer, search = builder.space.explorer, Search(builder.space, builder.pace.must_stop)
    found: Procedures | GrowingPool | None = search.at_start()
    for work in *(x for x in _LOOKS if x < explicit.FIRST_WORK), explicit.FIRST_WORK:
        if found or not builder.grow(explorer, work - explorer.work) or explorer.is_closed:
            break
        found = search.later(work)
    builder.space.why_unproved = search.reason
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


def checker_for(builder: Builder, windows: Windows, needs_chain: bool) -> Checker:
    """Give a checker whose windows hold these."""
    (base := base_checker(builder)).explore()
    if found := base.with_windows(windows, needs_chain) if windows else base:
        return found
    (plain := builder.derived(plain_checker)).explore()
    return plain.with_windows(windows, needs_chain)
