"""A game: its results, each part of them, and the ways in which it fails to return."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from exactdelina.base.errors import ExactDelinaError, InputError
from exactdelina.base.layout import counted, printable, spreadsheet_text
from exactdelina.base.rationals import from_mpq, whole_text
from exactdelina.game.game import Game, arguments_of, name_of, questions_of
from exactdelina.game.queries.estimates import Estimate, Estimates, estimated
from exactdelina.game.queries.findings import Findings, Summary, Wanted, findings
from exactdelina.game.queries.questions import GameError
from exactdelina.game.runtime.origins import Line
from exactdelina.real.number import Real
from exactdelina.real.proved import Number, chance_left, total
from exactdelina.reports import listing, results
from exactdelina.reports.document import Block, Document, Grid, Lines, Prose
from exactdelina.reports.strategy import StrategyReport
from exactdelina.reports.style import (
    PLAIN,
    TABLE_DIGITS,
    WORDS,
    Asked,
    Style,
    answer_data,
    quantile_words,
)
from exactdelina.reports.words import as_cell, as_json, label, range_label

_MOST_ERRORS = 20
_PLAYERS = [
    "",
    "One player makes every choice. An opponent's `choose` takes player=1.",
    "Two players: 0 plays for the aim, and 1 against it.",
]
_NO_RANGES = {
    True: "The result has a product of uniform draws, so the chances of its ranges are not given.",
    False: "The results hold continuous numbers, and cannot be listed; ask about one part of them.",
}


class GameReport(Document):
    """Its status is 3 if a chance that it shows has only bounds."""

    def __init__(
        self,
        game: Game,
        asked: Asked = (),
        style: Style = PLAIN,
        most_rows: int = 100,
        with_strategy: bool = False,
    ) -> None:
        self.game, self.asked, self.style, self.most_rows = game, asked, style, most_rows
        self.with_strategy = with_strategy

    def _found(
        self, tail: Fraction, lists: Callable[[Summary | None, bool], bool], has_parts: bool = True
    ) -> Findings:
        self.status, style = 0, self.style
        wanted = Wanted(
            style.digits, tail, lists, self.asked, style.needs_fractions, has_parts=has_parts
        )
        return findings(questions_of(self.game), wanted)

    def _judge(self, chances: Sequence[Any], digits: int) -> None:
        if not all(x.is_narrow(digits) for x in chances if type(x) is Number):
            self.status = 3

    def _estimates(self) -> Estimates | None:
        return estimated(questions_of(self.game), self.asked) if self.status else None

    def _strategy(self) -> StrategyReport:
        return StrategyReport(self.game.strategy())

    def blocks(self) -> list[Block]:
        found = self._found(
            listing.SCREEN_TAIL, lambda summary, _: bool(summary and not self.asked), not self.asked
        )
        title = f"{printable(name_of(self.game))}: {counted(found.states, 'state')}"
        if found.unbounded:
            mean = f"Mean {self.style.quantity(found.unbounded[0])}"
            return [Lines([title, mean]), Prose([_no_best(found.unbounded[1])])]
        lines, errors = results.moment_lines(found.whole, self.style), found.errors
        for name, target, answer in found.answers:
            if name == "quantile":
                given = ", given that it returns" * found.whole.may_fail
                point = self.style.quantity(answer) if type(answer) is Number else label(answer)
                lines.append(f"{quantile_words(target)}{given}: {point}")
            else:
                lines.append(f"{WORDS[name]} {label(target)}: {self.style.chance(answer)}")
        self._judge([answer for *_, answer in found.answers], self.style.digits)
        tables = [] if self.asked else self._tables(found)
        failures = [
            f"Raises {_error(error)} with chance {self.style.chance(chance)}"
            for error, chance in errors[:_MOST_ERRORS]
        ]
        if len(errors) > _MOST_ERRORS:
            failures.append(f"… and {counted(len(errors) - _MOST_ERRORS, 'more error')}")
        if found.forever.low:
            failures.append(f"Never ends with chance {self.style.chance(found.forever)}")
        moves = self._strategy().blocks() if self.with_strategy else []
        notes = [x for x in self._notes(found) if Prose([x]) not in moves]
        notes += _PLAYERS[found.players : found.players + bool(found.players)]
        guesses = Lines(_estimate_lines(self._estimates()))
        return [Lines([title, *lines]), *tables, Lines(failures), guesses, *moves, Prose(notes)]

    def _tables(self, found: Findings) -> list[Block]:
        # Wide bounds on never ending hold unexplored results too, which the table must keep.
        forever = found.forever
        never = (
            forever if forever.is_narrow(self.style.digits) else Number(forever.low, forever.low)
        )
        elsewhere = [chance for _, chance in found.errors] + [never] * bool(forever.low)
        blocks = [] if found.whole.pairs is None else [self._grid(found.whole, elsewhere)]
        for key, part in found.parts:
            grid, lines = self._grid(part, elsewhere), results.moment_lines(part, self.style)
            if isinstance(grid, Grid) and not lines:
                blocks.append(grid._replace(title=f"Part {label(key)}"))
            else:
                blocks += Lines([f"Part {label(key)}", *lines]), grid
        return [block for block in blocks if block]

    def _grid(self, summary: Summary, elsewhere: list[Number]) -> Block | None:
        chances = [x[-1] for x in (*(summary.pairs or ()), *summary.ranges)]
        self._judge(chances, self.style.asked_digits or TABLE_DIGITS)
        if summary.is_continuous and not summary.ranges:
            return Prose([_NO_RANGES[bool(summary.moments)]])
        is_little = not chances or 2 * total(chances).high < chance_left(elsewhere).low
        if is_little and not summary.is_covered and summary.is_listing_closed:
            return Prose(
                ["The results are too many to list; ask for the chance of one, or of a tail."]
            )
        self.status = self.status if chances or summary.is_complete else 3
        return results.grid(summary, self.style, elsewhere, self.most_rows)

    def _notes(self, found: Findings) -> list[str]:
        notes = list(found.notes)
        if self.status:
            notes.append(f"Only bounds are proved: {found.why_open}.")
        elif found.proof:
            notes.append(found.proof)
        elif not found.whole.is_closed:
            left = Real(from_mpq(found.unexplored)).digits(2, "up")
            notes.append(
                f"Digits are proved, but no fractions: {found.why_open}. The states that were not "
                f"explored have a chance of at most {left}."
            )
        return [printable(note) for note in notes]

    def data(self) -> dict[str, object]:
        found = self._found(listing.FILE_TAIL, lambda _, is_part: not is_part)
        data: dict[str, object] = {
            "game": name_of(self.game),
            "arguments": {name: as_json(x) for name, x in arguments_of(self.game).items()},
            "states": found.states,
        }
        if found.unbounded:
            data |= {"results": [], "complete": False, "remaining": None}
            data |= {"mean": self.style.data(found.unbounded[0]), "variance": None, "forever": None}
            data |= {"errors": [], "parts": [], "asked": [], "estimates": None}
            data |= {"notes": [_no_best(found.unbounded[1])]}
            return data | ({"strategy": None} if self.with_strategy else {})
        return (
            data
            | self._answers_data(found)
            | (self._strategy().data() if self.with_strategy else {})
        )

    def _answers_data(self, found: Findings) -> dict[str, object]:
        whole, forever, style = found.whole, found.forever, self.style
        pairs = whole.pairs or []
        judged: Sequence[Any] = [*found.answers] or [*pairs, *whole.ranges]
        self._judge([x[-1] for x in judged], style.digits)
        self.status = self.status if pairs or whole.is_closed or whole.is_continuous else 3
        left = chance_left([*(x[-1] for x in (*pairs, *found.errors)), Number(*forever[:2])])
        guesses = self._estimates()
        return {
            "results": [{"result": as_json(x), "chance": style.data(p)} for x, p in pairs],
            **({"ranges": self._ranges_data(whole)} if whole.is_continuous else {}),
            "complete": whole.is_complete,
            "remaining": None if whole.is_complete else style.data(left),
            **self._moments(whole),
            "forever": style.data(forever),
            "errors": [error._asdict() | {"chance": style.data(p)} for error, p in found.errors],
            "parts": [{"part": as_json(key), **self._moments(part)} for key, part in found.parts],
            "asked": [answer_data(*answer, style) for answer in found.answers],
            "estimates": guesses and _estimates_data(guesses),
            "notes": self._notes(found),
            **({"players": found.players} if found.players else {}),
        }

    def _ranges_data(self, summary: Summary) -> list[dict[str, object]]:
        return [
            {"low": whole_text(low), "high": whole_text(high), "chance": self.style.data(chance)}
            for low, high, chance in summary.ranges
        ]

    def _moments(self, summary: Summary) -> dict[str, object]:
        mean, variance = map(self.style.data, summary.moments) if summary.moments else (None, None)
        if summary.may_fail:
            given = {"mean": mean, "variance": variance}
            return {"mean": None, "variance": None, "given_that_it_returns": given}
        return {"mean": mean, "variance": variance}

    @cached_property
    def _rows(self) -> list[Sequence[object]]:
        found, digits = (
            self._found(listing.FILE_TAIL, lambda *_: True, False),
            self.style.digits,
        )
        if found.unbounded:
            raise InputError(f"{found.unbounded[1]}, so it has no best strategy; limit the turns")
        pairs = found.whole.pairs or []
        listed = [("result", as_cell(result), chance) for result, chance in pairs]
        listed += [
            ("range", spreadsheet_text(range_label(a, b)), x) for a, b, x in found.whole.ranges
        ]
        self._judge([chance for *_, chance in listed], digits)
        listed += [
            ("error", spreadsheet_text(_error(error)), chance) for error, chance in found.errors
        ]
        listed += [("forever", "", found.forever)] * bool(found.forever.high)
        if not found.whole.is_covered:
            listed.append(("remaining", "", chance_left(x[-1] for x in listed)))
        mod = [f"mod {self.style.modulus}"] * (self.style.modulus is not None)
        rows: list[Sequence[object]] = [
            ["kind", "result", "decimal", "lower", "upper", "fraction", *mod]
        ]
        for kind, result, chance in listed:
            value, exact = chance.digits(digits) or "", chance.exact
            fraction = "" if exact is None else spreadsheet_text(whole_text(exact))
            residue = [self.style.residue(exact)] * len(mod)
            rows.append([kind, result, value, *chance.bounds(digits), fraction, *residue])
        return rows

    def rows(self) -> Iterator[Sequence[object]]:
        yield from self._strategy().rows() if self.with_strategy else self._rows


def _no_best(why: str) -> str:
    return printable(f"T{why[1:]}. So no strategy is best.")


def _estimate_lines(guesses: Estimates | None) -> list[str]:
    def line(guess: Estimate) -> str:
        if guess.question == "mean":
            return "  Mean about {1:.4g} ({0:.4g} to {2:.4g})".format(*guess[2:])
        words = f"  {WORDS[guess.question]} {label(guess.target)}"
        return words + ": about {1:.2%} ({0:.2%} to {2:.2%})".format(*guess[2:])

    if not guesses:
        return []
    heading = f"Not proved: estimates from {guesses.trials:,} plain trials, with 95% intervals"
    return [heading, *map(line, guesses.found)]


def _estimates_data(guesses: Estimates) -> dict[str, object]:
    found = [
        {
            "question": name,
            "target": as_json(target),
            "about": f"{value:.6g}",
            "interval": [f"{low:.6g}", f"{high:.6g}"],
        }
        for name, target, low, value, high in guesses.found
    ]
    return {"proved": False, "trials": guesses.trials, "values": found}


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
