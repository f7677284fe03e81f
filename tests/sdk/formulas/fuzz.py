"""Fuzz the parsers: pip install atheris; python <this file> -max_total_time=600

An input's first byte picks a dialect, and whether the rest is a formula or a whole message.
"""

import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["rollseal"]):
    import rollseal
    import rollseal.formulas.doubts
    import rollseal.macros
    from rollseal.engine.rolls import system_of

DIALECTS = ("foundry", "avrae", "roll20", None)
DATA = {"a": 3, "b": "1d4", "c": -0.5, "d": "(", "e": "", "f": "@{b}+@{a}", "w": "/w gm "}


def readings_in(refusal):
    # The engine turns a crash into a refusal or a void roll, which would hide it from here.
    if refusal.__cause__:
        raise refusal
    return refusal.readings


def one_formula(text, dialect):
    try:
        roll = rollseal.roll(text, data=DATA, dialect=dialect, seed=bytes(32))
    except rollseal.CheckError as refusal:
        for reading in readings_in(refusal):
            said = rollseal.interpret(reading.formula, data=DATA, dialect=reading.dialect)
            assert (said.meaning, said.warnings) == (reading.meaning, ())
        return
    assert not isinstance(roll.outcome, rollseal.VoidOutcome)
    assert rollseal.replay(rollseal.from_json(rollseal.to_json(roll))) == roll
    assert system_of(roll).describe(roll.check, roll.outcome)
    system_of(roll).explain(roll.check, roll.outcome, roll.steps)
    assert not rollseal.interpret(roll.check).warnings


def one_message(text, dialect):
    try:
        rolls = rollseal.read_macro(text, data=DATA, dialect=dialect)
    except rollseal.CheckError as refusal:
        for reading in readings_in(refusal):
            with suppress(rollseal.CheckError):  # Another of its rolls may be in doubt too.
                rollseal.read_macro(reading.formula, data=DATA, dialect=reading.dialect)
        return
    assert 1 <= len(rolls) <= rollseal.macros.MAX_ROLLS
    for each in rolls:
        roll = rollseal.roll(each.check, seed=bytes(32))
        assert each.visibility in ("gm", "blind") or not system_of(roll)._asks_for_secrecy(
            roll.check
        )
    if (
        text.lower().lstrip().startswith(("/gmroll", "/w gm", "@{w}"))
        and len(text.splitlines()) == 1
    ):
        assert all(each.visibility for each in rolls)


def one_input(data):
    if data:
        use = one_message if data[0] & 4 else one_formula
        use(data[1:].decode(errors="replace"), DIALECTS[data[0] & 3])


atheris.Setup(sys.argv, one_input)
atheris.Fuzz()
