"""`Strategy`: the best option in each situation."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from exactdelina.base.showing import Shown
from exactdelina.game.builder.builder import Builder
from exactdelina.game.checkers.results import by_value, order, plain
from exactdelina.game.queries.best.play import play_of
from exactdelina.game.queries.best.situations import Situations, parts_of
from exactdelina.game.queries.selection import base_checker


class Move(NamedTuple):
    """At that `choose`, with those variables, `player` takes `best`. The `ties` are as good."""

    file: str
    line: int
    variables: dict[str, Any]
    best: Any
    ties: list[Any]
    player: int = 0


class Strategy(Shown):
    """A strategy has a `Move` for every situation that can arise.

    `print` shows them as a short table.
    """

    __slots__ = ("_can_stall", "_moves", "_offers", "_unnamed")

    def __init__(self, builder: Builder) -> None:
        base_checker(builder)  # for its error, if there is no best strategy
        play = play_of(builder)
        assert play.best
        situations, moves = Situations(play), []
        self._can_stall, self._unnamed = play.best.can_stall, set[str]()
        self._offers: dict[int, tuple[Sequence[Any], list[int]]] = {}
        for node, pick in play.best.policy.items():
            situation, options = situations.of(node), play.decisions[node].options
            found = [part for variable in situation.variables for part in parts_of(variable)]
            self._unnamed.update(x.label for x in found if not x.source or x.label == "_")
            edges = [pick, *(edge for edge in play.best.ties[node] if edge != pick)]
            best, *ties = (plain(options[edge]) for edge in edges)
            variables = {x.label: x.value for x in found}
            moves.append(Move(*situation.line, variables, best, ties, play.decisions[node].player))
            self._offers[id(moves[-1])] = options, edges
        moves.sort(key=lambda x: (x.player, x.file, x.line, order(list(x.variables.values()))))
        distinct = {(*x[:2], by_value([*x.variables.items(), *x[3:]])): x for x in moves}
        self._moves = list(distinct.values())

    def __iter__(self) -> Iterator[Move]:
        return iter(self._moves)

    def __len__(self) -> int:
        return len(self._moves)

    def __repr__(self) -> str:
        return f"<Strategy for {len(self):,} situations>"


def can_stall(strategy: Strategy) -> bool:
    return strategy._can_stall


def offer_at(strategy: Strategy, move: Move) -> tuple[Sequence[Any], list[int]]:
    """Give all the options, and the places of the best and of its ties."""
    return strategy._offers[id(move)]


def unnamed_in(strategy: Strategy) -> set[str]:
    """Give the labels of variables that the user's code has no name for."""
    return strategy._unnamed
