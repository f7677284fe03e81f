"""Proofs in both languages: made alike, read alike, and never better than the whole ledger."""

import os
import random
from types import SimpleNamespace

import pytest

import rollseal
from rollseal.ledger.exports import read_export
from rollseal.ledger.fates import fate_of
from rollseal.ledger.proofs import Contents, read_proof, write_proof
from rollseal.ledger.receipts import examine
from tests.support.fates import IN_JAVASCRIPT, known_proofs, plain, verdict_on
from tests.support.forge import KEY, payload
from tests.support.games import POOL, RandomGame

SEEDS = range(int(os.environ.get("GAMES", "3")))
FACTS = ("superseded_by", "is_accepted", "revealed_by", "closed_by", "answers", "role")


@pytest.mark.parametrize("case", known_proofs(), ids=lambda case: case["name"])
async def test_known_proofs(js, case):
    text, key = case["text"], case["key"]
    assert verdict_on(text, key) == case["verdict"]
    assert (
        await js(f"{IN_JAVASCRIPT} return verdictOn(text, key);", text=text, key=key)
        == case["verdict"]
    )
    if "as it is written" in case["name"]:
        assert write_proof(read_proof(text)) == text


@pytest.fixture
async def game(seed, gm, gm_invite, ana, host, seat, server, dial, key, monkeypatch):
    played = RandomGame(chance := random.Random(seed), [gm, ana, await seat("Ben")], monkeypatch)
    await played.play(70)
    other = await dial(server.invite((await host.ask("create_table", name="Other"))["token"]))
    for _ in range(20):
        await other.roll(POOL)
    receipts, trusted = await gm.ledger(), bytes.fromhex(key)
    whole = read_export(receipts, trusted, seq=None)
    entries = {seq: examine(each, trusted) for seq, each in enumerate(receipts, 1)}
    whole.entries |= entries
    fates = {seq: plain(fate_of(entry, whole)) for seq, entry in entries.items()}
    rolls = [seq for seq, entry in entries.items() if entry.step()]
    picked = chance.sample(rolls, min(len(rolls), 14)) + played.calls[:2]
    async with rollseal.connect(gm_invite) as table:
        proofs = [
            (seq, opened, await table.proof(seq, opened=opened))
            for seq in picked
            for opened in (False, True)
        ]
    return SimpleNamespace(
        chance=chance, receipts=receipts, foreign=await other.ledger(), fates=fates, proofs=proofs
    )


def assert_no_better(found, whole):
    """All that it states is so, and it has every doubt that the whole ledger has."""
    assert found["limits"][-1][0] == "part"
    assert found["superseded"] in (None, whole["superseded"])
    for fact in set(FACTS) - {"superseded_by", "closed_by"}:
        assert found[fact] in (None, False, whole[fact]), fact
    limits = {code for code, _ in found["limits"]}
    if found["superseded_by"] and found["superseded_by"] != whole["superseded_by"]:
        assert found["superseded_by"] < whole["superseded_by"]
    if found["closed_by"] and not whole["superseded"]:
        assert whole["closed_by"] <= found["closed_by"]
    if (cut := found["cut"]) is None or cut["partial"]:
        assert whole["cut"] is None or "before" in limits
    if found["type"] == "sealed" != whole["type"]:
        return  # Its cut is that of one step, and its verdict says so.
    if cut and cut["state"] in ("cut", "overtaken"):
        assert whole["cut"]["state"] == cut["state"]
    if cut and not cut["partial"]:
        assert (cut["state"], cut["unrolled"]) == (whole["cut"]["state"], whole["cut"]["unrolled"])
    if cut and cut["revealed"] and whole["cut"]["sealed_nearby"]:
        assert cut["sealed_nearby"] != 0


def doctored(game, seq, text):
    """Each text, and the entry that it then asks about."""
    chance, receipts = game.chance, list(read_proof(text).receipts)
    seqs = [payload(each)["seq"] for each in receipts]

    def without(gone):
        return [each for index, each in enumerate(receipts) if index not in gone]

    places = range(len(receipts))
    rolls = [index for index in places if payload(receipts[index])["type"] != "notice"]
    at = chance.choice(places)
    cut_at = chance.randrange(len(receipts[at]))
    lists = [
        *(without({index}) for index in (rolls if len(rolls) < 12 else chance.sample(rolls, 12))),
        *(without(chance.sample(places, chance.randrange(len(places)))) for _ in range(2)),
        *(receipts[:end] for end in {seqs.index(seq) + 1, chance.randrange(len(places)) + 1}),
        receipts[chance.choice(places) :],
        chance.sample(receipts, len(receipts)),
        [*without({at}), *chance.sample(game.receipts, 5)],
        [*without({at}), receipts[at][:cut_at] + "A" + receipts[at][cut_at + 1 :]],
    ]
    yield from ((seq, write_proof(Contents(seq, each))) for each in lists)
    yield (other := chance.choice(seqs)), write_proof(Contents(other, receipts))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.slow
