"""The client's own arithmetic, against the vectors, the standard library and the JSON Schemas."""

import hashlib
import hmac

import pytest

import rollseal
from tests.support import calls, ledger_vectors, vectors
from tests.support.forge import BEN, DECLARATION_TRICKS, KEY, SEAT_TRICKS, Forge, b64, sign
from tests.support.pastes import (
    DAMAGED_RECEIPTS,
    ESCAPED_INVITES,
    INVITE,
    PASTED_INVITES,
    PASTED_RECEIPTS,
)

RECEIPTS = vectors("receipts")
POOL = {"kind": "victory-pool", "characteristic": 5, "skill": 8, "difficulty": "tough"}
VERIFY_ALL = "return Promise.all(receipts.map((receipt) => verify(receipt, key)));"
FOLD = """const { Ledger } = await import("./client/ledger.mjs");
  const { witness } = await import("./client/entries.mjs");
  const ledger = Object.assign(new Ledger(), { table: "t1" });
  const fault = await faultOf(async () => {
    for (const [at, receipt] of receipts.entries()) {
      const { record } = await witness(ledger, key, { receipt }, { due: at + 1 });
      if (!record) throw new rollseal.RollsealError("unsupported", "It is in its place, unread.");
    }
    for (const receipt of kept) await witness(ledger, key, { receipt });
  });
  return fault?.split(":")[0] ?? null;"""


async def test_sha256_and_hmac_at_every_length_around_a_block(js):
    messages = [bytes((7 * i + size) % 256 for i in range(size)) for size in [*range(200), 5000]]
    hashes, macs, of_text = await js(
        """const { hmac } = await import("./client/sha256.mjs");
        const all = messages.map((message) => Uint8Array.from(message));
        const macs = all.map((each) => [...hmac(each, all[70])]);
        return [all.map(sha256), macs, sha256("Núñez 🎲")];""",
        messages=[list(each) for each in messages],
    )
    assert hashes == [hashlib.sha256(each).hexdigest() for each in messages]
    assert macs == [list(hmac.digest(each, messages[70], "sha256")) for each in messages]
    assert of_text == hashlib.sha256("Núñez 🎲".encode()).hexdigest()


async def test_odd_receipts_get_the_same_fault_as_from_python(js):
    forge = Forge()
    record = forge.record("2d6")
    roll, (step,), good = record["roll"], record["roll"]["steps"], sign(record)
    secret = record | {"visibility": "gm"}
    first = forge.record(POOL, secret=bytes(32))
    again = forge.record(after=first, choice={"type": "reroll", "die": 0}, secret=bytes(32))
    renamed = "0" * 32 + first["proofs"][0]["ticket"][32:]
    receipts = [
        sign(record, typ="JWT"),
        sign(record, alg="none"),
        sign([record]),
        sign(record | {"proofs": []}),
        sign(record | {"proofs": [], "roll": roll | {"steps": []}}),
        sign(record | {"roll": roll | {"check": {"kind": "constructor"}}}),
        sign(record | {"roll": roll | {"check": {"kind": {"toString": 1}}}}),
        sign(record | {"roll": roll | {"steps": [step | {"dice": [[0, 1]]}]}}),
        sign(record | {"roll": roll | {"steps": [step | {"dice": [[2**40, 1]]}]}}),
        sign(record | {"__proto__": {}}),
        forge.add("reveal", of=1, opening="!"),
        forge.reveal(secret | {"v": 2}),
        forge.reveal(secret | {"proofs": [record["proofs"][0] | {"nonce": "cd" * 16}]}),
        forge.reveal(secret | {"table": "t2"}),
        forge.add("reveal", of=77, opening=b64(secret)),
        forge.reveal(record),
        sign(again),
        sign(again | {"proofs": [first["proofs"][0], first["proofs"][0] | {"ticket": renamed}]}),
        f"{good}~{b64(record)}",
        f"{good}\n{sign(again)}",
        good[:-2],
        good[:-1],
        good[3:],
        "",
        "a" * 300_000,
    ]

    def fault(receipt):
        with pytest.raises(rollseal.VerificationError) as caught:
            rollseal.verify(receipt, KEY)
        return caught.value.code

    found = await js(VERIFY_ALL, receipts=receipts, key=KEY)
    assert [verdict["code"] for verdict in found] == list(map(fault, receipts))


