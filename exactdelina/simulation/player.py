"""Following a strategy in a real trial.

A trial has Python's frames, and the strategy has our states. The player keeps the decisions that
can come next after their last one, and narrows them by the line, the options and the variables.
"""

from collections.abc import Hashable, Iterable, Sequence
from types import FrameType
from typing import Any

from exactdelina.game.builder.builder import Builder
from exactdelina.game.checkers.results import by_value
from exactdelina.game.queries.best.play import play_of
from exactdelina.game.queries.best.situations import (
    CallSite,
    Local,
    Seen,
    Shared,
    Situations,
    shared_value,
)
from exactdelina.game.runtime.heap.kinds import UNBOUND

_Shape = tuple[
    tuple[CallSite, ...], tuple[Local | Shared | Seen, ...]
]  # what to look at in a trial
_COMPREHENSIONS = "<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>"


class Lost(BaseException):
    """The player cannot tell what to do. The game must not catch it."""


class Player:
    def __init__(self, builder: Builder) -> None:
        self._play, self._heap = (play := play_of(builder)), builder.heap
        assert play.best
        self._policy, situations = play.best.policy, Situations(play)
        self._looks: dict[int, tuple[_Shape, Hashable]] = {}
        for node in self._policy:
            _, calls, variables = situations.of(node)
            known = [x for x in variables if x.source and _is_comparable(x.value)]
            shape = calls, tuple(x.source for x in known if x.source)
            self._looks[node] = shape, by_value([x.value for x in known])
        self._next: dict[frozenset[int], dict[_Shape, dict[Hashable, list[int]]]] = {}
        self.begin()

    def begin(self) -> None:
        self._after = frozenset([0])

    def __call__(self, options: Sequence[Any], frame: FrameType, seen: Any) -> int:
        if self._after not in self._next:
            shapes = self._next.setdefault(self._after, {})
            for node in self._decisions_from(self._after):
                shape, look = self._looks[node]
                shapes.setdefault(shape, {}).setdefault(look, []).append(node)
        play = self._play
        nodes = [
            node
            for shape, looks in self._next[self._after].items()
            for node in looks.get(self._look(shape, frame, seen), ())
            if len(play.decisions[node].options) == len(options)
            and (play.decisions[node].seen is None) == (seen is None)
        ]
        if len(nodes) > 1:
            offered = by_value(list(options))
            nodes = [x for x in nodes if by_value(list(play.decisions[x].options)) == offered]
        if len(policy := {self._policy[node] for node in nodes}) != 1:
            raise Lost(
                f"at line {frame.f_lineno}, a real trial does not show which situation of the "
                "strategy it is in; keep what the choice depends on in variables, and count "
                "turns with range"
            )
        pick = policy.pop()
        self._after = frozenset(play.targets[node][pick] for node in nodes)
        return pick

    def _decisions_from(self, starts: Iterable[int]) -> list[int]:
        waiting = list(seen := set(starts))
        for node in waiting:
            if node not in self._policy:
                waiting += (new := set(self._play.targets[node]) - seen)
                seen |= new
        return [node for node in waiting if node in self._policy]

    def _look(self, shape: _Shape, frame: FrameType | None, seen: Any) -> Hashable:
        """None if the trial is somewhere else."""
        scopes = list[Any]()
        for file, first, last in shape[0]:
            while frame and not (
                frame.f_code.co_filename == file and first <= frame.f_lineno <= last
            ):
                if not scopes:
                    return None
                frame = frame.f_back  # a call that had nothing left to do is not in the state
            if not frame:
                return None
            scopes.append(dict(frame.f_locals))
            while frame.f_code.co_name in _COMPREHENSIONS and frame.f_back:
                frame = frame.f_back
                scopes[-1] |= frame.f_locals
            frame = frame.f_back

        def read(source: Local | Shared | Seen) -> Any:
            if isinstance(source, Seen):
                return seen[0] if source.place is None else seen[0][source.place]
            if isinstance(source, Local):
                return source.read(scopes[source.frame][source.name])
            return shared_value(self._heap, source)

        try:
            return by_value(list(map(read, shape[1])))
        except Exception:
            return None


def _is_comparable(value: Any) -> bool:
    """Whether a real trial's value would equal our copy of it."""
    if value is UNBOUND or callable(value) or hasattr(value, "__next__"):
        return False
    try:
        return not _has_stand_in(by_value(value))
    except (TypeError, RecursionError):
        return False


def _has_stand_in(key: Hashable) -> bool:
    if type(key) in (tuple, frozenset):
        return any(map(_has_stand_in, key))  # type: ignore[call-overload]
    home = (key if isinstance(key, type) else type(key)).__module__
    is_function = callable(key) and not isinstance(key, type)
    return is_function or home.startswith(("exactdelina.game", "random", "numpy.random"))
