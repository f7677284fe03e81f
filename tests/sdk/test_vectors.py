"""Known answers from an independent implementation."""

import itertools
import json
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rollseal
from rollseal.dice.stream import Dice
from tests.support import ledger_vectors, vectors
from tests.support.strategies import seeds

RECEIPTS = vectors("receipts")


def named(cases, field="name"):
    return pytest.mark.parametrize("case", cases, ids=[case[field] for case in cases])


@named(vectors("dice")["streams"])
def test_dice(case):
    dice = Dice(bytes.fromhex(case["seed"]))
    assert [[sides, dice.draw(sides)] for sides, _ in case["dice"]] == case["dice"]


def literal_faces(seed, dice):
    """The stream just as docs/records.md words it."""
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
    roll = json.loads(rollseal.to_json(rollseal.roll(case["formula"], seed=case["seed"])))
    assert roll["steps"][0]["dice"] == case["dice"]
    assert repr(roll["outcome"]["total"]) == repr(case["total"])
    for rev in (1, 2):  # Both read these alike.
        assert rollseal.replay(rollseal.from_json(json.dumps(roll | {"rev": rev}))).rev == rev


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
