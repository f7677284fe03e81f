"""Known answers, which the JavaScript client's tests read too."""

import itertools
import json
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import convert
from msgspec.structs import astuple

import rollseal
from rollseal import Cut, Mine
from rollseal.dice.stream import Dice
from rollseal.wording import text
from tests.sdk.formulas.rolling import stored
from tests.support import ledger_vectors, vectors
from tests.support.derived import KNOWN, approximately, derived, receipts_for
from tests.support.strategies import seeds

RECEIPTS, VERDICTS = vectors("receipts"), vectors("verdicts")


def named(cases, field="name"):
    return pytest.mark.parametrize("case", cases, ids=[case[field] for case in cases])


@named(vectors("dice")["streams"])
def test_dice(case):
    dice = Dice(bytes.fromhex(case["seed"]))
    assert [[sides, dice.draw(sides)] for sides, _ in case["dice"]] == case["dice"]


def literal_faces(seed, dice):
    """The stream just as docs/programming/records.md words it."""
    blocks = (sha256(seed + i.to_bytes(4, "big")).digest() for i in itertools.count())
    words = (
        int.from_bytes(block[at : at + 4], "big") for block in blocks for at in range(0, 32, 4)
    )
    return [1 + next(w for w in words if w < 2**32 - 2**32 % sides) % sides for sides in dice]


@given(
    seeds, st.lists(st.tuples(st.integers(0, 20), st.integers(1, 20) | st.integers(2**31, 2**32)))
)
def test_the_stream_is_its_literal_description(seed, terms):
    dice = Dice(seed)
    faces = [face for number, sides in terms for face in dice.draw_many(number, sides)]
    assert faces == literal_faces(seed, [sides for number, sides in terms for _ in range(number)])


@pytest.mark.parametrize("case", vectors("rolls")["rolls"])
def test_rolls(case):
    first, *later = case["steps"]
    roll = rollseal.roll(case["check"], seed=first["seed"])
    for step in later:
        roll = rollseal.choose(roll, step["choice"], seed=step["seed"])
    assert rollseal.to_json(roll) == json.dumps(case, separators=(",", ":"))
    assert rollseal.replay(rollseal.from_json(json.dumps(case))) == roll


@named(vectors("formulas")["rolls"], "formula")
def test_formulas(case):
    for rev in (1, 2, 3):  # All read these alike.
        signed = rollseal.to_json(stored(rollseal.Formula(case["formula"]), rev, case["seed"]))
        roll = json.loads(signed)
        assert roll["steps"][0]["dice"] == case["dice"]
        assert repr(roll["outcome"]["total"]) == repr(case["total"])
        assert rollseal.replay(rollseal.from_json(signed)).rev == rev


@pytest.mark.parametrize("formula", vectors("formulas")["refused"])
def test_refused_formulas(formula):
    with pytest.raises(rollseal.CheckError, match="column"):
        rollseal.roll(formula)


@named(RECEIPTS["receipts"])
def test_receipts(case):
    if case["fault"] is None:
        assert rollseal.verify(case["receipt"], RECEIPTS["key"]).table == "t1"
    else:
        with pytest.raises(rollseal.VerificationError) as raised:
            rollseal.verify(case["receipt"], RECEIPTS["key"])
        assert raised.value.code == case["fault"]


@named(ledger_vectors())
def test_ledgers(case):
    report = rollseal.audit(case["export"], case["key"], holding=case["holding"])
    assert (report.ok, report.code) == (case["fault"] is None, case["fault"])


@named(KNOWN["readings"])
def test_cuts_links_and_standings(case):
    assert derived(receipts_for(case), KNOWN["key"]) == case["entries"]


@named(VERDICTS["cases"])
def test_verdicts(case):
    record = rollseal.verify(VERDICTS["receipts"][case["roll"]], VERDICTS["key"])
    cut, mine = convert(case["cut"], Cut | None), convert(case["mine"], Mine | None)
    words = rollseal.who_could_steer(record, cut, mine=mine, role=case["role"])
    assert words == f"{case['words']} {VERDICTS['ending']}"
    assert (cut and str(cut)) == case["mark"]
    assert rollseal.may_be_green(record, cut, mine) == case["green"]


def test_who_cut_whose_rolls():
    report = rollseal.audit([each.partition("~")[0] for each in KNOWN["receipts"]], KNOWN["key"])
    counted = {f"{each.roller.id} {each.cutter.id}": each.cuts for each in report.cutters}
    assert counted == KNOWN["cutters"]


def test_the_tally():
    report = rollseal.audit([each.partition("~")[0] for each in KNOWN["receipts"]], KNOWN["key"])
    fairness = report.fairness
    lucks = [
        [each.seat.name, each.state, each.dice, each.luck, each.p_value, each.suspicious]
        for seat in fairness.seats
        for each in (seat, *fairness.by_cut)
        if each.seat == seat.seat
    ]
    assert {
        "dice": [[die.sides, die.dice, die.p_value, die.suspicious] for die in fairness.dice],
        "lucks": lucks,
        "rolls": {each.seat.name: list(astuple(each)[1:]) for each in report.cuts},
        "unchecked": report.unchecked,
    } == approximately(KNOWN["tally"])


@pytest.mark.parametrize(("name", "cases"), vectors("wording").items(), ids=vectors("wording"))
def test_quoting_and_numbers(name, cases):
    write, more = getattr(text, name), ["roll"] if name == "count" else []
    assert [[given, write(given, *more)] for given, _ in cases] == cases
