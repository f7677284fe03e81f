"""What both Victory systems take from Fading Suns: named modifiers, and what a success earns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from rollseal.display.breakdowns import FollowUp
from rollseal.engine.manifest import about
from rollseal.systems.modifiers import AS_A_FIELD, Amount, Modifier, Modifiers
from rollseal.wording.text import count, sentence_case

NamedModifier = Literal[
    "natural",
    "easy",
    "piece-of-cake",
    "childs-play",
    "effortless",
    "hard",
    "demanding",
    "tough",
    "severe",
    "herculean",
]
_NAMED: dict[NamedModifier, int] = {
    "natural": 2,
    "easy": 4,
    "piece-of-cake": 6,
    "childs-play": 8,
    "effortless": 10,
    "hard": -2,
    "demanding": -4,
    "tough": -6,
    "severe": -8,
    "herculean": -10,
}
_EXAMPLES: dict[NamedModifier, str] = {
    "natural": "familiar ground",
    "easy": "good tools, and no hurry",
    "piece-of-cake": "a target that stands still",
    "childs-play": "step-by-step instructions",
    "effortless": "done daily for years",
    "hard": "poor light",
    "demanding": "makeshift tools",
    "tough": "from a galloping mount",
    "severe": "in a howling storm",
    "herculean": "blind and bound",
}
_SPELLINGS = {"piece-of-cake": "piece of cake", "childs-play": "child's play"}
_CAPTIONS = {
    name: f"{sentence_case(_SPELLINGS.get(name, name))} {value:+}".replace("-", "−")
    for name, value in _NAMED.items()
}

if TYPE_CHECKING:
    VictoryModifiers = Sequence[int | Modifier | NamedModifier]
else:
    VictoryModifiers = Annotated[
        tuple[Amount | Modifier | NamedModifier, ...],
        AS_A_FIELD,
        about(named=_CAPTIONS, examples=_EXAMPLES),
    ]


def with_values(modifiers: VictoryModifiers) -> Modifiers:
    """The modifiers, with each name turned into a value that has it as its label."""
    return [Modifier(_NAMED[each], each) if isinstance(each, str) else each for each in modifiers]


def winnings_in_words(points: int, dice: int) -> str:
    return f"{count(points, 'victory point')} and {count(dice, 'victory die', 'victory dice')}"


def damage(victory_dice: int) -> FollowUp:
    return FollowUp("Damage", {"kind": "victory-effect", "victory_dice": victory_dice})
