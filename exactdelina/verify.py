"""Re-check a certificate from `exactdelina forever --json`:  python verify.py FILE

It needs only the standard library of Python 3.9 or later, and works when copied out by itself.

The argument. Roll k fails with chance x_k = q^(guides + 1 + copies·(k − 1)), where
q = (threshold − 1)/sides. We go through the first n rolls one by one, twice: once rounding every
step down, and once up. The chance that any later roll fails is at most the sum of their chances
(the union bound), which is the geometric series x_(n+1)/(1 − q^copies). That encloses the truth,
and the claims are compared with the enclosure. Floats only choose n; no verdict rests on them.

Exit status: 0 the claims hold, 1 one is false, 2 the file is malformed, 3 too much work.
"""

from __future__ import annotations

import decimal
import json
import math
import os
import re
import sys
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from typing import Any, NamedTuple

HOLDS, FALSE, MALFORMED, TOO_MUCH_WORK = range(4)
MAX_WORK = 10**8  # factors × (2 + (precision/200)²); a unit is about a microsecond
MAX_BYTES = 2**27
ROUNDINGS = {"nearest": ROUND_HALF_EVEN, "down": ROUND_FLOOR, "up": ROUND_CEILING}
ZERO, ONE = Decimal(0), Decimal(1)


class Claim(NamedTuple):
    threshold: int
    guides: int
    sides: int
    copies: int
    quantity: str
    rounding: str
    digits: int
    value: Decimal
    lower: Decimal
    upper: Decimal


def context(precision: int, rounding: str) -> Context:
    return Context(precision, rounding, decimal.MIN_EMIN, decimal.MAX_EMAX, traps=[])


def power(rounded: Context, base: Decimal, exponent: int) -> Decimal:
    """By squaring, because the rounding of decimal's own power is not guaranteed."""
    result = ONE
    for bit in bin(exponent)[2:]:
        result = rounded.multiply(result, result)
        if bit == "1":
            result = rounded.multiply(result, base)
    return result


def bound(claim: Claim, precision: int, factors: int, upward: bool) -> Decimal:
    """An upper or a lower bound on the claimed quantity."""
    down, up = context(precision, ROUND_FLOOR), context(precision, ROUND_CEILING)
    outward = up if upward else down
    # Larger chances of failing raise `stops` and lower `forever`.
    failing_high = upward == (claim.quantity == "stops")
    rounded = up if failing_high else down
    q = rounded.divide(claim.threshold - 1, claim.sides)
    x, ratio = power(rounded, q, claim.guides + 1), power(rounded, q, claim.copies)
    total = ZERO if claim.quantity == "stops" else ONE
    for _ in range(factors):
        if claim.quantity == "stops":  # stopped already, or got here and failed
            total = min(outward.fma(x, outward.subtract(ONE, total), total), ONE)
        else:
            total = outward.multiply(total, outward.subtract(ONE, x))
        x = rounded.multiply(x, ratio)
    # The later rolls fail with a chance between 0 and the union bound.
    tail = up.divide(x, down.subtract(ONE, ratio)) if failing_high else ZERO
    if claim.quantity == "stops":
        return min(outward.add(total, tail), ONE)
    return outward.multiply(total, max(outward.subtract(ONE, tail), ZERO))


def judge(claim: Claim, low: Decimal, high: Decimal) -> tuple[int, str] | None:
    """The verdict, given low ≤ truth ≤ high; None if that is too wide to tell."""
    rounded = context(claim.digits, ROUNDINGS[claim.rounding])
    least, most = rounded.plus(low), rounded.plus(high)
    below_one = low < ONE  # some roll can fail, and the loop can last: the truth is not 1
    if below_one and most == ONE and claim.rounding == "down":
        most = rounded.next_minus(ONE)
    if claim.lower > high or (below_one and claim.lower >= ONE):
        return FALSE, "`lower` is above the true value"
    if claim.upper < low:
        return FALSE, "`upper` is below the true value"
    if not least <= claim.value <= most:
        return FALSE, f"`value` is not the true value rounded {claim.rounding}"
    if claim.lower <= low and high <= claim.upper and least == most:
        return HOLDS, f"both bounds hold, and `value` is right to all {claim.digits:,} digits"
    return None


