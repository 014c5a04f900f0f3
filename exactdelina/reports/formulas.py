"""Every formula of a subject, as lines of text or LaTeX."""

from typing import Any

from exactdelina.dice.notation.parser import parse
from exactdelina.dice.notation.spelling import spell
from exactdelina.loop.model import Loop
from exactdelina.real.display import readable
from exactdelina.reports.document import Block, Document, Lines
from exactdelina.symbolic import dice
from exactdelina.symbolic.loop import loop_formula
from exactdelina.symbolic.printing import printed, printed_product, printed_series
from exactdelina.symbolic.product import ForeverProduct

Line = tuple[str, str, str | list[str]]  # a JSON key, a caption, and the formula


class FormulaSheet(Document):
    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines

    def blocks(self) -> list[Block]:
        shown = []
        for _, caption, text in self.lines:
            if not text:
                shown.append("The curves do not cross.")
                break
            shown += [f"{caption}: {part}" for part in ([text] if isinstance(text, str) else text)]
        return [Lines(shown)]

    def data(self) -> dict[str, object]:
        return {key: text for key, _, text in self.lines}


def of_roll(text: str, latex: bool) -> list[Line]:
    captions = {"mean": "Mean", "variance": "Variance"}
    if dice.is_one_die(text):
        captions |= {"exactly": "Exactly N", "at_least": "N or better"}
    lines: list[Line] = [("notation", "Roll", spell(parse(text, symbolic=True)))]
    lines += [
        (key, name, printed(dice.dice_formula(text, key), latex)) for key, name in captions.items()
    ]
    if len(captions) > 2:
        lines.append(("valid_for", "Valid for", "N from 1 to the number of sides"))
    return lines


def of_crossings(first: str, second: str, latex: bool) -> list[Line]:
    sides, shares = dice.crossing_shares(first, second)
    return [
        ("rolls", "Roll", [spell(parse(text, symbolic=True)) for text in (first, second)]),
        ("shares", f"They cross at (N − 1)/{sides}", [printed(x, latex) for x, _ in shares]),
        ("share_digits", "To 20 proved digits", [x.digits(20) for _, x in shares]),
        ("crossings", "That is, at N", [printed(1 + sides * x, latex) for x, _ in shares]),
    ]


def of_loop(threshold: int | str, guides: int | str, latex: bool, **die: Any) -> list[Line]:
    forever, stage, series = (
        loop_formula(threshold, guides, quantity=quantity, **die)
        for quantity in ("forever", "stage", "series")
    )
    lines: list[Line] = [
        ("stage", "Roll k fails", printed(stage, latex)),
        ("forever", "Forever", printed_product(forever, latex)),
    ]
    if isinstance(forever, ForeverProduct) and not forever.free_symbols:
        lines.append(
            (
                "value",
                "Certified value",
                readable(Loop(int(threshold), int(guides), **die).forever(), 50),
            )
        )
    return [*lines, ("series", "As a series in q = (T − 1)/sides", printed_series(series, latex))]
