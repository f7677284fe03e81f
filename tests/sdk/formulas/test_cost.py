"""No check does ten times the work of the largest ordinary roll. Work is counted, never timed."""

import tracemalloc
from collections import UserDict
from contextlib import suppress
from functools import reduce
from itertools import pairwise

import pytest

import rollseal
from rollseal.formulas import source
from rollseal.formulas.dialects import FOUNDRY, grammar
from rollseal.local import admitted
from tests.sdk.formulas.costs import (
    MAX_RATIO,
    MAX_RATIO_OF_A_MESSAGE,
    REFERENCE,
    USES,
    reference_for,
    work,
)


def added(term, times):
    return "+".join([term] * times)


def nested(wrap, depth, inner):
    opening, closing = wrap.split("|")
    return opening * depth + inner + closing * depth


ODD = "odd" * 9 + "cs(1)"
"""The brackets say that it is meant, though each count undoes the one before."""
COUNTED = added("999d1" + ODD, 2)
BLANK, PADDING = {"a": ""}, "@a" * 3550 + " "
BLANKS = {f"{number:02x}": "" for number in range(580)}

ACCEPTED = {
    "pools in counts": (nested("(|)d1", 31, added("{0}", 214)), None),
    "pools in sides": (nested("0d(|)", 31, added("{0}", 210)), None),
    "pools in pools": (nested("{|}", 32, ",".join("1" * 468)), None),
    "labels in sums": (nested("(0+|)", 32, added("1[]", 210)), None),
    "many terms": (added("d6", 333), None),
    "many modifiers": (added("d9" + "x" * 10, 76), None),
    "newlines in a comment": ("1#" + "\n" * 998, None),
    "dice counted again and again": (COUNTED, None),
    "dice counted and deducted": (added("999d1" + "csdf" * 5 + "(1)", 2), None),
    "dice sorted again and again": (added("999d999999" + "d" * 10, 2), None),
    "blank names": ("@a" * 4000 + " 1", BLANK),
    "every limit, with pools": (f"{PADDING}{COUNTED}+{added('{1}k', 184)}", BLANK),
    "every limit, with depth": (
        PADDING + nested("{|}k(1)", 31, f"{added('999d2' + ODD, 2)}+{added('{0}', 182)}"),
        BLANK,
    ),
    "every limit, with sorting": (
        PADDING
        + nested("{|}", 31, f"{added('999d999999' + 'evendh' * 5 + '(1)', 2)}{',{0}' * 211}"),
        BLANK,
    ),
    "every limit, with many names": (
        f"@{'@'.join(BLANKS)} {COUNTED}+{added('{1}k', 184)}",
        BLANKS,
    ),
    "every limit, with dice": (
        f"{PADDING}{added('840d1' + ODD, 2)}+{added('d6', 308)}",
        BLANK,
    ),
    "every limit, with sides left out": (f"{PADDING}{COUNTED}+2D+{added('{1}k', 183)}", BLANK),
    "sides left out after blank names": (PADDING + added("1D", 333), BLANK),
    "a die for each digit": (added("d666", 200), None),
    "a search for doubts in each term": (added("d9r1", 200), None),
    "Avrae: sifted again and again": (added("999d999999" + "pl1ph1k>1kh9" * 2, 2), None, "avrae"),
    "Avrae: sifted and recast": (added("999d999999" + "pl1ph1mi9" * 3, 2), None, "avrae"),
    "Avrae: ranked again and again": (added("980d999999" + "eh1ral1" * 5, 2), None, "avrae"),
    "Avrae: a long run of ranks": ("1d999999eh550", None, "avrae"),
    "Avrae: sets in sets": (nested("(|,)k1", 31, added("(1)k1", 130)), None, "avrae"),
    "Avrae: one set, sifted ten times": (
        added("960d999999" + "eh1ral1" * 5, 2) + "+" + nested("(|)p2", 10, f"({'1,' * 425})"),
        None,
        "avrae",
    ),
    "Avrae: every limit": (
        f"{added('930d999999' + 'pl1ph1k>1kl999mi2' * 2, 2)}+{added('(d6)k1', 126)}",
        None,
        "avrae",
    ),
    "Roll20: compounded": ("640d999999!!>666666r1ro2sm+600d9!pr1mts", None, "roll20"),
    "Roll20: powers": ("+".join(["d999**.37"] * 10 + ["d6"] * 290), None, "roll20"),
    "Roll20: labels in a group": (
        f"{{{nested('(|)[]', 30, added('[[d6]]', 120) + '+d6')}}}>1",
        None,
        "roll20",
    ),
    "Roll20: every limit": (
        "".join(f"?{{{n}|}}" for n in range(99))
        + "@{a}" * 1600
        + f"{{{added('900d999999d', 2)}}}{'d' * 7}>1f1+{added('{d6}k', 159)}",
        BLANK,
        "roll20",
    ),
}
REFUSED = {
    "a doubt in each term": (added("d9x5", 200), None),
    "a doubt in the last term": (added("d9r1", 198) + "+d88", None),
    "doubts with many readings": (added("d9r1r2", 6), None),
    "doubts among names": (PADDING + added("d9x5", 140), BLANK),
    "one doubt after names": (PADDING + added("{d6}k", 160) + "+d88", BLANK),
    "short doubts after names": (PADDING + added("d9r1r2", 3), BLANK),
    "near misses after names": (PADDING + added("d9e9", 6), BLANK),
    "a near miss in each term": (added("d9e9", 40), None),
    "Avrae: a doubt in each term": (added("d%", 333), None, "avrae"),
    "Roll20: a doubt in each group": (added("{2d6}>7", 100), None, "roll20"),
    "Roll20: defaults": ("".join(f"?{{{n:x}|}}" for n in range(1150)) + "1", None, "roll20"),
    "tried in each dialect": ("2dd6+" + added("{d6}k", 19), None),
    "Roll20: open queries": ("?{a|" * 2000, None, "roll20"),
    "pools in counts, unfinished": (nested("(|)d1", 31, added("{0}", 214)) + "+", None),
    "a long value, often": ("@a" * 2000, {"a": "[]" * 2000}),
    "a long number, often": ("@a" * 4000, {"a": 5e-324}),
    "a fault after blank names": ("@a" * 4000 + "+", BLANK),
    "a missing name after blank names": ("@a" * 4000 + "@b", BLANK),
    "a misplaced blank after blank names": ("@a" * 4000 + "*@a", BLANK),
}
COSTLY = ACCEPTED | REFUSED


