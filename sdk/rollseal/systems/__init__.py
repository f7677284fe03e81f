"""What only the author of a game system needs. The names in `__all__`, and `testing`, are public.

The values that callers see too, such as `Term` and `Odds`, come from `rollseal`. The other modules
here are the built-in systems.
"""

from rollseal.dice.stream import Dice
from rollseal.display.breakdowns import Band, FollowUp
from rollseal.engine.kinds import BaseCheck, BaseChoice, BaseOutcome, Group
from rollseal.engine.manifest import about
from rollseal.engine.registry import register
from rollseal.engine.system import System
from rollseal.systems.modifiers import Modifiers, sum_modifiers

__all__ = [
    "Band",
    "BaseCheck",
    "BaseChoice",
    "BaseOutcome",
    "Dice",
    "FollowUp",
    "Group",
    "Modifiers",
    "System",
    "about",
    "register",
    "sum_modifiers",
]
