"""What a ledger shows of its calls, closes and follow-ups."""

import pytest

import rollseal
from rollseal.ledger.fold import Ledger
from rollseal.ledger.receipts import examine
from rollseal.ledger.standings import standings_of
from tests.support import calls, vectors
from tests.support.calls import CALL_TRICKS, TRICKS_AGAINST_THE_RULES
from tests.support.forge import ANA, BEN, KEY

TRICKS = CALL_TRICKS | TRICKS_AGAINST_THE_RULES


def folded(receipts, key=KEY):
    ledger = Ledger()
    for entry in (examine(each, bytes.fromhex(key)) for each in receipts):
        ledger.add(entry, entry.place)
    return ledger


def standings(receipts, key=KEY):
    return standings_of(rollseal.verify(receipts[3], key), folded(receipts, key))


@pytest.mark.parametrize("name", TRICKS)
def test_an_audit_finds_each_breach(name):
    TRICKS[name](forge := calls.table())
    report = rollseal.audit(forge.receipts, KEY)
    assert report.code == "bad_call", report.message


def test_an_honest_ledger_holds_in_any_order_and_from_any_point():
    calls.honest(forge := calls.table())
    report = rollseal.audit(forge.receipts, KEY)
    assert (report.code, report.unchecked) == (None, 2)
    for start in range(0, len(forge.receipts), 2):
        seen = [*forge.receipts[start:], *forge.receipts[::-1], *forge.receipts]
        assert folded(seen).calls.close_of(4).seq == 14


def test_a_moved_target_is_found_by_a_reader_who_goes_backwards():
    forge = calls.table()
    calls.close(forge, calls.call(forge, target=12), target=19)
    with pytest.raises(rollseal.VerificationError, match="not the one"):
        folded(forge.receipts[::-1])


def test_only_a_gm_calls_and_closes():
    calls.call(forge := calls.table(), seat=BEN)
    assert rollseal.audit(forge.receipts, KEY).code == "bad_seat"
    calls.close(forge := calls.table(), calls.call(forge), seat=BEN)
    assert rollseal.audit(forge.receipts, KEY).code == "bad_seat"


@pytest.mark.parametrize("check", [{"skill": 1}, {"kind": "formula", "formula": 2**60}])
def test_a_call_that_readers_could_differ_on_is_unsupported(check):
    calls.call(forge := calls.table(), check)
    assert rollseal.audit(forge.receipts, KEY).code == "unsupported"


def test_the_standings_of_a_known_ledger():
    known = vectors("ledgers")["calls"]
    export = known["ledgers"][0]["export"]
    found = standings(export, known["key"])
    assert [(each.record.seq, each.score, each.rank, each.reached) for each in found.answers] == [
        (6, 26, 1, True),
        (10, 25, 2, True),
        (8, 21, 3, False),
        (13, 15, 4, False),
    ]
    assert (found.target, found.closed_by, found.waiting, found.stopped) == (24, 14, (), ())
    early = standings(export[:12], known["key"])
    assert (early.target, [seat.name for seat in early.waiting]) == (None, ["Bo"])
    assert {each.reached for each in early.answers} == {None}


def test_equal_scores_share_a_rank_and_a_void_roll_has_none():
    of = calls.call(forge := calls.table(), {"kind": "formula"}, target=5)
    for actor, formula in zip("abcd", ["1/(1d1-1)", "4", "5", "5"], strict=True):
        calls.answer(forge, of, formula, ANA, actor=actor)
    assert [(e.record.actor, e.rank, e.reached) for e in standings(forge.receipts).answers] == [
        ("c", 1, True),
        ("d", 1, True),
        ("b", 3, False),
        ("a", None, None),
    ]


def test_a_revealed_step_has_no_rank_while_a_seal_may_hide_a_later_one():
    of = calls.call(forge := calls.table(), target=5)
    latest = calls.choose(forge, first := calls.answer(forge, of, visibility="gm"))
    for step in (first, latest):
        [unseen] = standings(forge.receipts).answers
        assert (unseen.score, unseen.rank, unseen.reached) == (None, None, None)
        forge.reveal(step)
    [seen] = standings(forge.receipts).answers
    assert (seen.score, seen.rank) == (latest["roll"]["outcome"]["total"], 1)


@pytest.mark.parametrize(("seat", "fault"), [(BEN, "bad_parent"), (ANA, None)])
def test_only_a_gm_can_continue_a_blind_roll(seat, fault):
    calls.a_blind_roll_continued(forge := calls.table(), seat)
    assert rollseal.audit(forge.receipts, KEY).code == fault


@pytest.mark.parametrize("case", vectors("ledgers")["characters"]["standings"])
def test_who_is_awaited_and_what_is_told_of_the_target(case):
    export = vectors("ledgers")["characters"]["ledgers"][0]["export"]
    found = standings(export[: case["after"]])
    assert {str(each.record.seq): each.verdict for each in found.answers} == case["verdicts"]
    assert [each.id for each in found.waiting] == case["waiting"]
    assert {seat: list(names) for seat, names in found.waiting_as.items()} == case["waiting_as"]
