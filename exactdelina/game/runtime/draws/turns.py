"""`Turns`: how steps go through a `tally`."""

from typing import Any

from exactdelina.bignum import mpz
from exactdelina.game.runtime.draws.hands import Hands, Left
from exactdelina.game.runtime.draws.pools import Listing, hands_of, picked


class Turns:
    """This loop over a tally has its position as one integer, so that its states stay flat.

    A turn is a number too. `taken[turn]` has the loop's item and the next position, which is 0
    after the last face.
    """

    def __init__(self) -> None:
        self.taken: list[tuple[tuple[Any, ...], int]] = []
        self._positions: list[Any] = [None]
        self._numbers: dict[tuple[Hands, int], dict[Left, int]] = {}
        self._listings: dict[int, Listing] = {}

    def start(self, *pools: Any, **options: Any) -> int:
        made = hands_of(*pools, **options)
        return self._number(made, 0, made.sizes)

    def _number(self, made: Hands, place: int, left: Left) -> int:
        if place == len(made.faces):
            return 0
        numbers = self._numbers.setdefault((made, place), {})
        if left not in numbers:
            numbers[left] = len(self._positions)
            self._positions.append((made, place, left))
        return numbers[left]

    def listing(self, position: int) -> Listing:
        if position not in self._listings:
            made, place, left = self._positions[position]
            first, face, turns = len(self.taken), made.faces[place], made.turns(place, left)
            known = self._numbers.setdefault((made, place + 1), {}).get
            self.taken += [
                ((face, *counts), known(later) or self._number(made, place + 1, later))
                for counts, later, _ in turns
            ]
            # GMP multiplies by its own integers without converting them each time.
            weights = tuple([mpz(weight) for _, _, weight in turns])
            self._listings[position] = list(range(first, len(self.taken))), weights
        return self._listings[position]

    def turn(self, position: int) -> int:
        return picked(self.listing(position))  # type: ignore[no-any-return]
