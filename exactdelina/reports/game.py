"""A game: its results, each part of them, and the ways in which it fails to return."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar

from exactdelina.base.errors import ExactDelinaError
from exactdelina.base.layout import counted, printable, spreadsheet_text
from exactdelina.base.rationals import from_mpq, whole_text
from exactdelina.game.game import Game, GameError, arguments_of, name_of, questions_of
from exactdelina.game.queries import overview
from exactdelina.game.queries.best.play import play_of
from exactdelina.game.queries.selection import base_checker
from exactdelina.game.runtime.origins import Line
from exactdelina.real.number import Real
from exactdelina.reports import listing
from exactdelina.reports.document import Block, Document, Grid, Lines, Prose
from exactdelina.reports.numbers import Number, chance_left, total
from exactdelina.reports.results import Results
from exactdelina.reports.strategy import StrategyReport
from exactdelina.reports.style import PLAIN, TABLE_DIGITS, WORDS, Asked, Style
from exactdelina.reports.words import as_cell, as_json, label

_MOST_JOINT_ROWS, _MOST_PARTS, _MOST_ERRORS = 40, 12, 20
_Made = TypeVar("_Made")


class GameReport(Document):
    def __init__(
        self,
        game: Game,
        asked: Asked = (),
        style: Style = PLAIN,
        most_rows: int = 100,
        with_strategy: bool = False,
    ) -> None:
        self.game, self.asked, self.style, self.most_rows = game, asked, style, most_rows
        self.questions = questions_of(game)
        self.builder, self.with_strategy = self.questions.builder, with_strategy

    def _results(self, tail: Fraction) -> Results:
        return Results(self.questions, self.style, tail)

    def _answers(self, results: Results) -> list[tuple[str, Any, Number]]:
        found = []
        for name, target in self.asked:
            chance, is_closed = results.questions.asked(name, target)
            found.append((name, target, results.number(chance, is_closed)))
        return found

    def _failures(self, results: Results) -> tuple[list[tuple[GameError, Number]], Number]:
        """The errors, and the chance of never ending."""
        errors = [GameError(*found) for found in results.questions.errors()]
        return [(error, results.number(error.chance)) for error in errors], results.forever

    def _judge(self, chances: Sequence[Number], digits: int) -> None:
        if not all(chance.is_narrow(digits) for chance in chances):
            self.status = 3

    def _asked(self, work: Callable[[], _Made]) -> _Made:
        """The work may be done again and left unfinished, so its status is kept with its result."""
        made, self.status = self.builder.ask(lambda: (work(), self.status))
        return made

    def blocks(self) -> list[Block]:
        return self._asked(self._blocks)

    def _title(self) -> str:
        return f"{printable(name_of(self.game))}: {counted(self.questions.states(), 'state')}"

    def _unbounded(self) -> tuple[float, str] | None:
        """An infinite best mean, and why. No other question then has an answer."""
        if not self.asked and (mean := self.questions.unbounded()):
            why = play_of(self.builder).why_unbounded()
            return mean, printable(f"T{why[1:]}. So no strategy is best.")
        return None

    def _strategy(self) -> StrategyReport:
        return StrategyReport(self.game.strategy())

    def _blocks(self) -> list[Block]:
        if unbounded := self._unbounded():
            mean = f"Mean {self.style.quantity(unbounded[0])}"
            return [Lines([self._title(), mean]), Prose([unbounded[1]])]
        results, self.status = self._results(listing.SCREEN_TAIL), 0
        errors, forever = self._failures(results)
        lines, blocks = results.summary(), list[Block]()
        for name, target, chance in (answers := self._answers(results)):
            lines.append(f"{WORDS[name]} {label(target)}: {self.style.chance(chance)}")
        self._judge([chance for _, _, chance in answers], results.digits)
        if not self.asked:
            # Wide bounds on never ending hold unexplored results too, which the table must keep.
            never = (
                forever if forever.is_narrow(results.digits) else Number(forever.low, forever.low)
            )
            elsewhere = [chance for _, chance in errors] + [never] * bool(forever.low)
            blocks = self._tables(results, elsewhere)
        failures = [
            f"Raises {_error(error)} with chance {self.style.chance(chance)}"
            for error, chance in errors[:_MOST_ERRORS]
        ]
        failures += [f"… and {counted(len(errors) - _MOST_ERRORS, 'more error')}"] * (
            len(errors) > _MOST_ERRORS
        )
        if forever.low:
            failures.append(f"Never ends with chance {self.style.chance(forever)}")
        moves = self._strategy().blocks() if self.with_strategy else []
        notes = [x for x in self._notes() if Prose([x]) not in moves]
        return [Lines([self._title(), *lines]), *blocks, Lines(failures), *moves, Prose(notes)]

    def _tables(self, results: Results, elsewhere: list[Number]) -> list[Block]:
        parts = overview.parts(results.questions)[:_MOST_PARTS]
        blocks: list[Block | None] = []
        if not parts or overview.has_few_results(results.questions, _MOST_JOINT_ROWS):
            blocks.append(self._grid(results, elsewhere))
        for key in parts:
            part = results.part(key)
            grid, lines = self._grid(part, elsewhere), part.summary()
            if isinstance(grid, Grid) and not lines:
                blocks.append(grid._replace(title=f"Part {label(key)}"))
            else:
                blocks += Lines([f"Part {label(key)}", *lines]), grid
        return [block for block in blocks if block]

    def _grid(self, results: Results, elsewhere: list[Number]) -> Block | None:
        pairs, is_complete = results.listed
        self._judge([chance for _, chance in pairs], self.style.asked_digits or TABLE_DIGITS)
        is_little = 2 * total(chance for _, chance in pairs).high < chance_left(elsewhere).low
        if (
            (is_little or not pairs)
            and not is_complete
            and results.questions.is_closed(listing=True)
        ):
            return Prose(
                ["The results are too many to list; ask for the chance of one, or of a tail."]
            )
        self.status = self.status if pairs or is_complete else 3
        return results.grid(elsewhere, self.most_rows)

    def _notes(self) -> list[str]:
        notes = self.builder.all_notes()
        if self.builder.aim:
            notes += play_of(self.builder).notes(base_checker(self.builder))
        if self.status:
            notes.append(f"Only bounds are proved: {self.questions.why_open()}.")
        elif proof := self.questions.proof():
            notes.append(proof)
        elif not self.questions.is_closed():
            left = Real(from_mpq(overview.unexplored(self.questions))).digits(2, "up")
            notes.append(
                f"Digits are proved, but no fractions: {self.builder.why_open()}. Those not "
                f"explored have a chance of at most {left}."
            )
        return [printable(note) for note in notes]

    def data(self) -> dict[str, object]:
        return self._asked(self._data)

    def _data(self) -> dict[str, object]:
        found: dict[str, object] = {
            "game": name_of(self.game),
            "arguments": {name: as_json(x) for name, x in arguments_of(self.game).items()},
            "states": self.questions.states(),
        }
        if unbounded := self._unbounded():
            found |= {"results": [], "complete": False, "remaining": None}
            found |= {"mean": self.style.data(unbounded[0]), "variance": None, "forever": None}
            found |= {"errors": [], "parts": [], "asked": [], "notes": [unbounded[1]]}
            return found | ({"strategy": None} if self.with_strategy else {})
        found |= self._answers_data()
        found["states"] = self.questions.states()  # the questions may have explored further
        return found | (self._strategy().data() if self.with_strategy else {})

    def _answers_data(self) -> dict[str, object]:
        results, self.status = self._results(listing.FILE_TAIL), 0
        digits, (errors, forever) = results.digits, self._failures(results)
        answers, (pairs, is_complete) = self._answers(results), results.listed
        self._judge([x[-1] for x in (answers or pairs)], digits)
        self.status = self.status if pairs or results.questions.is_closed() else 3
        left = chance_left([*(x[-1] for x in (*pairs, *errors)), Number(forever.low, forever.high)])
        parts = overview.parts(results.questions)[:_MOST_PARTS]
        return {
            "results": [{"result": as_json(x), "chance": self.style.data(p)} for x, p in pairs],
            "complete": is_complete,
            "remaining": None if is_complete else self.style.data(left),
            **_moments(results),
            "forever": self.style.data(forever),
            "errors": [error._asdict() | {"chance": self.style.data(p)} for error, p in errors],
            "parts": [{"part": as_json(key), **_moments(results.part(key))} for key in parts],
            "asked": [
                {"question": name, "target": as_json(target), "chance": self.style.data(chance)}
                for name, target, chance in answers
            ],
            "notes": self._notes(),
        }

    @cached_property
    def _rows(self) -> list[Sequence[object]]:
        results = self._results(listing.FILE_TAIL)
        (errors, forever), (pairs, is_complete) = self._failures(results), results.listed
        self._judge([chance for _, chance in pairs], results.digits)
        found = [("result", as_cell(result), chance) for result, chance in pairs]
        found += [("error", spreadsheet_text(_error(error)), chance) for error, chance in errors]
        found += [("forever", "", forever)] * bool(forever.high)
        if not is_complete:
            found.append(("remaining", "", chance_left(x[-1] for x in found)))
        mod = [f"mod {self.style.modulus}"] * (self.style.modulus is not None)
        rows: list[Sequence[object]] = [
            ["kind", "result", "decimal", "lower", "upper", "fraction", *mod]
        ]
        for kind, result, chance in found:
            value, exact = chance.digits(results.digits) or "", chance.exact
            fraction = "" if exact is None else spreadsheet_text(whole_text(exact))
            rows.append(
                [
                    kind,
                    result,
                    value,
                    *chance.bounds(results.digits),
                    fraction,
                    *[self.style.residue(exact)] * len(mod),
                ]
            )
        return rows

    def rows(self) -> Iterator[Sequence[object]]:
        yield from (
            self._strategy().rows() if self.with_strategy else self.builder.ask(lambda: self._rows)
        )


def _moments(results: Results) -> dict[str, object]:
    found = [results.style.data(x) for x in results.moments] if results.moments else [None, None]
    if results.questions.may_fail():
        given = {"mean": found[0], "variance": found[1]}
        return {"mean": None, "variance": None, "given_that_it_returns": given}
    return {"mean": found[0], "variance": found[1]}


def _error(error: GameError) -> str:
    message = f" ({error.message[:100]})" * bool(error.message)
    return printable(f"{error.name}{message} at {Line(error.file, error.line)}")


def as_html(game: Game) -> str:
    """A notebook would show an error here as a traceback."""
    from html import escape

    try:
        return GameReport(game, most_rows=40).html()
    except ExactDelinaError as error:
        return f"<p><code>{escape(repr(game))}</code> cannot be solved: {escape(str(error))}</p>"