def each_of(number, text):
    return "".join(text.replace("N", str(each)) for each in range(number))


MESSAGES = {
    "blank lines": ("\n" * 8000, None),
    "lines of words": ("a\n" * 4000, None),
    "whispers": ("/w gm\n" * 1333, None),
    "semicolons": (";" * 8000, None),
    "one long sum": ("d6" + "\n+" * 3999, None),
    "brackets": ("[" * 4000 + "]" * 4000, None),
    "inline rolls": ("[[]]" * 2000, None),
    "long formulas": (each_of(8, added("{d6}k", 165) + "+N\n"), None),
    "long inline rolls": (each_of(8, f"[[{added('d6', 325)}+N]] a "), None),
    "long rolls, then a doubt": (each_of(8, added("d6", 325) + "+N\n") + "d6r1r2", None),
    "doubts": (each_of(60, added("d9r1r2", 6) + "+N\n"), None),
    "another dialect's rolls": (each_of(60, added("d6", 40) + "//1N\n"), None),
    "long values": (each_of(60, "@a+N\n"), {"a": added("{d6}k", 165)}),
    "queries": (each_of(1000, "?{N|1}"), None),
    "names in names": ("@{a}" * 2000, {a: f"@{{{b}}}" for a, b in pairwise("abcdefghijk")}),
    "queries in queries": ("?{a}" * 2000, {a: f"?{{{b}}}" for a, b in pairwise("abcdefghijk")}),
}


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("name", COSTLY)
def test_no_check_does_ten_times_the_work_of_the_reference(name, use):
    ratio = work(*COSTLY[name], use=use) / work(REFERENCE, use=reference_for(use))
    assert ratio <= MAX_RATIO


@pytest.mark.parametrize("name", MESSAGES)
def test_reading_a_message_does_no_more_work_than_eight_checks_may(name):
    assert work(*MESSAGES[name], use="message") / work(REFERENCE) <= MAX_RATIO_OF_A_MESSAGE


@pytest.mark.parametrize("name", ACCEPTED)
def test_the_costly_checks_are_rolled_to_their_end(name):
    _, check = admitted(*ACCEPTED[name])
    assert rollseal.roll(check, seed=bytes(32)).outcome.void is None


@pytest.mark.parametrize("name", REFUSED)
def test_the_costly_refusals_get_past_the_limit_on_bytes(name):
    with pytest.raises(rollseal.CheckError, match=r"^formula|^The formula is"):
        admitted(*REFUSED[name])


@pytest.mark.parametrize(
    "wrap", ["(|)d1", "0d(|)", "{|}", "{|}k", "abs(|)", "-(|)[]", "(0+|)", "0d6k(|)"]
)
def test_brackets_add_to_the_work_and_never_multiply_it(wrap):
    def work_of_terms(depth):
        many, few = (work(nested(wrap, depth, added("{0}", terms))) for terms in (100, 50))
        return many - few

    assert work_of_terms(31) <= work_of_terms(1)


def test_a_name_is_looked_at_once_however_often_it_is_used():
    reads = []

    class Watched(UserDict):
        def __getitem__(self, name):
            reads.append(name)
            return super().__getitem__(name)

    with suppress(rollseal.CheckError):
        source.parse("@a+" * 100, Watched(a="1[]"), FOUNDRY)
    assert reads == ["a"]


def test_a_text_that_is_too_long_is_never_built():
    tracemalloc.start()
    try:
        with pytest.raises(rollseal.CheckError, match="8,000,000 characters"):
            source.parse("@a" * 2000, {"a": "[]" * 2000}, FOUNDRY)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 1_000_000


def test_the_search_of_a_comment_never_runs_from_one_line_into_the_next():
    assert grammar._MORE_FORMULA.search("\n" * 900 + " +1").start() == 899


@pytest.mark.parametrize(
    ("formula", "data"),
    [
        ("@" + "a." * 3000 + "a", reduce(lambda inner, _: {"a": inner}, range(300), {})),
        ("@" + "." * 8000, {"a": 1}),
        ("@a" * 128_000, {"a": 1}),
    ],
    ids=["deep data", "only dots", "far too long"],
)
def test_looking_up_a_python_callers_data_is_bounded_too(formula, data):
    assert work(formula, data) / work(REFERENCE) <= MAX_RATIO
