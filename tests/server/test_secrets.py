"""No route shows a seat what it may not see."""

import base64
import logging
import re

import pytest
from prometheus_client import generate_latest

import rollseal

POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 9, "difficulty": 173}
REROLL = {"type": "reroll", "die": 0}


def readable(text):
    """A text, with whatever its base64 holds, however deeply."""
    runs = re.findall(r"eyJ[\w-]+", text)
    inner = (
        base64.urlsafe_b64decode(run[: len(run) // 4 * 4]).decode(errors="ignore") for run in runs
    )
    return text + "".join(map(readable, inner))


@pytest.mark.parametrize("visibility", ["gm", "blind"])
async def test_a_secret_roll_leaks_by_no_route(server, gm, seat, caplog, key, visibility):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.INFO, "websockets.client")  # The test's own clients.
    caplog.handler.setLevel(logging.DEBUG)
    ana, ben, late = await seat("Ana"), await seat("Ben"), await seat("Late")
    for wire in (gm, ana, ben):
        await wire.ask("watch", after=4)
    stake = await ana.stake()
    rolled = await ana.roll(POOL, label="HUSH", actor="PSST", visibility=visibility, **stake)
    await late.ask("watch", after=4)
    pushes = [await wire.reply(None) for wire in (gm, ana, ben, late)]
    for wire in (ana, ben):
        await wire.ask("spreadsheet", after=0, open=True)
        await wire.ask("spent", after=0)
        await wire.roll(POOL, **stake)
        await wire.ask("verify", receipt=(await wire.ledger())[-1])
        await wire.ask("reveal", seq=5)
    probes = [
        await wire.choose(5, choice)
        for wire in (ben, ana)
        for choice in ({"type": "retry"}, REROLL)
    ]
    metrics = generate_latest(server.node.metrics.registry).decode()

    record = pushes[0]["record"]
    hidden = [
        "HUSH",
        "PSST",
        "against 173",
        record["roll"]["steps"][0]["seed"],
        record["proofs"][0]["secret"],
    ]

    def seen_in(*texts):
        return [secret for secret in hidden if secret in readable("\n".join(texts))]

    assert seen_in(*gm.frames) == hidden
    assert seen_in(*ana.frames) == (hidden if visibility == "gm" else [])
    assert seen_in(*ben.frames, *late.frames, metrics, caplog.text) == []
    own = ["bad_choice", None] if visibility == "gm" else ["forbidden"] * 2
    assert [each.get("code") for each in probes] == ["forbidden", "forbidden", *own]
    assert ("~" in rolled["receipt"]) == (visibility == "gm")
    assert pushes[2]["record"]["type"] == pushes[3]["record"]["type"] == "sealed"
    assert rollseal.audit(await ben.ledger(), key).unchecked == 1 + (visibility == "gm")
    assert rollseal.audit(await gm.ledger(), key).unchecked == 0


async def test_a_reveal_publishes_a_roll_once(gm, ana, key):
    await ana.roll(POOL, label="Ambush", visibility="blind")
    first, again = await gm.ask("reveal", seq=3), await gm.ask("reveal", seq=3)
    assert first["receipt"] == again["receipt"] == (await ana.ledger())[-1]
    assert first["text"].startswith("GM revealed #3. Ana rolled blind (Ambush)")
    assert rollseal.verify(first["receipt"], key).revealed.label == "Ambush"
    assert rollseal.audit(await ana.ledger(), key).unchecked == 0
    refusals = [(await gm.ask("reveal", seq=seq))["code"] for seq in (1, 4, 5)]
    assert refusals == ["bad_request", "bad_request", "not_found"]


async def test_only_a_tokens_hash_is_stored(server, gm, ana):
    stored = b"".join(path.read_bytes() for path in server.node.settings.data.iterdir())
    assert ana.welcome["seat"]["id"].encode() in stored
    assert server.node.first_token.encode() not in stored


async def test_a_story_follows_no_link_that_a_seal_hides(gm, ana, seat):
    ben, pool = await seat("Ben"), {"kind": "victory-pool", "characteristic": 6, "skill": 9}
    pool["difficulty"] = 25

    async def stories(seq):
        return [(await wire.ask("story", seq=seq))["seqs"] for wire in (ana, ben)]

    await ana.roll(pool, visibility="gm")  # 4
    assert await stories(4) == [[4], [4]]
    await ana.roll(visibility="gm")
    assert await stories(4) == [[4], [4, 5]]
    await ana.choose(4, {"type": "reroll", "die": 0})
    assert await stories(4) == [[4, 6], [4, 5]]
    await gm.ask("reveal", seq=6)
    assert await stories(4) == [[4, 6, 7, 8]] * 2


@pytest.mark.parametrize("named", [0, 1])
async def test_a_reveal_shows_every_step_of_a_roll(gm, ana, key, named):
    pool = {"kind": "victory-pool", "characteristic": 6, "skill": 9, "difficulty": 25}
    await ana.roll(pool, visibility="gm")
    latest = await ana.choose(3, {"type": "reroll", "die": 0})
    for _ in range(2):
        assert (await gm.ask("reveal", seq=3 + named))["record"]["of"] == 3 + named
    ledger = [receipt.partition("~")[0] for receipt in await gm.ledger()]
    assert [rollseal.verify(receipt, key).of for receipt in ledger[4:]] == [3, 4]
    report, steps = rollseal.audit(ledger, key), latest["record"]["roll"]["steps"]
    assert report.unchecked == 0
    assert sum(die.dice for die in report.fairness.dice) == sum(len(step["dice"]) for step in steps)