async def test_a_doctored_proof_is_never_better_than_the_ledger(game, key, js):
    cases = [
        each
        for seq, _, text in game.proofs[1::2] + game.proofs[:8:2]
        for each in doctored(game, seq, text)
    ]
    texts = [text for _, text in cases]
    verdicts = [verdict_on(text, key) for text in texts]
    for (seq, _), found in zip(cases, verdicts, strict=True):
        if "code" not in found:
            assert_no_better(found, game.fates[seq])
    assert {found.get("superseded", "fault") for found in verdicts} == {True, False, None, "fault"}
    for seq, _, text in game.proofs[::4]:
        mixed = [*read_proof(text).receipts, game.chance.choice(game.foreign)]
        texts.append(write_proof(Contents(seq, mixed)))
        verdicts.append(verdict_on(texts[-1], key))
        assert verdicts[-1]["code"] == "wrong_table"
    script = f"{IN_JAVASCRIPT} return Promise.all(texts.map((text) => verdictOn(text, key)));"
    for theirs, ours in zip(await js(script, texts=texts, key=key), verdicts, strict=True):
        assert theirs == ours


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.slow
async def test_every_source_gives_the_same_answer(game, gm_invite, ana, key, js):
    seqs = [seq for seq, opened, _ in game.proofs if opened]
    made, asked, copied = await js(
        f"""{IN_JAVASCRIPT}
        const [table, copy] = [await connect(invite), new rollseal.LedgerCopy(key)];
        const [made, asked] = [[], []];
        for (const seq of seqs) asked.push(plain(await table.fateOf(receipts[seq - 1])));
        for (const [seq, open] of proofs) made.push(await table.proof(seq, {{ open }}));
        await copy.add(receipts);
        return [made, asked, receipts.map((_, index) => plain(copy.fateOf(index + 1)))];""",
        invite=gm_invite,
        key=key,
        proofs=[each[:2] for each in game.proofs],
        seqs=seqs,
        receipts=game.receipts,
    )
    assert made == [text for *_, text in game.proofs]
    assert copied == list(game.fates.values())
    async with rollseal.connect(gm_invite) as table:
        assert asked == [plain(await table.fate_of(game.receipts[seq - 1])) for seq in seqs]
    proofs = {seq: verdict_on(text, key) for seq, opened, text in game.proofs if opened}
    for seq, served in zip(seqs, asked, strict=True):
        whole, proved = game.fates[seq], proofs[seq]
        assert_no_better(proved, whole)
        for fact in FACTS:
            assert served[fact] == proved[fact] == whole[fact], (seq, fact)
        assert served["superseded"] == whole["superseded"]
        if (cut := whole["cut"]) and cut["asked"]:
            assert served["cut"] == cut
            assert proved["cut"] in (cut, cut | {"sealed_nearby": cut["sealed_nearby"] or None})
    # So a GM's proof tells nothing of which sealed entries are one roll.
    async with rollseal.connect(ana.invite) as table:
        for seq, opened, text in game.proofs:
            assert opened or await table.proof(seq) == text


async def test_a_page_that_can_not_check_signatures_believes_no_proof(js):
    [case, *_] = known_proofs()
    found = await js(
        f"""{IN_JAVASCRIPT}
        Object.defineProperty(crypto, "subtle", {{ value: undefined, configurable: true }});
        try {{
          const copy = new rollseal.LedgerCopy(key);
          return [await verdictOn(text, key), await faultOf(() => copy.add([receipt]))];
        }} finally {{
          delete crypto.subtle;
        }}""",
        text=case["text"],
        receipt=read_proof(case["text"]).receipts[0],
        key=KEY,
    )
    assert found[0] == {"code": "unsupported", "reason": "no_signatures"}
    assert found[1].startswith("unsupported: The signature was not checked")


async def test_a_visitor_and_a_seat_get_a_fate_from_the_server(js, gm, gm_invite, key):
    first = await gm.roll(POOL)
    await gm.choose(2, {"type": "reroll", "die": 0})
    found = await js(
        """const table = await connect(invite), proof = await table.proof(2);
        const visited = await rollseal.fateOfReport(await table.report(2), key);
        const fates = [visited, await table.fateOf(proof)];
        return [
          fates.map((each) => [each.source, each.supersededBy, each.related.map(({ seq }) => seq)]),
          [proof, receipt].map(rollseal.isProof),
          await faultOf(() => table.proof(9)),
          await faultOf(() => table.proof(2, { open: "no" })),
        ];""",
        invite=gm_invite,
        key=key,
        receipt=first["receipt"],
    )
    assert found[:2] == [[["link", 3, [3]], ["seat", 3, [3]]], [True, False]]
    assert [each.partition(":")[0] for each in found[2:]] == ["not_found", "bad_request"]
