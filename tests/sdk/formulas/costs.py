"""What a check costs, as a multiple of the largest ordinary roll."""

import gc
import sys
from contextlib import suppress

import rollseal
from rollseal import local
from rollseal.engine.checks import admit, read_check
from rollseal.engine.play import start
from rollseal.formulas import source

REFERENCE = "999d6kh500+999d6dl3"
MAX_RATIO = 10
MAX_RATIO_OF_A_MESSAGE = 80
"""A message may be as long as eight formulas."""

USES = ("roll", "breakdown", "interpret", "serve")
"""To serve is to play a check from its JSON form, as a server does."""


def play_afresh(formula, data=None, dialect=None, *, use="roll"):
    """Use or refuse a formula as if it had never been seen."""
    for cached in (
        source._parse,
        source._template,
        local._rules_for_text,
        local._plain_sum_in,
    ):
        cached.cache_clear()
    with suppress(rollseal.CheckError):
        if use == "interpret":
            rollseal.interpret(formula, data=data, dialect=dialect)
        elif use == "message":
            rollseal.read_macro(formula, data=data, dialect=dialect)
        elif use == "serve":
            kind = dialect or "formula"
            check = read_check({"kind": kind, "formula": formula, "data": data or {}})
            start(admit(check), check, bytes(32))
        else:
            roll = rollseal.roll(formula, data=data, dialect=dialect, seed=bytes(32))
            if use == "breakdown":
                rollseal.breakdown(roll)


def reference_for(use):
    """Interpreting the reference is next to free, so that is held to the cost of rolling it."""
    return "roll" if use == "interpret" else use


def work(formula, data=None, dialect=None, *, use="roll"):
    """Count the lines of Python that `play_afresh` runs. Unlike a time, this never varies."""
    lines = 0

    def trace(frame, event, argument):
        nonlocal lines
        lines += event == "line"
        return trace

    # Lazy imports and decoders are paid for once in a process, and not by each check.
    play_afresh(formula, data, dialect, use=use)
    before = sys.gettrace()
    gc.disable()  # A collection would run other people's lines, such as Hypothesis's callback.
    sys.settrace(trace)
    try:
        play_afresh(formula, data, dialect, use=use)
    finally:
        sys.settrace(before)
        gc.enable()
    return lines
