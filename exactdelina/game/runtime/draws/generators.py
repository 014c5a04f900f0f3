"""The real generators that a game can reach: whether they are independent, and seeding them."""

import copy
import random
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import combinations
from typing import Any

from exactdelina.base.errors import InputError
from exactdelina.game.runtime.draws import patches
from exactdelina.game.runtime.origins import Line

_AHEAD = 20_000  # numbers by which one generator may lead another with the same seed
_SIGNATURE = 16  # bytes


def _behind(draw: Any) -> Any:
    """Give the generator for one of its methods, or for the module that has them."""
    if draw is random:
        return random._inst
    numpy = sys.modules.get("numpy.random")
    holder = getattr(draw, "__self__", draw)
    if numpy and (draw is numpy or draw is numpy.seed):
        holder = numpy.mtrand._rand
    # NumPy's generators keep their state in an object that several of them may share.
    return getattr(holder, "bit_generator", None) or getattr(holder, "_bit_generator", holder)


def _with_state(draws: Iterable[Any]) -> list[tuple[Any, Any]]:
    """Give each generator once, with one of the draws that use it."""
    found = {id(source := _behind(draw)): (source, draw) for draw in draws}
    return [x for x in found.values() if type(x[0]) is random.Random or hasattr(x[0], "random_raw")]


def _stream(source: Any) -> bytes:
    """Give what it would draw next, and leave it as it is."""
    ahead = copy.deepcopy(source)
    if type(source) is random.Random:
        return ahead.randbytes(4 * _AHEAD)  # type: ignore[no-any-return]
    return ahead.random_raw(_AHEAD).astype("<u4").tobytes()  # type: ignore[no-any-return]


def require_independent(draws: Iterable[Any], labels: Mapping[int, str], line: Line) -> None:
    if len(sources := _with_state(draws)) < 2:
        return
    streams = [(_stream(source), labels[id(draw)]) for source, draw in sources]
    for (first, name), (second, other) in combinations(streams, 2):
        if first[:_SIGNATURE] in second or second[:_SIGNATURE] in first:
            names = " and ".join(sorted({name, other}))
            raise InputError(
                f"{line}: two generators, in {names}, have the same seed, so they draw the same "
                "numbers; give each a seed of its own, or use one"
            )


@contextmanager
def seeded(draws: Iterable[Any], seed: int) -> Iterator[None]:
    """Seed the shared generators and those behind the draws, and put all back afterwards."""
    seeds = random.Random(seed)
    with patches.keeping_real_state(lambda: True), ExitStack() as stack:
        for source, _ in _with_state(draws):
            if type(source) is random.Random:
                stack.callback(source.setstate, source.getstate())
                source.seed(seeds.getrandbits(64))
            else:
                stack.callback(setattr, source, "state", source.state)
                source.state = type(source)(seeds.getrandbits(64)).state
        random.seed(seeds.getrandbits(64))
        if numpy := sys.modules.get("numpy.random"):
            numpy.seed(seeds.getrandbits(32))
        yield
