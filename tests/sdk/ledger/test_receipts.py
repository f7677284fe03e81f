import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rollseal
from tests.support.forge import KEY, Forge, b64, payload, sign
from tests.support.pastes import DAMAGED_RECEIPTS, PASTED_RECEIPTS, wrapped

POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 7, "difficulty": 25}


def continued(visibility="public"):
    ledger = Forge()
    first = ledger.post(ledger.record(POOL) | {"visibility": visibility})
    record = ledger.post(ledger.record(after=first, choice={"type": "reroll", "die": 0}))
    return record, ledger.receipts[-1]


RECORD, RECEIPT = continued()
SECRET_RECORD, SEALED = continued("gm")


def fault(receipt):
    with pytest.raises(rollseal.VerificationError) as raised:
        rollseal.verify(receipt, KEY)
    return raised.value.code


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from leaves(value[key], (*path, key))
    else:
        yield path


def changed(record, path, by):
    holder = copy = json.loads(json.dumps(record))
    for key in path[:-1]:
        holder = holder[key]
    match old := holder[path[-1]]:
        case bool():
            holder[path[-1]] = not old
        case str():
            holder[path[-1]] = old[:-1] + "0123456789".replace(old[-1:] or "x", "")[by % 9]
        case _:
            holder[path[-1]] = (old or 0) + by
    return copy


@settings(max_examples=5)
@given(st.integers(1, 9))
def test_changing_any_signed_field_is_caught(by):
    header, _, signature = RECEIPT.split(".")
    for path in leaves(RECORD):
        assert fault(f"{header}.{b64(changed(RECORD, path, by))}.{signature}") == "bad_signature"
    for path in leaves(SECRET_RECORD):
        assert (
            fault(f"{SEALED.partition('~')[0]}~{b64(changed(SECRET_RECORD, path, by))}")
            == "bad_opening"
        )


def test_not_even_the_signer_can_change_the_dice_their_source_or_the_outcome():
    codes = {
        path: fault(sign(changed(RECORD, path, 1)))
        for path in leaves(RECORD)
        if path[0] in ("roll", "proofs")
    }
    assert codes["proofs", 1, "secret"] == codes["proofs", 0, "ticket"] == "bad_commitment"
    assert codes["proofs", 0, "nonce"] == codes["roll", "steps", 1, "seed"] == "bad_seed"
    assert codes["roll", "steps", 0, "dice", 2, 1] == "bad_dice"
    assert (
        codes["roll", "check", "characteristic"]
        == codes["roll", "outcome", "total"]
        == "bad_outcome"
    )
    assert fault(sign(RECORD | {"proofs": RECORD["proofs"][:1]})) == "bad_commitment"


@given(st.integers(0, len(SEALED) - 1), st.sampled_from("A.~-_ é="))
def test_a_damaged_receipt_never_passes_as_something_else(at, character):
    try:
        record = rollseal.verify(SEALED[:at] + character + SEALED[at + 1 :], KEY)
    except rollseal.VerificationError:
        return
    assert record == rollseal.verify(SEALED, KEY)


def test_receipts_as_people_paste_them():
    for pasted, receipt in PASTED_RECEIPTS:
        assert rollseal.verify(pasted, f" {KEY.upper()}\n") == rollseal.verify(receipt, KEY), pasted


def test_a_damaged_copy_is_told_its_cause():
    for pasted, code, reason, words in DAMAGED_RECEIPTS:
        with pytest.raises(rollseal.VerificationError, match=words) as raised:
            rollseal.verify(pasted, KEY)
        assert (raised.value.code, raised.value.reason) == (code, reason), pasted


@pytest.mark.parametrize(
    ("receipt", "code"),
    [
        ("", "malformed"),
        ("a.b.c", "malformed"),
        (f"{b64(b'[' * 3000)}.e30.", "malformed"),
        (f"{RECEIPT}\n{SEALED}", "malformed"),
        ("A" * 300_000, "malformed"),
        (RECEIPT[:-4], "bad_signature"),
        (sign(RECORD, alg="none"), "bad_signature"),
        (sign(RECORD, crit=["b64"]), "unsupported"),
        (sign(RECORD | {"type": "chat"}), "unsupported"),
        (sign(b"[" * 3000), "unsupported"),
        (sign(RECORD | {"roll": RECORD["roll"] | {"rev": 2}, "proofs": []}), "bad_commitment"),
        (f"{RECEIPT}~{b64(RECORD)}", "bad_opening"),
        (sign(Forge().stamp("reveal") | {"of": 1, "opening": "é"}), "bad_opening"),
        (Forge().reveal(changed(SECRET_RECORD, ("roll", "outcome", "total"), 1)), "bad_outcome"),
    ],
    ids=range(14),
)
def test_faults(receipt, code):
    assert fault(receipt) == code


@pytest.mark.parametrize("field", ["table", "seq", "prev", "time", "nonce"])
def test_an_opening_must_agree_with_its_seal(field):
    sealed = changed(payload(SEALED), (field,), 1)
    assert fault(f"{sign(sealed)}~{b64(SECRET_RECORD)}") == "bad_opening"


def test_words_after_a_receipt_are_not_taken_for_its_signature():
    assert rollseal.verify(f"{wrapped(RECEIPT)}\nthanks", KEY) == rollseal.verify(RECEIPT, KEY)
    assert fault(f"{RECEIPT}AA") == "bad_signature"


@pytest.mark.parametrize("lie", [{"table": "t2"}, {"seq": 77}, {"visibility": "public"}])
def test_a_reveal_must_be_of_the_entry_that_it_names(lie):
    assert fault(Forge().add("reveal", of=3, opening=b64(SECRET_RECORD | lie))) == "bad_opening"


def test_two_steps_can_not_share_a_ticket():
    ledger = Forge()
    first = ledger.record(POOL, secret=bytes(32))
    again = ledger.record(after=first, choice={"type": "reroll", "die": 0}, secret=bytes(32))
    assert fault(sign(again)) == "bad_commitment"
    assert fault(sign(first | {"proofs": [], "roll": first["roll"] | {"steps": []}})) == "bad_dice"


def test_a_sealed_receipt_is_valid_and_says_that_it_is_sealed():
    record = rollseal.verify(SEALED.partition("~")[0], KEY)
    assert isinstance(record, rollseal.SealedRecord)
    assert "sealed" in str(record)


def test_a_bad_key_is_wrong_input_and_an_invite_is_not_repeated():
    with pytest.raises(rollseal.InputError, match="key is an invite, but must be 64 hex"):
        rollseal.verify(RECEIPT, f"http://host/#token=hush&key={KEY}")
