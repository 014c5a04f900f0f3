"""Every formula of a subject, as lines of text or LaTeX."""

from typing import Any

import sympy
from gmpy2 import mpz
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from exactdelina.base.rationals import whole_text
from exactdelina.dice.notation.parser import parse
from exactdelina.dice.notation.spelling import spell
from exactdelina.loop.model import Loop
from exactdelina.real.display import readable
from exactdelina.symbolic import dice
from exactdelina.symbolic.loop import loop_formula
from exactdelina.symbolic.product import ForeverProduct

Line = tuple[str, str, str | list[str]]  # a JSON key, a caption, and the formula


class _Text(StrPrinter):  # type: ignore[misc]
    """With numbers past Python's 4,300-digit limit on `str`."""

    def _print_Rational(self, number: Any) -> str:  # noqa: N802
        return whole_text(number)

    _print_Integer = _print_Rational  # noqa: N815


class _Latex(LatexPrinter):  # type: ignore[misc]
    def _print_Rational(self, number: Any) -> str:  # noqa: N802
        if number.q == 1:
            return whole_text(number)
        sign = "- " if number.p < 0 else ""
        return sign + rf"\frac{{{mpz(abs(number.p))}}}{{{mpz(number.q)}}}"


def _printed(expression: Any, latex: bool) -> str:
    return str((_Latex() if latex else _Text()).doprint(expression))


def of_roll(text: str, latex: bool) -> list[Line]:
    captions = {"mean": "Mean", "variance": "Variance"}
    if dice.is_one_die(text):
        captions |= {"exactly": "Exactly N", "at_least": "N or better"}
    lines: list[Line] = [("notation", "Roll", spell(parse(text, symbolic=True)))]
    lines += [
        (key, name, _printed(dice.dice_formula(text, key), latex)) for key, name in captions.items()
    ]
    if len(captions) > 2:
        lines.append(("valid_for", "Valid for", "N from 1 to the number of sides"))
    return lines


def of_crossings(first: str, second: str, latex: bool) -> list[Line]:
    sides, shares = dice.crossing_shares(first, second)
    return [
        ("rolls", "Roll", [spell(parse(text, symbolic=True)) for text in (first, second)]),
        ("shares", f"They cross at (N − 1)/{sides}", [_printed(x, latex) for x, _ in shares]),
        ("share_digits", "To 20 proved digits", [x.digits(20) for _, x in shares]),
        ("crossings", "That is, at N", [_printed(1 + sides * x, latex) for x, _ in shares]),
    ]


def of_loop(threshold: int | str, guides: int | str, latex: bool, **die: Any) -> list[Line]:
    forever, stage, series = (
        loop_formula(threshold, guides, quantity=quantity, **die)
        for quantity in ("forever", "stage", "series")
    )
    lines: list[Line] = [
        ("stage", "Roll k fails", _printed(stage, latex)),
        ("forever", "Forever", _printed(forever.rewrite(sympy.Product), latex)),
    ]
    if isinstance(forever, ForeverProduct) and not forever.free_symbols:
        lines.append(
            (
                "value",
                "Certified value",
                readable(Loop(int(threshold), int(guides), **die).forever(), 50),
            )
        )
    more = "" if series.has(sympy.O) or series == 0 else r" + \cdots" if latex else " + ..."
    ordered = (
        sympy.Add(*sorted(series.args, key=sympy.count_ops), evaluate=False) if more else series
    )
    text = str((_Latex if latex else _Text)({"order": "none" if more else None}).doprint(ordered))
    return [*lines, ("series", "As a series in q = (T − 1)/sides", text + more)]
