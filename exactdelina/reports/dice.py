"""A distribution, and the answers to questions about it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from exactdelina.base import budget
from exactdelina.base.rationals import short_text, whole_text
from exactdelina.dice import prices
from exactdelina.dice.distribution import Distribution, extent, label, law_of
from exactdelina.dice.law import window
from exactdelina.real.display import decimal, percent
from exactdelina.real.number import Real
from exactdelina.reports import listing
from exactdelina.reports.document import Block, Document, Grid, Prose


class DiceReport(Document):
    def __init__(
        self, roll: Distribution, targets: Mapping[str, int] | None = None, most_rows: int = 100
    ) -> None:
        """`targets` may have an outcome for "at_least" and for "at_most"."""
        self.roll, self.law, self.most_rows = roll, law_of(roll), most_rows
        self.asked = {name: (k, getattr(roll, name)(k)) for name, k in (targets or {}).items()}

    def blocks(self) -> list[Block]:
        # The table reaches furthest into an endless tail, so any refusal comes from it, and first.
        table = [] if self.asked else [grid(listing.rows(self.law, self.most_rows))]
        roll = self.roll
        lines = [
            f"{label(roll)}: {extent(self.law)}",
            f"Mean {both_forms(roll.mean())}, median {short_text(roll.median())}",
            f"Variance {both_forms(roll.variance())}, "
            f"standard deviation {deviation(roll.standard_deviation())}",
        ]
        for name, (target, chance) in self.asked.items():
            words = name.replace("_", " ").capitalize()
            lines.append(f"{words} {target}: {percent(chance)} ({short_text(chance, 60)})")
        return [Prose(lines), *table]

    def data(self) -> dict[str, object]:
        roll = self.roll
        low, high, outcomes = self._listed(fractions=1)
        document: dict[str, object] = {
            "notation": roll.notation,
            "cut_at_depth": roll.depth,
            "lowest": roll.lowest,
            "highest": roll.highest,
            "mean": whole_text(roll.mean()),
            "variance": whole_text(roll.variance()),
            "standard_deviation": roll.standard_deviation().digits(20),
            "median": roll.median(),
            "mode": roll.mode(),
        }
        for name, (target, chance) in self.asked.items():
            document |= {f"{name}_target": target, name: whole_text(chance)}
        return document | {
            "probabilities": {str(k): whole_text(roll.probability(k)) for k in outcomes},
            "remaining": whole_text(roll.at_most(low - 1) + roll.at_least(high + 1)),
        }

    def rows(self) -> Iterator[Sequence[object]]:
        roll = self.roll
        cut = [] if roll.depth is None else [roll.depth]

        def row(outcome: object, chance: Fraction, at_least: Fraction) -> list[object]:
            return [
                outcome,
                whole_text(chance),
                Real(chance).digits(17),
                whole_text(at_least),
                *cut,
            ]

        low, high, outcomes = self._listed(fractions=2)
        yield ["outcome", "probability", "decimal", "at_least", *["cut_at_depth"] * len(cut)]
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


def grid(rows: Sequence[listing.Row]) -> Grid:
    cells: list[Sequence[str | Fraction]] = [["Outcome", "Exactly", "Chance", "At least"]]
    cells += [[name, chance, percent(chance), percent(tail)] for name, chance, tail in rows]
    return Grid(cells, bars=[float(Real(row.chance)) for row in rows])


def both_forms(value: Fraction) -> str:
    text = short_text(value)
    return text if value.denominator == 1 else f"{decimal(value)} ({text})"


def deviation(spread: Real) -> str:
    return format(spread, ".4f" if spread > Fraction(1, 100) else ".3g")
