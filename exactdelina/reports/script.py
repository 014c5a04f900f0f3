"""A whole script: its own lines in an ideal run, its totals, and then its game."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, TypeVar

from exactdelina.base.errors import InputError
from exactdelina.base.layout import counted, printable
from exactdelina.game.game import Game
from exactdelina.game.scripts.ideal.outcome import IdealRun, TrialLoop
from exactdelina.game.scripts.loops import MANY
from exactdelina.game.whole_scripts import WholeScript
from exactdelina.real.number import Real
from exactdelina.real.proved import Number, number
from exactdelina.reports.document import Block, Document, Grid, Lines, Prose
from exactdelina.reports.style import Style
from exactdelina.reports.words import label

_Form = TypeVar("_Form")
_MOST_LOOPS, _MOST_KEYS = 30, 100
_HEADING = "As if it had endlessly many trials, the script prints:"
_LONG_RUN = "Each trial passes something on to the next, so this is the long run."


class ScriptReport(Document):
    """A script with several loops may have no one game, which is an error if it `needs_a_game`."""

    def __init__(
        self,
        script: WholeScript,
        report_of: Callable[[Game], Document],
        style: Style,
        needs_a_game: bool,
    ) -> None:
        self._script, self._report_of = script, report_of
        self._style, self._needs_a_game = style, needs_a_game

    def _of_game(self, form: Callable[[Document], _Form]) -> _Form | None:
        """Give the game's report in some form. It comes first, and so has all of the budget."""

        def made(game: Game) -> _Form:
            found = form(report := self._report_of(game))
            self.status = report.status
            return found

        return self._script.with_its_game(made, self._needs_a_game)

    @cached_property
    def _run(self) -> IdealRun:
        run = self._script.ideal_run() if self._script.has_run or not self.status else None
        if not run or run.loops:
            return run or IdealRun([], [], "", [])
        long = (
            f"{line}: this loop is not clearly trials"
            for line, n in run.others.items()
            if n >= MANY
        )
        return IdealRun([], [], run.ending or next(long, ""), [])

    def _number(self, value: Real) -> Number:
        try:
            return number(value, self._style.digits, True, self._style.needs_fractions)
        except InputError:
            return number(value, self._style.digits, False)

    def _notes(self) -> list[str]:
        run = self._run
        start = "The script's own lines " + ("end here" if run.loops else "are not given")
        notes = [f"{start}: {run.ending.rstrip('.')}."] * bool(run.ending and not self.status)
        notes += [_LONG_RUN] * any(x.questions.builder.is_long_run for x in run.loops)
        games = (note for loop in run.loops for note in loop.questions.builder.all_notes())
        own = [] if self._script.has_a_game else list(dict.fromkeys(games))[:3]
        return list(map(printable, [*notes, *run.notes[:10], *own]))

    def blocks(self) -> list[Block]:
        game, run = self._of_game(lambda x: x.blocks()) or [], self._run
        lines = [printable(x.expandtabs()) for x in run.printed]
        blocks: list[Block] = [Lines([_HEADING, "", *lines] * bool(lines)), Prose(self._notes())]
        for loop in run.loops[:_MOST_LOOPS]:
            blocks += self._totals(loop, is_brief=len(run.loops) == 1 and bool(game))
        if (more := len(run.loops) - _MOST_LOOPS) > 0:
            blocks.append(Lines([f"… and {counted(more, 'more loop')}; --json has all"]))
        return [*blocks, *game]

    def _totals(self, loop: TrialLoop, is_brief: bool) -> Iterable[Block]:
        """If the game's own tables follow, counts by key are left to those."""
        trials = f"{loop.trials:,}" if type(loop.trials) is int else f"about {loop.trials:,.0f}"
        lines = [f"The trials are the {trials} at {loop.line.place}."]
        grids = []
        for name, mean in loop.totals.items():
            if not isinstance(mean, dict):
                lines.append(
                    f"  Mean of {printable(name)}: {self._style.quantity(self._number(mean))}"
                )
            elif not is_brief:
                rows = [(label(k), self._style.quantity(self._number(x))) for k, x in mean.items()]
                heading = [("Key", "Mean for one trial")]
                grids.append(
                    Grid(heading + rows[:_MOST_KEYS], (1,), f"Counts in {printable(name)}")
                )
        return [Lines(lines), *grids]

    def data(self) -> dict[str, object]:
        game = self._of_game(lambda x: x.data()) or {"game": None, "notes": []}
        notes: Any = game["notes"]
        return game | {
            "notes": [*notes, *self._notes()],
            "printed": self._run.printed,
            "loops": list(map(self._loop_data, self._run.loops)),
        }

    def _loop_data(self, loop: TrialLoop) -> dict[str, object]:
        def data(mean: Any) -> object:
            if isinstance(mean, dict):
                return {
                    key if type(key) is str else label(key, 10**6): data(x)
                    for key, x in mean.items()
                }
            return self._style.data(self._number(mean))

        return {
            "line": loop.line.number,
            "place": loop.line.place,
            "trials": loop.trials if type(loop.trials) is int else float(loop.trials),
            "long_run": loop.questions.builder.is_long_run,
            "totals": {name: data(mean) for name, mean in loop.totals.items()},
        }

    def rows(self) -> Iterable[Sequence[object]]:
        return self._of_game(lambda x: list(x.rows())) or []
