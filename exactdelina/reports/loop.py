"""Delina's loop: its chance of lasting, and its first rolls."""

from fractions import Fraction
from math import log10

from exactdelina.base.errors import LimitError
from exactdelina.base.layout import counted
from exactdelina.base.rationals import short_text, whole_text
from exactdelina.loop.certificate import certificate, problem
from exactdelina.loop.model import Loop, dice_in_rolls, fraction_bits, miss_chance
from exactdelina.loop.stages import Stage, stages, survival
from exactdelina.real.display import percent, readable
from exactdelina.real.number import Real, gap_below_one
from exactdelina.real.rounding import Rounding
from exactdelina.reports.document import Block, Chart, Document, Grid, Lines, Series

_GUARANTEES = {
    "nearest": "the true value rounded to nearest",
    "down": "the true value rounded down, so a lower bound",
    "up": "the true value rounded up, so an upper bound",
}
_CHARTED_ROLLS = 20
_SCREEN_BITS = 20_000
_JSON_BITS = 3_322_000  # a million digits
_MAX_JSON_DIGITS = 5 * 10**8
_DIGITS_A_BIT = 2 * log10(2)  # of a denominator, since the numerator is about as long


class ForeverReport(Document):
    def __init__(self, loop: Loop, digits: int, rounding: Rounding, stops: bool) -> None:
        self.loop, self.digits, self.rounding, self.stops = loop, digits, rounding, stops

    def blocks(self) -> list[Block]:
        number = self.loop.stops() if self.stops else self.loop.forever()
        text = number.digits(self.digits, self.rounding)
        head = [
            _rules(self.loop),
            f"Chance of {'ever stopping' if self.stops else 'rolling forever'}:",
        ]
        if number.exact is not None:
            return [Lines([*head, f"  {number}", "This is exact."])]
        roughly = percent(number) if gap_below_one(number) is None else readable(number, 3)
        proof = (
            f"Proved: {counted(self.digits, 'significant digit')}, {_GUARANTEES[self.rounding]}."
        )
        return [Lines([*head, f"  {text}", f"  ≈ {roughly}", proof])]

    def chart(self) -> Chart:
        rolls, limit = range(_CHARTED_ROLLS + 1), self.loop.forever()
        lines = {
            "Still going": [survival(self.loop, n) for n in rolls],
            "Forever": [limit] * len(rolls),
        }
        series = [Series(k, list(map(float, x)), list(map(percent, x))) for k, x in lines.items()]
        labels = list(map(str, rolls))
        return Chart(
            "lines", _rules(self.loop), "Rolls made", "Chance", True, labels, [*rolls], series
        )

    def data(self) -> dict[str, object]:
        return certificate(self.loop, self.digits, self.rounding, self.stops)


class StagesReport(Document):
    def __init__(self, loop: Loop, rolls: int, risk: Fraction, risk_text: str) -> None:
        self.loop, self.rolls, self.risk, self.risk_text = loop, rolls, risk, risk_text
        never_safe = risk < 1 and (loop.stops().exact == 1 or (not risk and loop.threshold > 1))
        self.safe = None if never_safe else loop.rolls_until_safe(risk)

    def blocks(self) -> list[Block]:
        header = ["Roll", "Dice", "Fails", "exactly", "Reached", "exactly", "Forever from here"]
        rows = [header, *map(self._screen_row, stages(self.loop, self.rolls, _SCREEN_BITS))]
        if self.safe is None:
            ending = f"The chance of ever stopping never falls to {self.risk_text}."
        else:
            when = f"after {counted(self.safe, 'success', 'successes')}"
            ending = (
                f"Safe to shortcut {when if self.safe else 'from the start'}: "
                f"the chance of ever stopping is then at most {self.risk_text}."
            )
        return [Lines([_rules(self.loop)]), Grid(rows, (3, 5, 6)), Lines([ending])]

    def _screen_row(self, stage: Stage) -> list[str]:
        fails, reached = stage.fails.exact, stage.reached.exact
        short = fails is not None and fails.denominator < 10**7
        return [
            str(stage.roll),
            f"{stage.dice:,}",
            percent(stage.fails),
            str(fails) if short else f"({miss_chance(self.loop)})^{stage.dice}",
            percent(stage.reached),
            "(too long)" if reached is None else short_text(reached, 19),
            readable(stage.forever, 8),
        ]

    def data(self) -> dict[str, object]:
        loop = self.loop
        counts = [n for k in range(self.rolls) for n in (loop.dice(k + 1), dice_in_rolls(loop, k))]
        sizes = [fraction_bits(loop, count) for count in counts]
        if _DIGITS_A_BIT * sum(size for size in sizes if size <= _JSON_BITS) > _MAX_JSON_DIGITS:
            raise LimitError(
                f"the fractions would pass {_MAX_JSON_DIGITS:,} digits; list fewer rolls"
            )
        rows = [
            {"roll": stage.roll, "dice": stage.dice}
            | _both_forms("stop_chance", stage.fails)
            | _both_forms("reached", stage.reached)
            | {"forever": stage.forever.digits(20)}
            for stage in stages(loop, self.rolls, _JSON_BITS)
        ]
        return {
            "problem": problem(loop),
            "risk": whole_text(self.risk),
            "rolls_until_safe": self.safe,
            "stages": rows,
        }


def _rules(loop: Loop) -> str:
    added = counted(loop.copies, "die", "dice") if loop.copies else "none"
    return (
        f"Roll {loop.guides + 1}d{loop.sides}, and again while the highest is {loop.threshold} "
        f"or more; each success adds {added}."
    )


def _both_forms(name: str, chance: Real) -> dict[str, object]:
    exact = None if chance.exact is None else whole_text(chance.exact)
    return {name: exact, f"{name}_decimal": chance.digits(20)}
