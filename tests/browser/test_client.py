"""The client against a real server, and against one whose messages are changed on the way."""

import asyncio
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import rollseal
from tests.browser.visits import changing, losing, over_lan
from tests.support import ROOT
from tests.support.forge import payload
from tests.support.processes import free_port

pytestmark = pytest.mark.asyncio(loop_scope="session")

SAMPLES = re.findall(r"```js\n(.*?)```", (ROOT / "docs/javascript.md").read_text("utf-8"), re.S)
POOL = {"kind": "victory-pool", "characteristic": 5, "skill": 8, "difficulty": "tough"}


async def test_the_sample_in_the_docs_runs_on_another_site(site, table, visit, tmp_path):
    sample = SAMPLES[0]
    assert len(sample.splitlines()) <= 15
    script = sample.replace("http://127.0.0.1:8765/", site.url)
    (tmp_path / "index.html").write_text('<link rel="icon" href="data:,">')
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as other_site:
        threading.Thread(target=other_site.serve_forever, args=[0.01]).start()
        try:
            page = await visit(f"http://127.0.0.1:{other_site.server_port}/")
        finally:
            await asyncio.to_thread(other_site.shutdown)

    page.on("dialog", lambda prompt: prompt.accept(table.invite))
    async with page.expect_console_message(lambda line: line.text.startswith("valid")) as last:
        await page.add_script_tag(content=script, type="module")
    record = rollseal.verify((await table.gm.ledger())[-1], site.key)
    assert (await last.value).text == f"valid {record.roll.outcome.total}"


async def test_the_other_samples_in_the_docs_run(table, js):
    await js(
        """const table = await connect(invite), askPlayer = (captions) => captions.length - 1;"""
        + "".join(f"{{ {sample} }}" for sample in SAMPLES[1:]),
        invite=table.invite,
    )
    kinds = [payload(receipt)["roll"]["check"]["kind"] for receipt in (await table.gm.ledger())[1:]]
    assert kinds == ["victory-pool", "victory-pool", "external"]


@pytest.mark.parametrize(("reach", "signature"), [(str, "passed"), (over_lan, "vouched")])
async def test_a_game_from_roll_to_reveal(site, table, js, lan_js, reach, signature):
    run = js if reach is str else lan_js
    found = await run(
        """const gm = await connect(invite), token = `a token for ${gm.table.id}`;
        const { seat } = await gm.createSeat("Ana", { tokenHash: sha256(token) });
        const ana = await connect({ url: gm.url, token, key: gm.key });
        const first = await ana.roll(check, { label: "Duel", actor: "Vash", visibility: "gm" });
        const second = await ana.choose(first.receipt, first.roll.outcome.choices[0]);
        const blind = await ana.roll("1d20", { visibility: "blind" });
        const revealed = await gm.reveal(blind.seq);
        const watched = [];
        for await (const entry of ana.watch()) if (watched.push(entry.receipt) === 4) break;
        const history = await Array.fromAsync(ana.history({ after: first.seq - 1 }));
        return {
          seated: ana.seat.id === seat.id, second, blind, revealed, watched,
          history: history.map((entry) => entry.receipt),
          verdict: await ana.verify(second.receipt), odds: await ana.odds("2d6"),
        };""",
        invite=reach(table.invite),
        check=POOL,
    )
    second = rollseal.verify(found["second"]["receipt"], site.key)
    assert (second.label, second.actor, len(second.roll.steps)) == ("Duel", "Vash", 2)
    assert found["seated"]
    assert found["second"]["checks"]["signature"] == signature
    assert (found["blind"]["roll"], found["blind"]["record"]["type"]) == (None, "sealed")
    assert found["revealed"]["roll"]["check"]["formula"] == "1d20"
    assert found["watched"] == found["history"]
    assert found["verdict"]["state"] == "valid"
    assert found["verdict"]["checks"] == found["second"]["checks"] | {"outcome": "vouched"}
    assert found["odds"]["mean"] == 7


async def test_more_rolls_at_once_than_tickets_and_more_history_than_a_page(table, js):
    seqs, history = await js(
        """const gm = await connect(invite);
        const rolls = await Promise.all(Array.from({ length: 210 }, () => gm.roll("1d6")));
        const history = await Array.fromAsync(gm.history());
        return [rolls, history].map((entries) => entries.map((entry) => entry.seq));""",
        invite=table.invite,
    )
    assert sorted(seqs) == list(range(2, 212))
    assert history == list(range(1, 212))


async def test_defaults_may_be_spelt_out(table, js):
    trait = {"level": 2, "required": 1}
    check = {"kind": "traveller-pool", "skill": trait}
    spelt = check | {"skill": trait | {"advantage": None}, "modifiers": [], "catastrophe": 3}
    rolled = await js(
        "return (await connect(invite)).roll(spelt);", invite=table.invite, spelt=spelt
    )
    assert rolled["roll"]["check"] == check


async def test_refusals_name_their_cause(table, js):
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
        invite=table.invite,
    )
    assert [fault.split(":")[0] for fault in faults] == [
        *("unauthorized", "wrong_key", "bad_check", "bad_request"),
        *("bad_request", "bad_choice", "forbidden", "bad_request"),
    ]


