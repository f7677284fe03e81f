"""Roll a formula that may be refused as ambiguous: as a stored roll, or by its literal reading."""

import rollseal
from rollseal.engine.play import start
from rollseal.engine.registry import system_for

ZEROS = "0" * 64
"""Its d6 show 6, 1, 6, 2, 1, 5, 5, 3."""


def stored(check, rev, seed=ZEROS):
    """The roll that revision `rev` makes of a check, with no question asked."""
    return start(system_for(check.kind, rev), check, bytes.fromhex(seed))


def literally(formula, dialect, seed):
    try:
        return rollseal.roll(formula, dialect=dialect, seed=seed)
    except rollseal.CheckError as refusal:
        if refusal.reason != "ambiguous" or not refusal.readings:
            raise
        literal = refusal.readings[-1]
    assert literal.dialect == dialect
    return rollseal.roll(literal.formula, dialect=dialect, seed=seed)
