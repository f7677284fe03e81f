"""The dialects. Each has a parser of its own, onto the one tree."""

from msgspec import Struct

from rollseal.formulas.dialects.avrae import Avrae
from rollseal.formulas.dialects.foundry import Foundry
from rollseal.formulas.dialects.foundry_revision_1 import Foundry1
from rollseal.formulas.dialects.grammar import Grammar
from rollseal.formulas.dialects.names import Names, SheetNames
from rollseal.formulas.dialects.roll20 import Roll20


class Dialect(Struct, frozen=True, eq=False):
    """One tool's notation: its parser, and how it writes names, if it has any."""

    name: str
    title: str
    parser: type[Grammar]
    names: Names | None


FOUNDRY = Dialect("foundry", "Foundry", Foundry, Names())
FOUNDRY_1 = Dialect("foundry", "Foundry", Foundry1, FOUNDRY.names)
AVRAE = Dialect("avrae", "Avrae", Avrae, None)
ROLL20 = Dialect("roll20", "Roll20", Roll20, SheetNames())

DIALECTS = (FOUNDRY, AVRAE, ROLL20)
