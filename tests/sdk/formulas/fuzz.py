"""Fuzz a dialect: pip install atheris; DIALECT=roll20 python <this file> -max_total_time=600"""

import os
import sys

import atheris

with atheris.instrument_imports(include=["rollseal"]):
    import rollseal.formulas.interpret

    import rollseal

DIALECT = os.environ.get("DIALECT", "foundry")
DATA = {"a": 3, "b": "1d4", "c": -0.5, "d": "(", "e": ""}


def one_input(data):
    text = data.decode(errors="replace")
    try:
        roll = rollseal.roll(text, data=DATA, dialect=DIALECT, seed=bytes(32))
    except rollseal.CheckError as refusal:
        # The engine turns a crash into a refusal or a void roll, which would hide it from here.
        if refusal.__cause__:
            raise
        return
    assert not isinstance(roll.outcome, rollseal.VoidOutcome)
    assert rollseal.replay(rollseal.from_json(rollseal.to_json(roll))) == roll
    system = rollseal.engine.rolls.system_of(roll)
    assert system.describe(roll.check, roll.outcome)
    system.explain(roll.check, roll.outcome, roll.steps)
    for warning in rollseal.interpret(roll.check).warnings:
        if warning.rewrite:
            rollseal.roll(warning.rewrite, data=DATA, dialect=DIALECT)


atheris.Setup(sys.argv, one_input)
atheris.Fuzz()
