"""Re-check a certificate from `exactdelina forever` or `solve`:  python verify.py FILE

It needs only the standard library of Python 3.9 or later, and works when copied out by itself.

A loop. Roll k fails with chance x_k = q^(guides + 1 + copies·(k − 1)), where
q = (threshold − 1)/sides. We go through the first n rolls one by one, twice: once rounding every
step down, and once up. The chance that any later roll fails is at most the sum of their chances
(the union bound), which is the geometric series x_(n+1)/(1 − q^copies). That encloses the truth,
and the claims are compared with the enclosure. Floats only choose n; no verdict rests on them.

A game. Its chain starts at state 0, and each edge has a chance p and adds a gain to a total. The
mean visits to each state, and the mean sum of the totals at those visits, obey
    visits(y) = [y = 0] + Σ visits(x)·p,    total(y) = Σ (total(x) + visits(x)·gain)·p
over the edges from any x to y. If every state can reach an ending, the powers of the chain's
matrix tend to 0, so these have one solution only. An ending is visited at most once, so its
visits are its chance. This checks how the chain was solved, not that the chain is the game's.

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
from fractions import Fraction
from typing import Any, NamedTuple

HOLDS, FALSE, MALFORMED, TOO_MUCH_WORK = range(4)
MAX_WORK = 10**8  # factors × (2 + (precision/200)²); a unit is about a microsecond
MAX_BYTES, MAX_FRACTION = 2**27, 10**6
GAME_FORMAT = "exactdelina-game-certificate"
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


class State(NamedTuple):
    """An ending has a `result` and no edges. Its value, if any, is number + times_total·total."""

    edges: list[tuple[int, Fraction, Fraction]]  # target, chance, gain
    visits: Fraction
    total: Fraction
    result: str | None
    number: Fraction | None
    times_total: Fraction


def chain_fault(states: list[State]) -> str | None:
    visits = [Fraction(y == 0) for y in range(len(states))]
    totals = [Fraction(0)] * len(states)
    sources: list[list[int]] = [[] for _ in states]
    for x, state in enumerate(states):
        chances = [p for _, p, _ in state.edges]
        if state.result is None and (sum(chances) != 1 or min(chances) <= 0):
            return f"the chances out of state {x} are not positive with a sum of 1"
        for y, p, gain in state.edges:
            visits[y] += state.visits * p
            totals[y] += (state.total + state.visits * gain) * p
            sources[y].append(x)
    for y, state in enumerate(states):
        if (state.visits, state.total) != (visits[y], totals[y]):
            return f"the equation of state {y} does not hold"
    waiting = [y for y, state in enumerate(states) if state.result is not None]
    can_end = set(waiting)
    while waiting:
        waiting += (new := set(sources[waiting.pop()]) - can_end)
        can_end |= new
    return None if len(can_end) == len(states) else "some state cannot reach an ending"


def claim_fault(states: list[State], chances: dict[str, Fraction], mean: Any) -> str | None:
    found: dict[str, Fraction] = {}
    worth = mass = Fraction(0)
    for state in states:
        if state.result is not None:
            found[state.result] = found.get(state.result, 0) + state.visits
        if state.number is not None:
            worth += state.number * state.visits + state.times_total * state.total
            mass += state.visits
    for result in sorted({*found, *chances}):
        if found.get(result) != chances.get(result):
            return f"the chance of {result[:60]!a} is not as claimed"
    return None if mean == (worth / mass if mass else None) else "the mean is not as claimed"


def verify_game(document: dict[str, Any], max_work: float) -> tuple[int, str]:
    listed, claimed = document.get("states"), document.get("chances")
    if not isinstance(listed, list) or {*map(type, listed)} != {dict} or type(claimed) is not dict:
        raise ValueError("`states` must be a list of objects, and `chances` an object")
    # Arithmetic on fractions takes about the square of their length.
    sizes = [(len(str(x.get("edges"))), len(f"{x.get('visits')}{x.get('total')}")) for x in listed]
    longest = max(size for _, size in sizes)
    work = sum((2 + edges / 10) * (15 + (longest / 300) ** 2) for edges, _ in sizes)
    if work > max_work:
        return TOO_MUCH_WORK, "the chain is past this checker's work limit; certify a smaller game"
    states = [read_state(x, len(listed)) for x in listed]
    chances = {result: fraction(text) for result, text in claimed.items()}
    mean = None if document.get("mean") is None else fraction(document["mean"])
    if fault := chain_fault(states) or claim_fault(states, chances, mean):
        return FALSE, fault
    return HOLDS, (
        f"the equations of all {len(states):,} states hold, have no other solution, and give the "
        f"chances{' and the mean' * (mean is not None)} claimed. This checks the solver, not the "
        "reading of the Python; `exactdelina simulate` tests that"
    )


def fraction(text: Any) -> Fraction:
    found = isinstance(text, str) and re.fullmatch(r"(-?[0-9]+)(?:/([1-9][0-9]*))?", text)
    if not found or len(text) > MAX_FRACTION:
        raise ValueError(f'{str(text)[:20]!a} must be a fraction in quotes, such as "1/6"')
    return Fraction(*(int(Decimal(part)) for part in found.groups("1")))  # int(str) has a limit


def read_state(source: dict[str, Any], count: int) -> State:
    edges, result = source.get("edges", []), source.get("result")
    if type(edges) is not list or type(result) is not (type(None) if edges else str):
        raise ValueError("each state must have either a list of `edges` or a `result` in quotes")
    if edges and {"number", "times_total"} & source.keys():
        raise ValueError("only an ending has a `number`")
    for edge in edges:
        if type(edge) is not list or len(edge) not in (2, 3):
            raise ValueError("an edge must be [target, chance] or [target, chance, gain]")
        integer({"target": edge[0]}, "target", 0, count - 1)
    return State(
        [(y, fraction(p), fraction(gain[0] if gain else "0")) for y, p, *gain in edges],
        fraction(source.get("visits")),
        fraction(source.get("total", "0")),
        result,
        fraction(source["number"]) if "number" in source else None,
        fraction(source.get("times_total", "0")),
    )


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


def parsed(data: bytes) -> Any:
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is over {MAX_BYTES >> 20} MB")
    try:
        # Given bytes, json recognises UTF-8, UTF-16 and UTF-32, with or without a BOM.
        return json.loads(data, object_pairs_hook=without_repeats)
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError(f"it is not JSON ({error})") from None


def read(document: Any) -> Claim:
    if not isinstance(document, dict) or not isinstance(document.get("problem"), dict):
        raise ValueError("it must be a JSON object, from `forever --json` or `solve --certificate`")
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
            document = parsed(file.read(MAX_BYTES + 1))
        if isinstance(document, dict) and document.get("format") == GAME_FORMAT:
            choice(document, "version", [1])
            subject = ascii(document.get("game"))[1:-1][:200]
            status, reason = verify_game(document, max_work)
        else:
            claim = read(document)
            subject = "{4} for T={0}, G={1}, sides={2}, copies={3}".format(*claim)
            status, reason = verify(claim, max_work)
    except OSError as error:
        return MALFORMED, f"cannot read {path}: {error.strerror}"
    except ValueError as error:
        return MALFORMED, f"{path} is not a certificate: {error}"
    except MemoryError:
        return TOO_MUCH_WORK, "NOT CHECKED: this needs more memory; check a smaller certificate"
    word = {HOLDS: "VERIFIED", FALSE: "FALSE", TOO_MUCH_WORK: "NOT CHECKED"}[status]
    return status, f"{word}: {subject}: {reason}"


if __name__ == "__main__":
    usage = MALFORMED, "usage: python verify.py FILE"
    code, sentence = check(sys.argv[1]) if len(sys.argv) == 2 else usage
    try:
        print(sentence, file=sys.stderr if code == MALFORMED else sys.stdout, flush=True)
    except (OSError, UnicodeError):  # a crash would exit 1, which says "false"
        os._exit(code)
    sys.exit(code)
