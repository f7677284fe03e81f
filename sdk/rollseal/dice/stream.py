"""The dice stream: how a seed becomes faces. Receipts depend on every detail, for ever."""

import sys
from hashlib import sha256
from struct import Struct

MAX_SIDES = 2**32
"""The most sides that a die can have: as many as a 32-bit word has values."""

_words_of = Struct(">8I").unpack


class Dice:
    """Draws dice from one seed. A game system is given one, and uses only `draw` and `draw_many`.

    The engine reads each `(sides, face)` from `drawn`, for the record.
    """

    __slots__ = ("_block", "_limit", "_seed", "_words", "drawn")

    def __init__(self, seed: bytes, limit: int = sys.maxsize) -> None:
        self._seed = seed
        self._limit = limit
        self._block = 0
        self._words = iter(_words_of(sha256(seed + b"\0\0\0\0").digest()))
        """What is left of that block."""
        self.drawn: list[tuple[int, int]] = []

    def draw(self, sides: int) -> int:
        """The next face, from 1 to `sides`."""
        return self.draw_many(1, sides)[0]

    def draw_many(self, number: int, sides: int) -> list[int]:
        """The next faces of so many like dice."""
        if not number:
            return []
        if type(sides) is not int or not 1 <= sides <= MAX_SIDES:
            raise ValueError(f"A die has 1 to {MAX_SIDES:,} sides, but this has {sides!r}.")
        if type(number) is not int or not 0 < number <= self._limit - len(self.drawn):
            raise ValueError(f"{number!r} more dice can't be drawn in this roll.")
        return self._faces(number, sides)

    def _faces(self, number: int, sides: int) -> list[int]:
        # Words in the last, incomplete run of `sides` would favour the low faces.
        first_unfair = MAX_SIDES - MAX_SIDES % sides
        drawn, faces = self.drawn, []
        while True:
            for word in self._words:
                if word < first_unfair:
                    face = 1 + word % sides
                    faces.append(face)
                    drawn.append((sides, face))
                    number -= 1
                    if not number:
                        return faces
            self._block += 1
            digest = sha256(self._seed + self._block.to_bytes(4, "big")).digest()
            self._words = iter(_words_of(digest))
