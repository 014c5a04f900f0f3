"""`Facts`: all that is proved of one game."""

from collections.abc import Callable

from exactdelina.game.analysis.asking import shows_order
from exactdelina.game.analysis.facts.cells import CellFacts
from exactdelina.game.analysis.facts.identity import IdentityFacts
from exactdelina.game.analysis.facts.laziness import LazyFacts
from exactdelina.game.analysis.facts.sets import SetFacts
from exactdelina.game.analysis.values import Position


class Facts(LazyFacts, CellFacts, SetFacts, IdentityFacts):
    def agrees_with(self, old: "Facts", is_relevant: Callable[[Position], bool]) -> bool:
        """Tell whether code that was made from the old facts is right for these too."""
        asked = ((key, answer) for key, answer in old.given.items() if is_relevant(key[1]))
        return all(getattr(self, key[0])(*key[1:]) == answer for key, answer in asked)

    def stepped_lines(self) -> set[tuple[str, int]]:
        """Give the lines that deal from a lazy list, or that change a reduced cell."""
        places = [x.position for x in self._lazy if x.form == "view" and x.is_stepped]
        places += (at for x in self._lazy for found in x.reads.values() for at in found)
        places += (
            at for at in self._found.additions if self.keys_read(at) is not None and self._drops(at)
        )
        places += (at for at in self._found.additions if self.ceiling(at) is not None)
        return {at[:2] for at in places if at}

    @property
    def may_hide_an_error(self) -> bool:
        """Tell whether a loop that can raise is taken in any order, which may change the error."""
        return any(not shows_order(view) for view in self._found.unordered_risks)
