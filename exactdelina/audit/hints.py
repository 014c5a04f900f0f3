"""Notes on failures that a different tolerance would accept."""

from collections.abc import Sequence

from exactdelina.audit.report import Entry
from exactdelina.base.spelling import Option


def hints(entries: Sequence[Entry]) -> list[str]:
    failing = [entry for entry in entries if not entry.verdict.passed]
    if failing and all(x.verdict.nearest_double for x in failing):
        why = "too small for a double, or too near its limit"
        tiny = all(-1 < (x.answer.value or 0) * 2**1022 < 1 for x in failing)
        return [
            f"Every failing answer is the double nearest the true value{f', which is {why}' * tiny}"
            f"; {Option.HALF_AN_ULP} accepts that."
        ]
    if failing and all(
        (e.answer.place or 0) < 0 and (e.verdict.rounded or e.verdict.truncated) for e in failing
    ):
        return [
            f"Every failing answer is right to the digits it prints; {Option.PRINTED} accepts that."
        ]
    if count := sum(x.verdict.nearest_double for x in failing):
        return [
            f"Of the failures, {count:,} gave the nearest double; "
            f"{Option.HALF_AN_ULP} accepts that."
        ]
    return []
