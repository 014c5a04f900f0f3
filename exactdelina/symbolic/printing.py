"""Expressions as text or LaTeX."""

from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from exactdelina.base.rationals import whole_text
from exactdelina.bignum import integer_text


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
        return sign + rf"\frac{{{integer_text(abs(number.p))}}}{{{integer_text(number.q)}}}"


def printed(expression: Any, latex: bool, order: str | None = None) -> str:
    return str((_Latex if latex else _Text)({"order": order}).doprint(expression))


def printed_product(forever: Any, latex: bool) -> str:
    return printed(forever.rewrite(sympy.Product), latex)


def printed_series(series: Any, latex: bool) -> str:
    """A series with no O() term gets its simplest terms first, and dots."""
    if series.has(sympy.O) or series == 0:
        return printed(series, latex)
    ordered = sympy.Add(*sorted(series.args, key=sympy.count_ops), evaluate=False)
    return printed(ordered, latex, "none") + (r" + \cdots" if latex else " + ...")
