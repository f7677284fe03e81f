"""The client against a real server, and against one whose messages are changed on the way."""

import asyncio
import re

import pytest

from tests.browser.visits import changing, losing
from tests.support import ROOT
from tests.support.forge import payload

SAMPLES = re.findall(
    r"```js\n(.*?)```", (ROOT / "docs/programming/javascript.md").read_text("utf-8"), re.S
)
POOL = {"kind": "victory-pool", "characteristic": 5, "skill": 8, "difficulty": "tough"}

[JOINING] = [sample for sample in SAMPLES if "askedAs" in sample]


async def test_the_sample_of_joining_seats_a_newcomer(gm_invite, js):
    seat = await js(
        """const { askedAs, previewJoin, join } = rollseal, localStorage = undefined;
        const { link } = await (await connect(gm)).joinLink({ mode: "open" });
        const prompt = (question) => question === "Your name at Table 1" && "Cleo";"""
        f"{JOINING} return table.seat;",
        gm=gm_invite,
    )
    assert seat["name"] == "Cleo"


async def test_the_other_samples_in_the_docs_run(gm, gm_invite, js):
    await js(
        """const table = await connect(invite), askPlayer = (captions) => captions.length - 1;
        const { isNewOwn } = rollseal, link = table.myLink, localStorage = undefined;
        const confirm = () => true, showAlarms = () => {};"""
        + "".join(f"{{ {sample} }}" for sample in SAMPLES[1:] if sample != JOINING),
        invite=gm_invite,
    )
    *public, secret = [payload(receipt) for receipt in (await gm.ledger())[1:]]
    kinds = [record["roll"]["check"]["kind"] for record in public]
    assert kinds == ["victory-pool", "victory-pool", "external", "formula"]
    assert secret["visibility"] == "gm"


async def test_more_rolls_at_once_than_tickets_and_more_history_than_a_page(gm_invite, js):
    seqs, history = await js(
        """const gm = await connect(invite);
        const rolls = await Promise.all(Array.from({ length: 210 }, () => gm.roll("1d6")));
        const history = await collect(gm.history());
        return [rolls, history].map((entries) => entries.map((entry) => entry.seq));""",
        invite=gm_invite,
    )
    assert sorted(seqs) == list(range(2, 212))
    assert history == list(range(1, 212))


async def test_defaults_may_be_spelt_out(gm_invite, js):
    trait = {"level": 2, "required": 1}
    check = {"kind": "traveller-pool", "skill": trait}
    spelt = check | {"skill": trait | {"advantage": None}, "modifiers": [], "catastrophe": 3}
    rolled = await js("return (await connect(invite)).roll(spelt);", invite=gm_invite, spelt=spelt)
    assert rolled["roll"]["check"] == check


async def test_refusals_name_their_cause(gm_invite, js):
    faults = await js(
        """const gm = await connect(invite);
        const parts = parseInvite(invite);
        return Promise.all([
          () => connect({ ...parts, token: "guess" }),
          () => connect({ ...parts, key: "0".repeat(64) }),
          () => gm.roll("2d"),
          () => gm.roll("1d6", { label: "🎲".slice(0, 1) }),
          () => gm.roll("1".repeat(300_000)),
          async () => gm.choose(await gm.roll("1d6"), { type: "retry" }),
          () => gm.tables(),
          () => new Dice(gm.key).draw(0),
        ].map(faultOf));""",
        invite=gm_invite,
    )
    assert [fault.split(":")[0] for fault in faults] == [
        *("unauthorized", "wrong_key", "bad_check", "bad_request"),
        *("bad_request", "bad_choice", "forbidden", "bad_request"),
    ]


@pytest.mark.parametrize("trouble", ["lost", "unavailable", "rate_limited"])
async def test_an_unanswered_roll_is_resent_unchanged(gm, js, relay, trouble):
    swallowed, cuts = [], []

    def spoil_the_first(reply):
        if reply["type"] != "rolled" or swallowed:
            return reply
        swallowed.append(reply["receipt"])
        if trouble == "lost":
            return cuts.append(asyncio.create_task(relay.cut()))
        return {"type": "error", "id": reply["id"], "code": trouble, "message": "Again."}

    relay.reply = spoil_the_first
    receipt, statuses = await js(
        """const gm = await connect(invite), statuses = [];
        gm.addEventListener("status", () => statuses.push(gm.status));
        return [(await gm.roll("1d20")).receipt, statuses];""",
        invite=relay.invite,
    )
    first, again = relay.sent("roll")
    assert first == again
    assert [receipt] == swallowed == (await gm.ledger())[1:]
    assert statuses == (["reconnecting", "connected"] if trouble == "lost" else [])


