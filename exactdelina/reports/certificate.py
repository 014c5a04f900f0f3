"""A finite game's certificate, as the JSON that `verify.py` reads."""

import json
from typing import Any

from exactdelina import verify
from exactdelina.base.errors import LimitError
from exactdelina.bignum import mpq
from exactdelina.game.game import Game, name_of, questions_of
from exactdelina.game.queries.solved import SolvedState, solved
from exactdelina.reports.words import WHOLE, label


def certificate_text(game: Game) -> str:
    """One state a line."""
    questions = questions_of(game)
    # A fraction takes about a byte for each bit or two of its denominator.
    found = questions.builder.ask(
        lambda: solved(questions, lambda x: label(x, WHOLE), verify.MAX_BYTES)
    )
    head = {
        "format": verify.GAME_FORMAT,
        "version": 1,
        "game": name_of(game),
        "chances": {result: _text(chance.exact) for result, chance in found.chances.items()},
        "mean": None if found.mean is None else _text(found.mean.exact),
    }
    lines = ",\n".join(f"    {json.dumps(_state(state))}" for state in found.states)
    text = json.dumps(head, indent=2).removesuffix("\n}") + f',\n  "states": [\n{lines}\n  ]\n}}\n'
    if len(text) > verify.MAX_BYTES:
        raise _too_long()
    return text


def _state(state: SolvedState) -> dict[str, object]:
    found: dict[str, object] = {"visits": _text(state.visits)}
    if state.total:
        found["total"] = _text(state.total)
    if not (outcome := state.outcome):
        edges = [[y, _text(p), *[_text(gain)] * bool(gain)] for y, p, gain in state.edges]
        return found | {"edges": edges}
    found["result"] = outcome.result
    if outcome.number is not None:
        found["number"] = _text(outcome.number)
    if outcome.times_total and state.total:
        found["times_total"] = _text(outcome.times_total)
    return found


def _text(number: Any) -> str:
    if len(text := str(mpq(number))) > verify.MAX_FRACTION:
        raise _too_long()
    return text


def _too_long() -> LimitError:
    return LimitError(
        f"the certificate would be over {verify.MAX_BYTES >> 20} MB, or hold a fraction of over "
        f"{verify.MAX_FRACTION:,} digits; certify a smaller game"
    )
