"""What a ledger shows of its cuts, and what people are told."""

import pytest

import rollseal
from rollseal.ledger.cuts import who_could_steer
from rollseal.ledger.fold import Ledger
from rollseal.ledger.receipts import examine
from rollseal.ledger.records import roll_shown
from tests.support import vectors
from tests.support.forge import BEN, DECLARATION_TRICKS, KEY, Forge

POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 9, "difficulty": 25}
KNOWN = vectors("ledgers")["cuts"]
HONEST = KNOWN["ledgers"][0]["export"]
MARKS = {
    **dict.fromkeys([5, 7, 9, 11, 12], "Cut by Ana Núñez"),
    14: "Not cut: no word from Ana Núñez",
    16: "Not cut",
}


@pytest.fixture
def forge():
    forge = Forge()
    forge.notice("seat-created", BEN)
    return forge


def cuts_of(receipts, key=KEY, order=1):
    ledger, entries = Ledger(), [examine(each, bytes.fromhex(key)) for each in receipts]
    for entry in entries[::order]:
        ledger.add(entry, entry.place)
    return {each.place.seq: cut for each in entries if (cut := ledger.cut_of(each))}


@pytest.mark.parametrize("order", [1, -1])
def test_the_marks_of_a_known_ledger(order):
    cuts = cuts_of(HONEST, KNOWN["key"], order)
    assert {seq: str(cut) for seq, cut in cuts.items() if seq < 20} == MARKS
    assert [(cuts[seq].state, cuts[seq].unrolled) for seq in (20, 21)] == [
        ("overtaken", 2),
        ("overtaken", 0),
    ]


def test_an_audit_counts_each_state_and_tests_their_luck_apart():
    report = rollseal.audit(HONEST, KNOWN["key"])
    [gm] = report.cuts
    assert (gm.cut, gm.overtaken, gm.lapsed, gm.uncut, gm.unrolled) == (4, 2, 1, 1, 1)
    assert [each.state for each in report.fairness.by_cut] == [
        "cut",
        "overtaken",
        "lapsed",
        "uncut",
    ]
    assert sum(each.dice for each in report.fairness.by_cut) == report.fairness.seats[0].dice


@pytest.mark.parametrize("trick", DECLARATION_TRICKS)
def test_a_declaration_that_no_honest_server_would_sign(forge, trick):
    DECLARATION_TRICKS[trick](forge)
    report = rollseal.audit(forge.receipts, KEY)
    assert (report.code, report.seq) == ("bad_declaration", len(forge.receipts))


def test_a_roll_is_as_cut_as_its_weakest_step_but_for_accept(forge):
    first = forge.post(forge.declared(POOL, cutter=BEN)())
    forge.post(forge.record(after=first, choice={"type": "accept"}))
    first = forge.post(forge.record(POOL))
    forge.post(forge.declared(cutter=BEN, after=first, choice={"type": "reroll", "die": 0})())
    assert [cut.state for cut in cuts_of(forge.receipts).values()] == [
        "cut",
        "cut",
        "uncut",
        "uncut",
    ]


def test_a_cut_is_not_claimed_while_an_entry_before_the_roll_is_unseen(forge):
    make = forge.declared(cutter=BEN)
    forge.post(forge.record() | {"seat": BEN})
    forge.post(make())
    assert cuts_of(forge.receipts)[5].state == "cut"
    for unseen in (3, 4):
        assert 5 not in cuts_of(
            [each for seq, each in enumerate(forge.receipts, 1) if seq != unseen]
        )


def test_only_a_cut_roll_is_said_to_need_a_third_hand():
    for seq, found in cuts_of(HONEST, KNOWN["key"]).items():
        record = rollseal.verify(HONEST[seq - 1], KNOWN["key"])
        record = roll_shown(record) or record
        for cut in (None, found):
            told, is_cut = who_could_steer(record, cut), bool(cut and cut.state == "cut")
            assert ("would all have had to work together" in told) == is_cut
            assert (f"if {record.seat.name} is the host" in told) != is_cut


def test_neither_accepting_nor_rolling_it_later_hides_a_discarded_result(forge):
    first = forge.post(forge.declared(POOL, cutter=BEN)())
    forge.declared(cutter=BEN, after=first, choice={"type": "reroll", "die": 0})
    accepted = forge.post(forge.record(after=first, choice={"type": "accept"}))
    disliked = forge.declared(cutter=BEN)
    kept = forge.post(forge.declared(cutter=BEN)())
    forge.post(disliked())
    cuts = cuts_of(forge.receipts)
    assert {str(cuts[each["seq"]]) for each in (accepted, kept)} == {"Cut by Ben, after 1 unrolled"}
