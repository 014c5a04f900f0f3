"""A strategy: for each `choose`, a short table to read, or every situation to export."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

from exactdelina.base.layout import clipped, counted, printable, spreadsheet_text
from exactdelina.base.spelling import Option
from exactdelina.game.checkers.results import by_value, order, plain
from exactdelina.game.queries.best.play import NO_CHOICE
from exactdelina.game.queries.best.situations import EARLIER
from exactdelina.game.queries.best.strategy import Move, Strategy, can_stall, offer_at, unnamed_in
from exactdelina.game.runtime.origins import Line
from exactdelina.reports import runs
from exactdelina.reports.document import Block, Document, Grid, Prose
from exactdelina.reports.words import WHOLE, as_cell, as_json, is_quantity, label

_MOST_ROWS, _MOST_TIES, _WIDEST = 100, 4, 60
_MISSING = runs.Value((-1,), "–", False)
_STALLS = "Some ties only put off the end: a player who always takes those never finishes."
_UNCLEAR = (
    "Where rows differ only in the option, it depends on something that no variable here shows."
)


class StrategyReport(Document):
    def __init__(self, strategy: Strategy) -> None:
        self.strategy = strategy

    @cached_property
    def _sites(self) -> list["_Site"]:
        found = groupby(self.strategy, lambda move: (Line(move.file, move.line), move.player))
        return [_Site(line, list(moves), self.strategy) for (line, _), moves in found]

    @cached_property
    def _has_two(self) -> bool:
        return any(move.player for move in self.strategy)

    def blocks(self) -> list[Block]:
        if not self._sites:
            return [Prose([NO_CHOICE])]
        blocks = [block for site in self._sites for block in site.blocks(self._has_two)]
        return [*blocks, *[Prose([_STALLS])] * can_stall(self.strategy)]

    def data(self) -> dict[str, object]:
        moves = [
            {
                "file": move.file,
                "line": move.line,
                "player": move.player,
                "variables": {x: as_json(move.variables[x]) for x in site.shown if x in move[2]},
                "best": as_json(move.best),
                "ties": as_json(move.ties),
            }
            for site in self._sites
            for move in site.moves
        ]
        return {"strategy": moves}

    def rows(self) -> Iterator[Sequence[object]]:
        names = list(dict.fromkeys(name for site in self._sites for name in site.shown))
        yield [
            "file",
            "line",
            *map(spreadsheet_text, names),
            "best",
            "ties",
            *["player"] * self._has_two,
        ]
        for move in self.strategy:
            values = (as_cell(move.variables[x]) if x in move.variables else "" for x in names)
            ties = as_cell(move.ties[0]) if len(move.ties) == 1 else _listed(move.ties)
            whose = [move.player] * self._has_two
            yield [
                spreadsheet_text(move.file),
                move.line,
                *values,
                as_cell(move.best),
                ties,
                *whose,
            ]


class _Site:
    """The moves at one line."""

    def __init__(self, line: Line, moves: Sequence[Move], strategy: Strategy) -> None:
        self.line, self.moves, unnamed = line, moves, unnamed_in(strategy)
        self.names = names = list(dict.fromkeys(name for move in moves for name in move.variables))
        self.values: dict[int, list[runs.Value]] = {}
        places = [self._locations(column) for column in range(len(names))]
        answers = [_named(*offer_at(strategy, move)) for move in moves]
        self.cases = [([x[i] for x in places], answer) for i, answer in enumerate(answers)]
        # What the user did not name goes first, and then what has the most values.
        ranks = [
            (x.startswith(("unnamed", "_")) or (x == EARLIER and x in unnamed), x in unnamed)
            for x in names
        ]
        spare = sorted(range(len(names)), key=lambda i: (*ranks[i], len(self.values[i]), i))
        self.columns = runs.needed(self.cases, spare[::-1])
        self.shown = [x for i, x in enumerate(names) if x not in unnamed or i in self.columns]

    def _locations(self, column: int) -> list[int]:
        """For each move, the place of its value among all those of the column."""
        name, found = self.names[column], dict[Hashable, runs.Value]()
        keys = [
            by_value([move.variables[name]]) if name in move[2] else None for move in self.moves
        ]
        for key, move in zip(keys, self.moves, strict=True):
            if key not in found:
                value = move.variables.get(name)
                made = runs.Value(order(value), label(value, _WIDEST), is_quantity(value))
                found[key] = _MISSING if key is None else made
        ranked = sorted(found, key=lambda key: found[key].rank)
        self.values[column] = [found[key] for key in ranked]
        return list(map({key: place for place, key in enumerate(ranked)}.__getitem__, keys))

    def blocks(self, has_two: bool) -> list[Block]:
        columns, rows = runs.merged(self.cases, self.columns, self.values)
        has_ties = any(move.ties for move in self.moves)
        cells = [[*(printable(self.names[i]) for i in columns), "Best", *["As good"] * has_ties]]
        answer: Any
        for values, answer in rows[:_MOST_ROWS]:
            best, *ties = (clipped(x, _WIDEST) for x in answer)
            more = [f"{len(ties) - _MOST_TIES + 1:,} more"] * (len(ties) > _MOST_TIES)
            cells.append(
                [*values, best, *[", ".join(ties[: _MOST_TIES - len(more)] + more)] * has_ties]
            )
        start = f"Player {self.moves[0].player}, at" if has_two else "At"
        title = f"{start} {printable(str(self.line))}: {counted(len(self.moves), 'situation')}"
        notes = [_UNCLEAR] * (len({values for values, _ in rows}) < len(rows))
        if len(rows) > _MOST_ROWS:
            notes.append(
                f"… and {counted(len(rows) - _MOST_ROWS, 'more row')}; {Option.WHOLE_STRATEGY}."
            )
        return [Grid(cells, range(len(cells[0])), title), *[Prose(notes)] * bool(notes)]


def _named(options: Sequence[Any], places: Sequence[int]) -> tuple[str, ...]:
    """With its number, where another option prints alike."""
    if all(type(options[i]) in (int, str, bool, tuple) for i in places):
        return tuple(label(plain(options[i]), WHOLE) for i in places)
    names = [label(plain(x), WHOLE) for x in options]
    return tuple(names[i] + f" (option {i + 1})" * (names.count(names[i]) > 1) for i in places)


def _listed(options: Sequence[Any]) -> str:
    return spreadsheet_text("; ".join(x if type(x) is str else label(x, WHOLE) for x in options))
