"""What the client does only in a browser. The rest is tested in tests/javascript."""

import asyncio
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import rollseal
from tests.browser.visits import over_lan
from tests.support import ROOT
from tests.support.processes import free_port

pytestmark = pytest.mark.asyncio(loop_scope="session")

SAMPLES = re.findall(
    r"```js\n(.*?)```", (ROOT / "docs/programming/javascript.md").read_text("utf-8"), re.S
)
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


async def test_a_wrong_address_is_reported_at_once(site, visit):
    js, url = await visit.script(site.url, bypass_csp=True), f"http://127.0.0.1:{free_port()}/"
    invite = {"url": url, "token": "secret", "key": site.key}
    fault = await js("return faultOf(() => connect(invite));", invite=invite)
    assert fault.startswith(f"unavailable: Can't reach a Rollseal server at {url}. If that")
    visit.forgive_outage()
