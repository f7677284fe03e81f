"""Game systems with faces and bands of their own. Importing registers them."""

from typing import Annotated

from rollseal import Accept, Die, Term
from rollseal.systems import Band, BaseCheck, BaseOutcome, System, about, register

RANKS = [*map(str, range(2, 11)), "J", "Q", "K", "A"]
DECK = [rank + suit for suit in "♣♦♥♠" for rank in RANKS]


class CardsOutcome(BaseOutcome, frozen=True, tag="test.cards"):
    hand: tuple[int, ...]
    """Each card's place in the deck, from 1."""
    choices: tuple[Accept, ...] = ()


class Cards(BaseCheck[CardsOutcome], frozen=True, tag="test.cards"):
    """Draw playing cards from a fresh deck."""

    cards: Annotated[int, about(low=1, high=7)] = 1


@register
class CardsSystem(System[Cards, CardsOutcome]):
    def start(self, check, dice):
        deck = list(range(1, 53))
        return CardsOutcome(tuple(deck.pop(dice.draw(len(deck)) - 1) for _ in range(check.cards)))

    def describe(self, check, outcome):
        return f"Drew {' '.join(DECK[card - 1] for card in outcome.hand)}."

    def terms(self, check, outcome, steps):
        cards = tuple(Die("d52", card, card, text=DECK[card - 1]) for card in outcome.hand)
        return [Term("Hand", "", cards, None)]


class IronOutcome(BaseOutcome, frozen=True, tag="test.iron"):
    total: int
    challenge: tuple[int, ...]
    choices: tuple[Accept, ...] = ()


class Iron(BaseCheck[IronOutcome], frozen=True, tag="test.iron"):
    """A d6 and a stat, to beat each of two d10."""

    stat: Annotated[int, about(low=0, high=4, initial=2)]


@register
class IronSystem(System[Iron, IronOutcome]):
    bands = (Band("miss", "bad"), Band("weak hit", "mixed"), Band("strong hit", "good"))

    def start(self, check, dice):
        return IronOutcome(dice.draw(6) + check.stat, tuple(dice.draw_many(2, 10)))

    def band(self, check, outcome):
        beaten = sum(outcome.total > die for die in outcome.challenge)
        return self.bands[beaten].name


class MomentumOutcome(BaseOutcome, frozen=True, tag="test.momentum"):
    total: int
    choices: tuple[Accept, ...] = ()


class Momentum(BaseCheck[MomentumOutcome], frozen=True, tag="test.momentum"):
    """A d6, plus points that may be below zero."""

    momentum: Annotated[int, about(low=-6, high=10, points="Momentum")]


@register
class MomentumSystem(System[Momentum, MomentumOutcome]):
    def start(self, check, dice):
        return MomentumOutcome(dice.draw(6) + check.momentum)