async def test_a_signature_of_the_wrong_length_is_no_accusation(js):
    good = sign(Forge().record())
    changed = good[:-9] + ("B" if good[-9] == "A" else "A") + good[-8:]
    found = await js(VERIFY_ALL, receipts=[good[:-4], f"{good}AA", changed], key=KEY)
    causes = [verdict["message"].partition("the receipt was ")[2] for verdict in found]
    assert causes == ["cut short.", "not copied exactly.", "changed after signing."]


@pytest.mark.parametrize("order", [[1, 2], [2, 1]], ids=["in order", "older on demand"])
async def test_a_reveal_must_be_of_the_roll_that_was_sealed(js, order):
    ledgers = []
    for visibility, swapped in [("blind", False), ("gm", True), ("public", True)]:
        forge = Forge()
        other = forge.record("1d20 + 100") | {"visibility": "gm"}
        made = forge.post(forge.record() | {"visibility": visibility}, opened=visibility == "gm")
        forge.reveal(other if swapped else made)
        ledgers.append([forge.receipts[index] for index in order])
    faults = [await js(FOLD, receipts=[], kept=each, key=KEY) for each in ledgers]
    assert faults == [None, "bad_reveal", "bad_reveal"]


async def test_receipts_as_people_paste_them(js):
    pasted = [text for text, _ in PASTED_RECEIPTS]
    found = await js(VERIFY_ALL, receipts=pasted, key=f" {KEY.upper()}\r\n")
    expected = [("valid", receipt) for _, receipt in PASTED_RECEIPTS]
    assert [(verdict["state"], verdict["receipt"]) for verdict in found] == expected


async def test_a_damaged_copy_is_told_its_cause(js):
    for pasted, code, reason, words in DAMAGED_RECEIPTS:
        [verdict] = await js(VERIFY_ALL, receipts=[pasted], key=KEY)
        assert (verdict["code"], verdict["reason"]) == (code, reason), pasted
        assert words in verdict["message"]


async def test_invites_as_people_paste_them(js):
    invite, pasted = INVITE, PASTED_INVITES
    found = await js("return pasted.map((each) => parseInvite(each));", pasted=pasted)
    clean = {"url": "https://dice.example/games/", "token": "a-b_c", "key": KEY}
    assert found == [clean] * len(pasted)

    causes = {
        invite.removeprefix("https://"): "http or https address",
        invite.partition("&")[0]: "has no key",
        invite.partition("#")[0]: "has no token",
        invite[:-1]: "key has 63 digits",
        **dict.fromkeys(ESCAPED_INVITES, "backslashes or &amp;"),
    }
    for text, cause in causes.items():
        fault = await js("return faultOf(() => parseInvite(text));", text=text)
        assert cause in fault
        assert "a-b_c" not in fault


async def test_fields_as_people_type_them(js, gm):
    cases = vectors("typed")["fields"]
    read = await js(
        """const { readField } = await import("./elements/forms/fields.mjs");
        return cases.map(({ kind, name, typed }) => {
          const { fields } = systems.find((system) => system.kind === kind);
          try {
            return readField(fields.find(({ names }) => names.includes(name)), typed);
          } catch (error) {
            return error.message.includes("Put commas between them") && "refused";
          }
        });""",
        cases=cases,
        systems=gm.welcome["systems"],
    )
    assert read == [case["read"] for case in cases]


async def test_the_ledgers_give_the_faults_that_an_audit_finds(js):
    cases = [case for case in ledger_vectors() if case["fault"] != "missing"]
    for fault, tricks in {"bad_seat": SEAT_TRICKS, "bad_declaration": DECLARATION_TRICKS}.items():
        for name, trick in tricks.items():
            (forge := Forge()).notice("seat-created", BEN)
            trick(forge)
            export = {"export": forge.receipts, "holding": [], "key": KEY}
            cases.append({"name": name, "fault": fault, **export})
    for name, trick in {**calls.CALL_TRICKS, "honest": calls.honest}.items():
        trick(forge := calls.table())
        fault = None if name == "honest" else "bad_call"
        cases.append(
            {"name": name, "fault": fault, "export": forge.receipts, "holding": [], "key": KEY}
        )
    calls.a_blind_roll_continued(forge := calls.table())
    export = {"export": forge.receipts, "holding": [], "key": KEY}
    cases.append({"name": "a blind roll continued", "fault": "bad_parent", **export})
    for case in cases:
        found = await js(FOLD, receipts=case["export"], kept=case["holding"], key=case["key"])
        # A client can't tell which of two entries was replaced.
        assert found == {"broken_chain": "fork"}.get(case["fault"], case["fault"]), case["name"]
