import json

import pytest

import rollseal
from tests.support.forge import BEN, KEY, SEAT_TRICKS, Forge, b64, sign

POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 9, "difficulty": 25}
REROLL = {"type": "reroll", "die": 0}


@pytest.fixture
def ledger():
    return Forge()


def verdict(ledger, **options):
    report = rollseal.audit(iter(ledger.receipts), KEY, **options)
    return report.code, report.seq


def secret_pair(ledger, **forged):
    parent = ledger.post(ledger.record(POOL) | {"visibility": "gm"}, opened=False)
    told = parent | forged
    return parent, ledger.post(ledger.record(after=told, choice=REROLL), opened=False)


def test_each_die_counts_once(ledger):
    record = ledger.post(ledger.record(POOL) | {"visibility": "gm"})
    ledger.reveal(record)
    for _ in range(3):
        record = ledger.post(ledger.record(after=record, choice=REROLL))
    report = rollseal.audit(ledger.receipts, KEY)
    assert (report.ok, report.entries, report.unchecked) == (True, 6, 0)
    assert [(die.sides, die.dice, die.p_value) for die in report.fairness.dice] == [(20, 8, None)]


@pytest.mark.parametrize(("order", "left_by_one"), [(1, 1), (-1, 0)])
def test_each_revealed_die_counts_once_whichever_step_shows_it(ledger, order, left_by_one):
    unchecked, steps = [], secret_pair(ledger)
    dice = sum(len(step["dice"]) for step in steps[-1]["roll"]["steps"])
    for record in steps[::order]:
        ledger.reveal(record)
        report = rollseal.audit(ledger.receipts, KEY)
        unchecked.append((report.code, report.unchecked))
        assert report.unchecked or sum(die.dice for die in report.fairness.dice) == dice
    assert unchecked == [(None, left_by_one), (None, 0)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_secret_child_that_lies_about_its_parent_is_caught_once_both_are_open(ledger, order):
    easier = rollseal.to_json(
        rollseal.roll(
            POOL | {"difficulty": 1}, seed=Forge().record(POOL)["roll"]["steps"][0]["seed"]
        )
    )
    for record in secret_pair(ledger, roll=json.loads(easier))[::order]:
        ledger.reveal(record)
    assert verdict(ledger) == ("bad_parent", 5)


@pytest.mark.parametrize(
    "forged", [{"seat": BEN}, {"parent": None}, {"parent": 1}, {"parent": 9}, {"label": "x"}]
)
def test_a_child_must_match_its_parent(ledger, forged):
    ledger.notice("seat-created", BEN)
    parent = ledger.post(ledger.record(POOL))
    ledger.post(ledger.record(after=parent, choice=REROLL) | forged)
    assert verdict(ledger) == ("bad_parent", 4)


def test_a_secret_can_not_be_spent_again_under_a_new_ticket_id(ledger):
    secret = ledger.secret()
    ledger.post(ledger.record(secret=secret) | {"visibility": "blind"}, opened=False)
    again = ledger.record(secret=secret)
    again["proofs"][0]["ticket"] = "f" * 32 + again["proofs"][0]["ticket"][32:]
    ledger.post(again)
    assert verdict(ledger) == ("reused_ticket", 3)


def test_only_a_sealed_roll_can_be_revealed_and_only_once(ledger):
    record = ledger.post(ledger.record() | {"visibility": "gm"})
    ledger.reveal(record)
    ledger.reveal(record)
    assert verdict(ledger) == ("bad_reveal", 4)
    public = Forge()
    public.add("reveal", of=2, opening=b64(public.post(public.record())))
    assert verdict(public) == ("bad_reveal", 3)


def test_an_export_must_start_at_the_beginning(ledger):
    ledger.post(ledger.record())
    del ledger.receipts[0]
    assert verdict(ledger) == ("gap", 1)


def test_blank_lines_and_line_ends_are_passed_over(ledger):
    assert rollseal.audit(["", f"\ufeff{ledger.receipts[0]}\r\n", "\n"], KEY).entries == 1


@pytest.mark.parametrize(
    "kept", ["nonsense", sign(Forge().record() | {"table": "t2"})], ids=["bad", "foreign"]
)
def test_a_bad_kept_receipt_is_not_the_ledgers_fault(ledger, kept):
    with pytest.raises(rollseal.InputError, match="kept receipt"):
        verdict(ledger, holding=[kept])


@pytest.mark.parametrize("export", [[], "one string", None])
def test_an_export_must_be_some_receipts(export):
    with pytest.raises(rollseal.InputError):
        rollseal.audit(export, KEY)


def of_kind(record, kind, **roll):
    bare = {"check": {"kind": kind, "edge": 2}, "outcome": {"kind": kind, "choices": []}}
    return record | {"roll": record["roll"] | bare | roll}


def test_a_third_partys_kind_is_unchecked_but_its_dice_count(ledger):
    ledger.post(of_kind(ledger.record("3d6"), "acme.d20"))
    report = rollseal.audit(ledger.receipts, KEY, holding=ledger.receipts)
    assert (report.ok, report.unchecked, report.not_installed) == (True, 1, {"acme.d20": 1})
    assert report.fairness.dice[0].dice == 3
    with pytest.raises(rollseal.VerificationError, match="The dice hold") as raised:
        rollseal.verify(ledger.receipts[-1], KEY)
    assert (raised.value.code, raised.value.seq) == ("unsupported", 2)


@pytest.mark.parametrize(
    "unreadable",
    [
        lambda ledger: ledger.add("chat", words="hello"),
        lambda ledger: ledger.post(ledger.record() | {"v": 2}),
        lambda ledger: ledger.post(of_kind(ledger.record(), "poker")),
        lambda ledger: ledger.receipts.append(sign([])),
    ],
)
def test_an_audit_goes_on_past_what_it_can_not_read(ledger, unreadable):
    unreadable(ledger)
    ledger.post(ledger.record())
    assert verdict(ledger) == ("unsupported", 2)
    assert rollseal.audit(ledger.receipts, KEY).entries == 3
    ledger.post(ledger.record() | {"seat": BEN})
    assert verdict(ledger) == ("bad_seat", 4)
    del ledger.receipts[2]
    assert verdict(ledger) == ("gap", 3)


def test_a_notice_that_can_not_be_read_may_have_made_a_seat(ledger):
    ledger.notice("seat-created", BEN, v=2)
    ledger.post(ledger.record() | {"seat": BEN})
    assert verdict(ledger) == ("unsupported", 2)


@pytest.mark.parametrize("trick", SEAT_TRICKS.values(), ids=SEAT_TRICKS)
def test_an_entry_that_its_seat_could_not_make(ledger, trick):
    ledger.notice("seat-created", BEN)
    trick(ledger)
    assert verdict(ledger) == ("bad_seat", 3)


def test_every_earlier_step_is_held_to_the_sealed_entry_that_made_it(ledger):
    first = ledger.post(ledger.record(POOL) | {"visibility": "gm"}, opened=False)
    unmade = ledger.record(POOL) | {"visibility": "gm", "seq": first["seq"]}
    second = ledger.post(ledger.record(after=unmade, choice=REROLL), opened=False)
    ledger.post(ledger.record(after=second, choice=REROLL))
    assert verdict(ledger) == ("bad_parent", 4)