def verify(claim: Claim, max_work: float = MAX_WORK) -> tuple[int, str]:
    if claim.value and len(claim.value.as_tuple().digits) != claim.digits:
        return FALSE, f"`value` does not have {claim.digits:,} significant digits"
    if claim.threshold == 1 or claim.threshold > claim.sides or claim.copies == 0:
        # No roll can fail, or else every roll fails with the same positive chance.
        truth = ONE if (claim.threshold == 1) == (claim.quantity == "forever") else ZERO
        verdict = judge(claim, truth, truth)
        assert verdict is not None
        return verdict
    decay = claim.copies * math.log10(claim.sides / (claim.threshold - 1))  # digits for each roll
    precision = claim.digits + 20 + len(str(claim.guides)) + len(str(claim.sides))
    while True:
        # Enough rolls for the tail to vanish: beside 1, or for `stops` beside the first roll.
        head_start = 0 if claim.quantity == "stops" else (claim.guides + 1) / claim.copies
        factors = max(1, math.ceil(precision / decay - head_start))
        if (factors + 100) * (2 + (precision / 200) ** 2) > max_work:
            return TOO_MUCH_WORK, (
                f"{factors:,} factors at {precision:,} digits is past this checker's work limit; "
                "ask for fewer digits, or a smaller die"
            )
        low, high = (bound(claim, precision, factors, upward) for upward in (False, True))
        if verdict := judge(claim, low, high):
            return verdict
        precision *= 2


def integer(source: dict[str, Any], key: str, least: int, most: int) -> int:
    number = source.get(key)
    if type(number) is not int or not least <= number <= most:
        raise ValueError(f"`{key}` must be an integer from {least:,} to {most:,}")
    return number


def choice(source: dict[str, Any], key: str, options: list[Any]) -> Any:
    if not any(type(source.get(key)) is type(o) and source[key] == o for o in options):
        raise ValueError(f"`{key}` must be {' or '.join(map(json.dumps, options))}")
    return source[key]


def number(source: dict[str, Any], key: str) -> Decimal:
    text = source.get(key)
    pattern = r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,17})?"
    if not isinstance(text, str) or not re.fullmatch(pattern, text):
        raise ValueError(f'`{key}` must be a decimal in quotes, such as "0.141" or "2.6e-12"')
    return Decimal(text)


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated key could show a reader one claim and this checker another."""
    if len(dict(pairs)) != len(pairs):
        raise ValueError("a key appears twice")
    return dict(pairs)


def read(data: bytes) -> Claim:
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is over {MAX_BYTES >> 20} MB")
    try:
        # Given bytes, json recognises UTF-8, UTF-16 and UTF-32, with or without a BOM.
        document = json.loads(data, object_pairs_hook=without_repeats)
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError(f"it is not JSON ({error})") from None
    if not isinstance(document, dict) or not isinstance(document.get("problem"), dict):
        raise ValueError("it must be a JSON object with a `problem`, as `forever --json` prints")
    choice(document, "format", ["exactdelina-certificate"])
    choice(document, "version", [1])
    problem = document["problem"]
    sides = integer(problem, "sides", 1, 10**9)
    return Claim(
        integer(problem, "threshold", 1, sides + 1),
        integer(problem, "guides", 0, 10**15),
        sides,
        integer(problem, "copies", 0, 10**4),
        choice(document, "quantity", ["forever", "stops"]),
        choice(document, "rounding", list(ROUNDINGS)),
        integer(document, "digits", 1, 10**7),
        number(document, "value"),
        number(document, "lower"),
        number(document, "upper"),
    )


def check(path: str, max_work: float = MAX_WORK) -> tuple[int, str]:
    """The exit status and a sentence, for a file or for `-`, standard input."""
    try:
        with open(0 if path == "-" else path, "rb") as file:
            claim = read(file.read(MAX_BYTES + 1))
    except OSError as error:
        return MALFORMED, f"cannot read {path}: {error.strerror}"
    except ValueError as error:
        return MALFORMED, f"{path} is not a certificate: {error}"
    status, reason = verify(claim, max_work)
    word = {HOLDS: "VERIFIED", FALSE: "FALSE", TOO_MUCH_WORK: "NOT CHECKED"}[status]
    problem = "T={}, G={}, sides={}, copies={}".format(*claim[:4])
    return status, f"{word}: {claim.quantity} for {problem}: {reason}"


if __name__ == "__main__":
    usage = MALFORMED, "usage: python verify.py FILE"
    code, sentence = check(sys.argv[1]) if len(sys.argv) == 2 else usage
    try:
        print(sentence, file=sys.stderr if code == MALFORMED else sys.stdout, flush=True)
    except (OSError, UnicodeError):  # a crash would exit 1, which says "false"
        os._exit(code)
    sys.exit(code)
