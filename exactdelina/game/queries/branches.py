"""The branches of a result that has uniform draws: one for each way its comparisons can go."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from exactdelina.bignum import mpq
from exactdelina.game.builder.builder import Builder
from exactdelina.game.queries.views import View
from exactdelina.game.runtime.context import NewCut
from exactdelina.game.runtime.uniform.refusals import NotExact


class Branch(NamedTuple):
    """A branch has that `share` of the chance of an absorbing node. `picks` lead to it."""

    node: int
    share: mpq
    picks: tuple[int, ...]


Leaf = int | Branch


def node_and_share(leaf: Leaf) -> tuple[int, Any]:
    return (leaf, 1) if isinstance(leaf, int) else leaf[:2]


def branches(
    builder: Builder, view: View, node: int, answer: Callable[[], Any]
) -> Iterator[tuple[Branch, Any]]:
    """Give each answer, which must be used before the next is asked for.

    The function loads the result afresh, and is run again for each sequence of picks.
    """
    context, waiting = builder.context, [Branch(node, mpq(1), ())]
    while waiting:
        _, share, picks = branch = waiting.pop()
        context.begin(picks)
        try:
            found = answer()
            if context.signal:
                raise context.signal
        except NewCut as cut:
            unit = share / sum(cut.weights)
            waiting += (Branch(node, unit * x, (*picks, i)) for i, x in enumerate(cut.weights) if x)
        except NotExact as refusal:
            raise builder.refused(refusal, view) from None
        else:
            yield branch, found
        finally:
            context.begin()
