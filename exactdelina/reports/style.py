"""How numbers are written: `--digits`, `--exact` and `--mod`."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from exactdelina.base.rationals import residue, short_text, size, whole_text
from exactdelina.real.display import decimal
from exactdelina.real.proved import Number, exactly, infinite
from exactdelina.reports.words import as_json

Asked = Sequence[tuple[str, Any]]  # the name of a method, and its argument
WORDS = {"probability": "Chance of", "at_least": "At least", "at_most": "At most"}


def quantile_words(share: Fraction) -> str:
    percent = 100 * share
    is_short = (percent * 10**6).denominator == 1
    return f"{float(percent):.9g}% point" if is_short else f"Quantile {short_text(share)}"


def answer_data(question: str, target: Any, answer: Any, style: "Style") -> dict[str, object]:
    """Give an entry of `asked`: a chance, or for a quantile a result."""
    if question == "quantile":
        result = style.data(answer) if type(answer) is Number else as_json(answer)
        return {"question": question, "target": whole_text(target), "result": result}
    return {"question": question, "target": as_json(target), "chance": style.data(answer)}


DIGITS, TABLE_DIGITS = 20, 10
_WIDEST, _WIDEST_IN_A_TABLE = 60, 21


class Style(NamedTuple):
    """A fraction is shown whole or not at all. A long one is shown only if `is_exact`."""

    asked_digits: int | None = None
    is_exact: bool = False
    modulus: int | None = None

    @property
    def digits(self) -> int:
        return self.asked_digits or DIGITS

    @property
    def needs_fractions(self) -> bool:
        return self.is_exact or self.modulus is not None

    def fraction(self, x: Number, width: int = _WIDEST) -> str:
        if x.exact is None or (size(x.exact) > 4 * width and not self.is_exact):
            return ""
        text = whole_text(x.exact)
        return text if self.is_exact or len(text) <= width else ""

    def residue(self, value: Fraction | None) -> int | None:
        """None if there is no fraction, or its denominator has no inverse."""
        return None if self.modulus is None or value is None else residue(value, self.modulus)

    def _modulo(self, x: Number) -> str:
        if self.modulus is None:
            return ""
        if (found := self.residue(x.exact)) is not None:
            return f" ≡ {found} (mod {self.modulus})"
        why = "no fraction is known" if x.exact is None else "its denominator has no inverse"
        return f", which has no value mod {self.modulus}: {why}"

    def quantity(self, x: Number | float) -> str:
        """As in `3.3758 (557/165)`. A float is infinite."""
        if isinstance(x, float):
            return infinite(x)
        if not (text := self.fraction(x)) or x.exact is None:
            text = x.proved(self.digits)
        elif x.exact.denominator != 1:
            text = f"{x.proved(self.digits) if self.asked_digits else decimal(x.exact)} ({text})"
        return text + self._modulo(x)

    def chance(self, x: Number) -> str:
        """As in `49.29% (244/495)`."""
        if not x.is_narrow(self.digits):
            return x.proved(6) + self._modulo(x)
        text = self.fraction(x)
        forms = [x.proved(self.digits)] * bool(self.asked_digits or not text) + [text] * bool(text)
        return f"{x.percent()} ({', '.join(forms)}){self._modulo(x)}"

    def column(self, chances: list[Number]) -> list[str]:
        """A heading, and each chance in full."""
        if self.modulus is not None:
            found = (self.residue(x.exact) for x in chances)
            return [f"Mod {self.modulus}", *("none" if x is None else str(x) for x in found)]
        exact = ["" if self.asked_digits else self.fraction(x, _WIDEST_IN_A_TABLE) for x in chances]
        if all(exact):
            return ["Exactly", *exact]
        digits = self.asked_digits or TABLE_DIGITS
        return [
            "Proved",
            *(text or x.proved(digits) for text, x in zip(exact, chances, strict=True)),
        ]

    def data(self, x: Number | float) -> dict[str, object]:
        if isinstance(x, float):
            found: dict[str, object] = dict.fromkeys(["value", "lower", "upper"], str(x))
            return {"exact": None, **found, **({} if self.modulus is None else {"mod": None})}
        lower, upper = x.bounds(self.digits)
        exact = None if x.exact is None else whole_text(x.exact)
        found = {"exact": exact, "value": x.digits(self.digits), "lower": lower, "upper": upper}
        return {**found, **({} if self.modulus is None else {"mod": self.residue(x.exact)})}

    def moments(self, mean: Fraction, variance: Fraction) -> dict[str, object]:
        return {"mean": self.data(exactly(mean)), "variance": self.data(exactly(variance))}


PLAIN = Style()