async def test_a_silent_connection_is_given_up_and_the_roll_resent(js, relay):
    def deaf_until_the_second_hello(request):
        return request if request["type"] == "hello" or len(relay.sent("hello")) > 1 else None

    relay.request = deaf_until_the_second_hello
    seq = await js(
        """const pulses = [], { setInterval } = globalThis;
        globalThis.setInterval = (pulse) => void pulses.push(pulse);
        const gm = await connect(invite), rolling = gm.roll(check, { cut: false });
        globalThis.setInterval = setInterval;
        await new Promise((resolve) => setTimeout(resolve));
        for (let beat = 0; beat < 3; beat++) pulses[0]();
        return (await rolling).seq;""",
        invite=relay.invite,
        check=POOL,  # For a formula, the first request to go unheard would be for its revision.
    )
    first, again = relay.sent("roll")
    assert (seq, first) == (2, again)
    assert len(relay.sent("tickets")) == 1, "It asks for a sign of life first."


async def test_only_a_signal_or_closing_gives_a_request_up(js, relay):
    relay.request = losing("roll")
    aborted, closed, watch_ended = await js(
        """const gm = await connect(invite), user = new AbortController();
        const first = gm.roll("1d20", { signal: user.signal }).catch((reason) => reason);
        const second = faultOf(() => gm.roll("1d20")), watching = gm.watch().next();
        await gm.seats();
        user.abort("gave up");
        const aborted = await first;
        gm.close();
        return [aborted, await second, (await watching).done];""",
        invite=relay.invite,
    )
    assert (aborted, closed.split(":")[0], watch_ended) == ("gave up", "closed", True)


async def test_a_receipt_for_another_request_is_refused(gm, js, relay):
    swaps = [
        ("check", changing("roll", check=POOL | {"skill": 9, "wyrd": 2})),
        ("check", changing("roll", check=POOL)),
        ("check", changing("roll", check=POOL | {"wyrd": 2, "auto": True})),
        ("nonce", changing("roll", nonce="0" * 32)),
        ("ticket", changing("roll", ticket=gm.tickets[0])),
        ("label", changing("roll", label="Something else")),
        ("actor", changing("roll", actor="Someone else")),
        ("visibility", changing("roll", visibility="gm")),
        ("choice", changing("choose", choice={"type": "accept"})),
    ]
    for what, relay.request in swaps:
        fault = await js(
            """const gm = await connect(invite), choice = { type: "reroll", die: 0 };
            return faultOf(async () => gm.choose(await gm.roll(check), choice));""",
            invite=relay.invite,
            check=POOL | {"wyrd": 2},
        )
        assert re.fullmatch(f"wrong_request: .* the {what} differs.", fault)


async def test_a_ledger_that_is_not_told_straight_is_refused(gm, js, relay):
    for _ in range(3):
        await gm.roll()
    ledger = await gm.ledger()
    resigned = f"{ledger[1].rpartition('.')[0]}.{ledger[2].rpartition('.')[2]}"

    def without_entry_2(reply):
        return None if reply["type"] == "entry" and payload(reply["receipt"])["seq"] == 2 else reply

    lies = [
        ("gap", "watch", without_entry_2),
        ("gap", "history", changing("history", receipts=[])),
        ("gap", "history", changing("history", receipts=ledger[1:])),
        ("bad_signature", "history", changing("history", receipts=[ledger[0], resigned])),
        ("missing", "history", changing("history", head={"seq": 3, "hash": "1" * 64})),
        ("fork", "history", changing("history", head={"seq": 4, "hash": "1" * 64})),
        ("fork", "watch", changing("welcome", head={"seq": 4, "hash": "1" * 64})),
        ("wrong_table", "watch", changing("welcome", table={"id": "another", "name": "Another"})),
    ]
    for code, method, relay.reply in lies:
        fault = await js(
            """const gm = await connect(invite);
            return faultOf(() => collect(gm[method]({ after: 0 })));""",
            invite=relay.invite,
            method=method,
        )
        assert fault.startswith(f"{code}:")


async def test_a_fork_that_history_finds_is_kept_as_an_alarm(js, relay):
    await js("globalThis.gm = await connect(invite); await gm.catchUp();", invite=relay.invite)
    relay.reply = changing("history", head={"seq": 1, "hash": "1" * 64})
    assert await js("await faultOf(() => collect(gm.history())); return gm.isForked;") is True


async def test_a_ledger_that_shrinks_during_an_outage_closes_the_client(gm, js, relay):
    await js('globalThis.gm = await connect(invite); await gm.roll("1d20");', invite=relay.invite)
    relay.reply = changing("welcome", head=gm.welcome["head"])
    await relay.cut()
    fault, status = await js('return [await faultOf(() => gm.roll("1d20")), gm.status];')
    assert (fault.split(":")[0], status) == ("missing", "closed")