async def test_a_wrong_address_is_reported_at_once(site, visit):
    js, url = await visit.script(site.url, bypass_csp=True), f"http://127.0.0.1:{free_port()}/"
    invite = {"url": url, "token": "secret", "key": site.key}
    fault = await js("return faultOf(() => connect(invite));", invite=invite)
    assert fault.startswith(f"unavailable: Can't reach a Rollseal server at {url}. If that")
    visit.forgive_outage()


@pytest.mark.parametrize("trouble", ["lost", "unavailable", "rate_limited"])
async def test_an_unanswered_roll_is_resent_unchanged(table, relay, trouble):
    swallowed, cuts = [], []

    def spoil_the_first(reply):
        if reply["type"] != "rolled" or swallowed:
            return reply
        swallowed.append(reply["receipt"])
        if trouble == "lost":
            return cuts.append(asyncio.create_task(relay.cut()))
        return {"type": "error", "id": reply["id"], "code": trouble, "message": "Again."}

    relay.reply = spoil_the_first
    receipt, statuses = await relay.js(
        """const gm = await connect(invite), statuses = [];
        gm.addEventListener("status", () => statuses.push(gm.status));
        return [(await gm.roll("1d20")).receipt, statuses];""",
        invite=table.invite,
    )
    first, again = relay.sent("roll")
    assert first == again
    assert [receipt] == swallowed == (await table.gm.ledger())[1:]
    assert statuses == (["reconnecting", "connected"] if trouble == "lost" else [])


async def test_a_silent_connection_is_given_up_and_the_roll_resent(table, relay):
    def deaf_until_the_second_hello(request):
        return request if request["type"] == "hello" or len(relay.sent("hello")) > 1 else None

    relay.request = deaf_until_the_second_hello
    seq = await relay.js(
        """const pulses = [], { setInterval } = window;
        window.setInterval = (pulse) => void pulses.push(pulse);
        const gm = await connect(invite), rolling = gm.roll(check);
        window.setInterval = setInterval;
        await new Promise((resolve) => setTimeout(resolve));
        for (let beat = 0; beat < 3; beat++) pulses[0]();
        return (await rolling).seq;""",
        invite=table.invite,
        check=POOL,  # For a formula, the first request to go unheard would be for its revision.
    )
    first, again = relay.sent("roll")
    assert (seq, first) == (2, again)
    assert len(relay.sent("tickets")) == 1, "It asks for a sign of life first."


async def test_only_a_signal_or_closing_gives_a_request_up(table, relay):
    relay.request = losing("roll")
    aborted, closed, watch_ended = await relay.js(
        """const gm = await connect(invite), user = new AbortController();
        const first = gm.roll("1d20", { signal: user.signal }).catch((reason) => reason);
        const second = faultOf(() => gm.roll("1d20")), watching = gm.watch().next();
        await gm.seats();
        user.abort("gave up");
        const aborted = await first;
        gm.close();
        return [aborted, await second, (await watching).done];""",
        invite=table.invite,
    )
    assert (aborted, closed.split(":")[0], watch_ended) == ("gave up", "closed", True)


async def test_a_receipt_for_another_request_is_refused(table, relay):
    swaps = [
        ("check", changing("roll", check=POOL | {"skill": 9, "wyrd": 2})),
        ("check", changing("roll", check=POOL)),
        ("check", changing("roll", check=POOL | {"wyrd": 2, "auto": True})),
        ("nonce", changing("roll", nonce="0" * 32)),
        ("ticket", changing("roll", ticket=table.gm.tickets[0])),
        ("label", changing("roll", label="Something else")),
        ("actor", changing("roll", actor="Someone else")),
        ("visibility", changing("roll", visibility="gm")),
        ("choice", changing("choose", choice={"type": "accept"})),
    ]
    for what, relay.request in swaps:
        fault = await relay.js(
            """const gm = await connect(invite), choice = { type: "reroll", die: 0 };
            return faultOf(async () => gm.choose(await gm.roll(check), choice));""",
            invite=table.invite,
            check=POOL | {"wyrd": 2},
        )
        assert re.fullmatch(f"wrong_request: .* the {what} differs.", fault)


async def test_a_ledger_that_is_not_told_straight_is_refused(table, relay):
    for _ in range(3):
        await table.gm.roll()
    ledger = await table.gm.ledger()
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
        fault = await relay.js(
            """const gm = await connect(invite);
            return faultOf(() => Array.fromAsync(gm[method]({ after: 0 })));""",
            invite=table.invite,
            method=method,
        )
        assert fault.startswith(f"{code}:")


async def test_a_ledger_that_shrinks_during_an_outage_closes_the_client(table, relay):
    await relay.js('window.gm = await connect(invite); await gm.roll("1d20");', invite=table.invite)
    relay.reply = changing("welcome", head=table.gm.welcome["head"])
    await relay.cut()
    fault, status = await relay.js('return [await faultOf(() => gm.roll("1d20")), gm.status];')
    assert (fault.split(":")[0], status) == ("missing", "closed")
