"""What a ledger shows of its cuts, and what people are told."""

import random

import pytest

import rollseal
from rollseal.ledger.fold import Ledger
from rollseal.ledger.receipts import examine
from rollseal.ledger.stakes import Stakes
from tests.support import vectors
from tests.support.forge import BEN, DECLARATION_TRICKS, KEY, Forge

POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 9, "difficulty": 25}
KNOWN = vectors("ledgers")["cuts"]
HONEST = KNOWN["ledgers"][0]["export"]
MARKS = {
    **dict.fromkeys([5, 7, 9, 11, 12], "Cut by Ana Núñez"),
    14: "Not cut",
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


def test_neither_accepting_nor_rolling_it_later_hides_a_discarded_result(forge):
    first = forge.post(forge.declared(POOL, cutter=BEN)())
    forge.declared(cutter=BEN, after=first, choice={"type": "reroll", "die": 0})
    accepted = forge.post(forge.record(after=first, choice={"type": "accept"}))
    disliked = forge.declared(cutter=BEN)
    kept = forge.post(forge.declared(cutter=BEN)())
    forge.post(disliked())
    cuts = cuts_of(forge.receipts)
    assert {str(cuts[each["seq"]]) for each in (accepted, kept)} == {"Cut by Ben, after 1 unrolled"}


def secret_roll(forge, check="1d20"):
    return forge.post(forge.declared(check, cutter=BEN, visibility="gm")())


def test_a_secret_roll_neither_wipes_the_count_nor_adds_to_it(forge):
    forge.declared(cutter=BEN)
    first = secret_roll(forge, POOL)
    reroll = {"after": first, "choice": {"type": "reroll", "die": 0}}
    forge.post(forge.declared(cutter=BEN, visibility="gm", **reroll)())
    for _ in range(2):
        forge.post(forge.declared(cutter=BEN)())
    marks = [str(cut) for cut in cuts_of(forge.receipts).values()]
    assert marks == [*["Cut by Ben, after 1 unrolled"] * 3, "Cut by Ben"]


@pytest.mark.parametrize("seed", range(10))
def test_the_count_is_its_literal_description(forge, seed):
    chance, waiting, counted, expected = random.Random(seed), [], [], []
    for _ in range(60):
        if not waiting or chance.random() < 0.55:
            visibility = chance.choice(["public", *["gm"] * 6])
            waiting.append(make := forge.declared(cutter=BEN, visibility=visibility))
            counted.append(make)
            continue
        record = forge.post((make := waiting.pop(chance.randrange(len(waiting))))())
        counted = [each for each in counted if each is not make]
        expected.append(len(counted))
        if record["visibility"] == "public":
            counted = []
    assert [cut.unrolled for cut in cuts_of(forge.receipts).values()] == expected


def test_a_long_run_of_secret_rolls_is_read_back_once(forge, monkeypatch):
    forge.declared(cutter=BEN)
    for _ in range(200):
        secret_roll(forge)
    asked, declaration_of = [], Stakes.declaration_of
    monkeypatch.setattr(
        Stakes, "declaration_of", lambda *given: asked.append(given) or declaration_of(*given)
    )
    assert rollseal.audit(forge.receipts, KEY).ok
    assert len(asked) < 200 * 10


@pytest.mark.parametrize(("between", "sealed"), [(49, 2), (50, 0)])
def test_sealed_rolls_count_within_fifty_entries_of_any_step(forge, between, sealed):
    def pad(entries):
        for _ in range(entries):
            forge.post(forge.record() | {"seat": BEN, "visibility": "gm"})

    forge.post(forge.record() | {"visibility": "gm"})
    pad(between)
    first = forge.post(forge.record(POOL) | {"visibility": "gm"})
    pad(60)
    accepted = forge.post(forge.record(after=first, choice={"type": "accept"}))
    pad(between)
    forge.post(forge.record() | {"visibility": "blind"})
    forge.reveal(accepted)
    assert cuts_of(forge.receipts)[len(forge.receipts)].sealed_nearby == sealed
