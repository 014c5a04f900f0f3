"""What holds while a game's code may run: ideal draws, and no change to anything outside."""

import gc
import operator
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from exactdelina.base.errors import InputError
from exactdelina.game.runtime import guard
from exactdelina.game.runtime.context import ExecutionContext, Refusal, playing
from exactdelina.game.runtime.draws import patches
from exactdelina.game.runtime.draws.patches import all_replaced
from exactdelina.game.runtime.heap import identity
from exactdelina.game.runtime.heap.roots import Heap
from exactdelina.game.runtime.origins import current_line

_YOUNG_OBJECTS = 100_000  # states hold no cycles, so collecting often finds nothing
# Draws are intercepted, and globals changed, for the whole process.
LOCK = threading.RLock()


@contextmanager
def intercepting(heap: Heap, context: ExecutionContext) -> Iterator[None]:
    """Enter the game's heap, with draws intercepted, prints muted and effects refused."""

    def refuse(act: str) -> NoReturn:
        reason = f"this {act}, which a game cannot do; do that outside the function"
        context.stop(Refusal(reason, current_line(context.outermost)))

    tests = heap.reach.used_names & {"is_", "is_not"}
    thresholds, context.drew_really = gc.get_threshold(), False
    with (
        patches.keeping_real_state(lambda: context.drew_really),
        patches.muted(),
        heap.entered(),
        context.substitution.entered(),
        patches.intercepted(heap.reach.has_library, heap.reach.used_names),
        all_replaced([(operator, x, identity.checked(getattr(operator, x))) for x in tests]),
        guard.guarded(guard.Policy(refuse)),
    ):
        gc.set_threshold(_YOUNG_OBJECTS, *thresholds[1:])
        try:
            yield
        finally:
            gc.set_threshold(*thresholds)


def require_outside_a_game() -> None:
    if playing.context:
        raise InputError("a game cannot solve another game; call its function instead")
