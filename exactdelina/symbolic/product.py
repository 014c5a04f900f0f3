"""The infinite product as a sympy function. sympy's own `Product` evaluates it wrongly."""

from decimal import Decimal
from typing import Any

import sympy

from exactdelina.base.rationals import decimal_parts
from exactdelina.loop.model import Loop
from exactdelina.real import interval
from exactdelina.real.number import Real


class ForeverProduct(sympy.Function):  # type: ignore[misc]
    """`ForeverProduct(T, G, sides, copies)`: ∏ (1 − ((T − 1)/sides)^(G + 1 + copies·(k − 1))).

    Once its arguments are integers, `evalf` gives correctly rounded digits from the certified
    engine. `rewrite(sympy.Product)` spells the product out.
    """

    nargs = 4
    is_real = is_nonnegative = True

    @classmethod
    def eval(cls, *args: Any) -> Any:
        number = _number(args)
        return None if number is None or number.exact is None else sympy.Integer(int(number.exact))

    def evalf(self, n: int = 15, subs: Any = None, *rest: Any, **options: Any) -> Any:
        number = _number([arg.subs(subs or {}) for arg in self.args])
        if number is None:
            return super().evalf(n, subs, *rest, **options)
        # Rounding to binary first, as sympy would, can change the last decimal digit.
        digits = interval.decimal(*decimal_parts(Decimal(number.digits(n))), 4 * n + 20)
        return sympy.Float(interval.to_mpf(*interval.ends(digits)[0]), n)

    n = evalf

    def __float__(self) -> float:
        # sympy's own goes through 15 decimal digits.
        number = _number(self.args)
        return float(super().__float__() if number is None else number)

    def _eval_evalf(self, bits: int) -> Any:
        number = _number(self.args)
        return None if number is None else sympy.Float(number._mpmath_(bits, "n"), precision=bits)

    def _eval_rewrite_as_Product(self, *args: Any, **_: Any) -> Any:  # noqa: N802
        k = sympy.Dummy("k") if self.has(sympy.Symbol("k")) else sympy.Symbol("k")
        return sympy.Product(1 - stage(args, k), (k, 1, sympy.oo))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text: str = printer._print(self._eval_rewrite_as_Product(*self.args))
        return rf"\left({text}\right)" + f"^{{{exp}}}" if exp else text


def stage(args: Any, k: Any) -> Any:
    """The chance that roll k fails."""
    threshold, guides, sides, copies = args
    return ((threshold - 1) / sides) ** (guides + 1 + copies * (k - 1))


def _number(args: Any) -> Real | None:
    if not all(arg.is_Number and arg.is_finite and (arg - int(arg)).is_zero for arg in args):
        return None
    threshold, guides, sides, copies = map(int, args)
    return Loop(threshold, guides, sides=sides, copies=copies).forever()
