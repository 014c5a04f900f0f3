"""What an ideal run gives. It imports little, since most commands need no such run."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from exactdelina.game.queries.questions import Questions
from exactdelina.game.runtime.origins import Line

if TYPE_CHECKING:
    from exactdelina.game.scripts.ideal.ledger import Mean
    from exactdelina.game.scripts.ideal.samples import Size


class TrialLoop(NamedTuple):
    """This is a loop that was taken for trials, with each total's mean and the game of one turn."""

    line: Line
    trials: "Size"
    totals: dict[str, "Mean"]
    questions: Questions
    subject: str = ""  # what that game's result is, if the trials were drawn at once


class IdealRun(NamedTuple):
    """`ending` says why the lines stop short, if they do.

    `others` has the turns of each loop that drew for real.
    """

    printed: list[str]
    loops: list[TrialLoop]
    ending: str
    notes: list[str]
    others: Mapping[Line, float] = {}
