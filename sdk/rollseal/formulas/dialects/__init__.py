"""The dialects. Each has a parser of its own, onto the one tree."""

from msgspec import Struct
from msgspec.structs import replace

from rollseal.formulas.dialects.avrae import Avrae
from rollseal.formulas.dialects.everyday import EverydayAvrae, EverydayFoundry, EverydayRoll20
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


FOUNDRY = Dialect("foundry", "Foundry", EverydayFoundry, Names())
AVRAE = Dialect("avrae", "Avrae", EverydayAvrae, None)
ROLL20 = Dialect("roll20", "Roll20", EverydayRoll20, SheetNames())

DIALECTS = (FOUNDRY, AVRAE, ROLL20)

# Earlier revisions, which replay the rolls that were signed under them.
FOUNDRY_2, FOUNDRY_1 = replace(FOUNDRY, parser=Foundry), replace(FOUNDRY, parser=Foundry1)
AVRAE_1, ROLL20_1 = replace(AVRAE, parser=Avrae), replace(ROLL20, parser=Roll20)
