"""The slips of a table of dice."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from exactdelina.audit.chances import chance
from exactdelina.audit.slips.fitting import fits
from exactdelina.audit.tables.dice import KINDS, Column, Row
from exactdelina.base import budget
from exactdelina.base.errors import InputError
from exactdelina.base.spelling import Option
from exactdelina.dice.distribution import Distribution, distribution

_LEAST_ROWS, _DEEPEST, _SECONDS = 3, 20, 5
_NOISE = 1e-9  # published tables are often worked out in floats, and cut short


def diagnose(roll: Distribution, columns: Sequence[Column]) -> str | None:
    rows = [row for column in columns for row in column.rows]
    if len(rows) < _LEAST_ROWS or _reproduces(roll, rows):
        return None
    with suppress(InputError), budget.serving(budget.Request(_SECONDS)):
        for name, model in _models(roll):
            if _reproduces(model, rows):
                return name
            for kind in KINDS if len({row.kind for row in rows}) == 1 else ():
                if _reproduces(model, [row._replace(kind=kind) for row in rows]):
                    is_named = any(column.is_named for column in columns)
                    fix = "rename its column" if is_named else f"add {Option.THAT_KIND}{kind!r}"
                    slip = f"the table is of the kind '{kind}', not '{rows[0].kind}' ({fix})"
                    return f"{slip}, and {name}" if name else slip
    return None


def _models(roll: Distribution) -> Iterator[tuple[str, Distribution]]:
    yield "", roll
    if roll.notation and roll.depth is None and None in (roll.lowest, roll.highest):
        for depth in range(_DEEPEST + 1):
            name = f"its explosions are cut at depth {depth} (add {Option.THAT_DEPTH}{depth})"
            yield name, distribution(roll.notation, depth=depth)
    for shift in 1, -1:
        yield f"each outcome is 1 too {'high' if shift > 0 else 'low'}", roll + shift


def _reproduces(roll: Distribution, rows: Sequence[Row]) -> bool:
    return all(fits(row.answer, float(chance(roll, row)), noise=_NOISE) for row in rows)
