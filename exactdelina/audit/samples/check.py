"""`check_samples`."""

import numbers
import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from exactdelina.audit.samples import causes
from exactdelina.audit.samples.evidence import MAX_SAMPLES, Finding, findings
from exactdelina.audit.samples.laws import Cells, GameLaw, RollLaw
from exactdelina.audit.samples.logs import Batch, Log
from exactdelina.base import budget
from exactdelina.base.arguments import RationalLike, rational, shown
from exactdelina.base.errors import InputError, InputTypeError, LimitError
from exactdelina.base.showing import Shown
from exactdelina.dice.distribution import Distributed, Roll, as_distribution

RISK = Fraction(1, 1000)
_MOST_AT_ONCE = 2**16
# Outcomes share a cell once the samples would show one this much less often than the risk.
_RARER = 1000


@dataclass(frozen=True, repr=False, eq=False)
class SampleCheck(Shown):
    """The result of `check_samples`. It is true if they passed, and prints as a report.

    `checked` counts the samples that were read, and `diagnosis` names a likely cause of a failure.
    """

    checked: int
    diagnosis: str | None
    notes: tuple[str, ...]
    _subject: str
    _risk: Fraction
    _impossible: tuple[Any, str] | None = None  # a sample, and where it stands
    _cells: Cells | None = None
    _findings: Sequence[Finding] = ()

    @property
    def ok(self) -> bool:
        """Whether the samples fit. Sound ones fail with no more than the stated risk."""
        return not self._impossible and not self._findings

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return f"<{self._brief()}>"


@budget.one_request
def check_samples(
    roll: Roll,
    samples: Iterable[Any] | Mapping[Any, int] | str | os.PathLike[str],
    *,
    risk: RationalLike = RISK,
    column: str | None = None,
) -> SampleCheck:
    """Test a roller's output, or real dice, against a roll or a `Game`.

    `samples` are the results, a mapping of results to counts, or the path of a log, whose results
    are in `column` if that is unclear. Independent samples with the right chances fail with chance
    at most `risk`, whatever their number. An impossible result fails at once.
    """
    if not Fraction(1, 10**100) <= (risk := rational("the risk", risk)) < 1:
        raise InputError(
            f"the risk must be from 1e-100 to below 1, such as 0.001, not {float(risk):g}"
        )
    law = GameLaw(roll) if isinstance(roll, Distributed) else RollLaw(as_distribution(roll))  # type: ignore[arg-type]
    notes: Callable[[], tuple[str, ...]]  # which are complete once the samples are read
    if isinstance(samples, str | os.PathLike):
        log = Log(Path(samples), column, law.is_possible, law.takes_words)
        batches, notes = log.batches(), lambda: (*log.notes(), *law.notes())
    else:
        batches, notes = _batches(samples), lambda: (*law.notes(),)
    counts, total = Counter[Hashable](), 0
    for batch in batches:
        budget.current().check()
        total += sum(count for _, count in batch.counts)
        for index, (value, count) in enumerate(batch.counts):
            if count and (key := law.key(value)) not in counts and not law.is_possible(value):
                cause = causes.of_impossible(law.roll, value) if isinstance(law, RollLaw) else None
                found = value, batch.where(index)
                return SampleCheck(total, cause, notes(), law.name, risk, found)
            if count:
                counts[key] += count
    if not total:
        raise InputError("there are no samples, so there is nothing to check")
    if total > MAX_SAMPLES:
        raise LimitError(f"the limit is {MAX_SAMPLES:,} samples; check the counts")
    rare = Fraction(1, int(total * _RARER / risk))
    cells = law.cells(counts, rare)
    against = findings(cells.counts, cells.chances, cells.scores, risk)
    cause = (
        causes.of_counts(law.roll, counts, rare) if against and isinstance(law, RollLaw) else None
    )
    return SampleCheck(total, cause, notes(), law.name, risk, None, cells, against)


def _batches(samples: Any) -> Iterator[Batch]:
    if hasattr(samples, "items"):
        pairs = list(samples.items())
        for value, count in pairs:
            if not isinstance(count, numbers.Real) or count % 1 or count < 0:
                raise InputError(
                    f"the count of {shown(value)} is {shown(count)}, not a whole number; "
                    "for chances, use cross_check_dice"
                )
        yield Batch([(value, int(count)) for value, count in pairs], lambda _: "")
        return
    if not isinstance(samples, Iterable):
        raise InputTypeError(
            f"samples are a list of results, a mapping of counts or a path, not {shown(samples)}"
        )
    each, done = iter(samples), 0
    # The batches start small, so that a slow roller's impossible result ends the test soon.
    while values := list(islice(each, min(done + 1, _MOST_AT_ONCE))):
        try:
            counts = list(Counter(values).items())
        except TypeError:  # results such as lists
            counts = [(value, 1) for value in values]
        yield Batch(counts, partial(_position, done, values, counts))
        done += len(values)


def _position(done: int, values: list[Any], counts: list[tuple[Any, int]], index: int) -> str:
    return f"sample {done + 1 + next(i for i, x in enumerate(values) if x is counts[index][0]):,}"
