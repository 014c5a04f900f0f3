"""A distribution, and the answers to questions about it."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from exactdelina.base import budget
from exactdelina.base.rationals import short_text, whole_text
from exactdelina.dice import prices
from exactdelina.dice.distribution import Distribution, label, law_of
from exactdelina.dice.law import extent, window
from exactdelina.real.display import percent
from exactdelina.real.number import Real
from exactdelina.real.proved import exactly
from exactdelina.reports import listing
from exactdelina.reports.document import Block, Chart, Document, Grid, Lines, Prose
from exactdelina.reports.style import PLAIN, WORDS, Asked, Style, answer_data, quantile_words


class DiceReport(Document):
    def __init__(
        self, roll: Distribution, asked: Asked = (), most_rows: int = 100, style: Style = PLAIN
    ) -> None:
        self.roll, self.law, self.most_rows, self.style = roll, law_of(roll), most_rows, style
        self.asked = [(name, k, getattr(roll, name)(k)) for name, k in asked]

    def blocks(self) -> list[Block]:
        # The table reaches furthest into an endless tail, so any refusal comes from it, and first.
        table = [] if self.asked else [self._grid()]
        roll, style = self.roll, self.style
        mean, variance = spread_lines(roll.mean(), roll.variance(), style)
        title = f"{label(roll)}: {extent(roll.lowest, roll.highest)}"
        lines = [title, f"{mean}, median {short_text(roll.median())}", variance]
        for name, target, answer in self.asked:
            if name == "quantile":
                lines.append(f"{quantile_words(target)}: {short_text(answer)}")
            else:
                lines.append(f"{WORDS[name]} {target}: {style.chance(exactly(answer))}")
        return [Prose(lines) if style == PLAIN else Lines(lines), *table]

    def _grid(self) -> Grid:
        rows = listing.rows(self.law, self.most_rows)
        if self.question not in ("at_least", "at_most"):
            return grid(rows, self.style)
        chances = [getattr(row, self.question) for row in rows]
        _, *proved = self.style.column(list(map(exactly, chances)))
        cells = [["Outcome", WORDS[self.question], "Chance"]]
        cells += [[x.label, *y] for x, *y in zip(rows, proved, map(percent, chances), strict=True)]
        return Grid(cells, bars=[float(Real(x)) for x in chances])

    def chart(self) -> Chart | None:
        """A sample of very many outcomes would mislead, so those are left to the table's ranges."""
        from exactdelina.reports.charts import MOST_POINTS, of_rolls  # on demand, for start-up

        question = self.question or "probability"
        if question == "probability" and len(listing.bulk(self.law, 2 * MOST_POINTS)) > MOST_POINTS:
            return None
        return of_rolls({label(self.roll): self.roll}, question)

    def data(self) -> dict[str, object]:
        roll = self.roll
        low, high, outcomes = self._listed(fractions=1)
        return {
            "notation": roll.notation,
            "cut_at_depth": roll.depth,
            "lowest": roll.lowest,
            "highest": roll.highest,
            **self.style.moments(roll.mean(), roll.variance()),
            "standard_deviation": roll.standard_deviation().digits(self.style.digits),
            "median": roll.median(),
            "mode": roll.mode(),
            "notes": roll.notes,
            "asked": [
                answer_data(name, target, x if name == "quantile" else exactly(x), self.style)
                for name, target, x in self.asked
            ],
            "probabilities": {str(k): whole_text(roll.probability(k)) for k in outcomes},
            "remaining": whole_text(roll.at_most(low - 1) + roll.at_least(high + 1)),
        }

    def rows(self) -> Iterator[Sequence[object]]:
        roll = self.roll
        style, digits = self.style, self.style.asked_digits or 17
        mod = [f"mod {style.modulus}"] * (style.modulus is not None)
        cut = [] if roll.depth is None else [roll.depth]

        def row(outcome: object, chance: Fraction, at_least: Fraction) -> list[object]:
            return [
                outcome,
                whole_text(chance),
                Real(chance).digits(digits),
                whole_text(at_least),
                *cut,
                Real(at_least).digits(digits),
                *[style.residue(chance)] * len(mod),
            ]

        low, high, outcomes = self._listed(fractions=2)
        yield [
            "outcome",
            "probability",
            "decimal",
            "at_least",
            *["cut_at_depth"] * len(cut),
            "at_least_decimal",
            *mod,
        ]
        if roll.lowest is None:
            yield row(f"<={low - 1}", roll.at_most(low - 1), Fraction(1))
        for k in outcomes:
            yield row(k, roll.probability(k), roll.at_least(k))
        if roll.highest is None:
            yield row(f">={high + 1}", roll.at_least(high + 1), roll.at_least(high + 1))

    def _listed(self, fractions: int) -> tuple[int, int, Iterable[int]]:
        low, high = window(self.law, listing.FILE_TAIL)
        outcomes = self.law.between(low, high)
        bits = (self.law.bits_at(low) + self.law.bits_at(high)) / 2
        price = prices.listing(len(outcomes), bits, fractions)
        budget.charge(price, "Listing", prices.ADVICE, budget.REQUEST_SECONDS)
        return low, high, budget.each(outcomes, "Listing")


def spread_lines(mean: Fraction, variance: Fraction, style: Style) -> tuple[str, str]:
    root = Real(variance).sqrt()
    spread = root.digits(style.digits) if style.asked_digits else deviation(root)
    return (
        f"Mean {style.quantity(exactly(mean))}",
        f"Variance {style.quantity(exactly(variance))}, standard deviation {spread}",
    )


def grid(rows: Sequence[listing.Row], style: Style = PLAIN) -> Grid:
    heading, *proved = style.column([exactly(row.chance) for row in rows])
    cells = [["Outcome", heading, "Chance", "At least"]]
    cells += [
        [x.label, text, percent(x.chance), percent(x.at_least)]
        for x, text in zip(rows, proved, strict=True)
    ]
    bars = [float(Real(row.chance)) for row in rows]
    return Grid(cells, bars=bars, spare=(1,) if style == PLAIN else ())


def deviation(spread: Real) -> str:
    return format(spread, ".4f" if spread > Fraction(1, 100) else ".3g")
