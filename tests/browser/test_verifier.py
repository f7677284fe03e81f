"""The verifier page, with honest receipts, doctored ones, and a host that cheats."""

import shlex

import pytest
from playwright.async_api import expect

from rollseal_server.keys import Keys, read_secret
from tests.support.forge import KEY, Forge, b64, payload, sign
from tests.support.processes import rollseal_command

pytestmark = pytest.mark.asyncio(loop_scope="session")


def link(site, receipt, key=None):
    return f"{site.url}verify#receipt={receipt}&key={key or site.key}"


def doctored(receipt, **fields):
    header, _, signature = receipt.split(".")
    return f"{header}.{b64(payload(receipt) | fields)}.{signature}"


def signed_by_host(site, record):
    return Keys(read_secret(site.data / "secret")).sign(record)


async def paste(page, text):
    await page.get_by_label("Receipt, link or proof").fill(text)
    await page.get_by_role("button", name="Verify").click()


async def says(page, state, code=None):
    """Wait for a verdict, and return the text of its report."""
    coded = f"[data-code={code}]" if code else ":not([data-code])"
    await expect(page.locator(f".rs-verdict[data-state={state}]{coded}")).to_be_visible()
    return await page.locator("#result").text_content()


async def test_a_stranger_sees_each_value_and_the_command_that_replays_the_rules(
    site, table, visit
):
    rolled = await table.gm.roll("3d20", label="<img src=x onerror=alert(1)>")
    page = await visit(link(site, rolled["receipt"]))
    text = await says(page, "valid")
    (proof,), (step,) = rolled["record"]["proofs"], rolled["record"]["roll"]["steps"]
    faces = " ".join(str(face) for _, face in step["dice"])
    values = [site.key, proof["ticket"][33:], proof["secret"], proof["nonce"], step["seed"], faces]
    for expected in [*values, "This server's key", "replayed by the server", "<img src=x"]:
        assert expected in text

    words = shlex.split(await page.locator(".rs-command code").text_content())
    assert (words[:2], rollseal_command(*words[2:]).returncode) == (["python3", "run.py"], 0)


async def test_pasted_receipts_good_and_doctored(site, table, visit):
    receipt = (await table.gm.roll())["receipt"]
    page = await visit(f"{site.url}verify")
    await paste(page, doctored(receipt, label="A natural 20, honest"))
    assert "A natural 20" not in await says(page, "invalid", "bad_signature")
    await paste(page, f"```\n{receipt[:99]}\n{receipt[99:]}\n```")
    await says(page, "valid")
    await paste(page, receipt[:200])
    await says(page, "invalid", "malformed")
    await paste(page, f"Look at {link(site, receipt)} and weep")
    await says(page, "valid")
    await paste(page, table.invite)
    await expect(page.locator("#result")).to_contain_text("That is an invite")
    await paste(page, (await table.gm.roll(visibility="gm"))["receipt"].partition("~")[0])
    assert "sealed" in await says(page, "valid")
    await paste(page, link(site, receipt, "0" * 60))
    await expect(page.locator("#result")).to_contain_text("The link's key has 60 digits")


async def test_the_start_of_a_secret_receipt_does_not_blame_the_server(site, table, visit):
    receipt = (await table.gm.roll("200d6", visibility="gm"))["receipt"]
    assert "~" in receipt[:2000] != receipt
    page = await visit(f"{site.url}verify")
    await paste(page, receipt[:2000])
    await expect(page.locator(".rs-verdict h2")).to_have_text("Part of this is missing")


async def test_a_short_link_from_another_server_is_sent_there(site, visit):
    page = await visit(f"{site.url}verify")
    await paste(page, f"https://dice.example/verify#entry={'a' * 32}/2/{'b' * 32}")
    await expect(page.locator("#result")).to_contain_text("Open it there")
    await expect(page.locator("#result")).not_to_contain_text("made up")


async def test_a_total_is_not_rounded_to_another_number(table, visit):
    await table.gm.roll("2999 / 1000")
    page = await visit.seated(table.invite)
    await expect(page.locator(".rs-entries > li .rs-total").first).to_have_text("2.999")


async def test_a_key_in_a_link_is_not_trusted(site, table, visit):
    forged = sign(Forge().record())
    page = await visit(link(site, forged, KEY))
    text = await says(page, "foreign")
    assert "The link's key is not this server's" in text
    assert "valid" not in text.lower()
    await page.goto(link(site, forged))
    await says(page, "invalid", "wrong_key")
    await page.goto(link(site, (await table.gm.roll())["receipt"], KEY))
    assert "The link's key is not this server's" in await says(page, "valid")


async def test_a_cheating_host_is_caught(site, table, visit):
    record = (await table.gm.roll("1d20"))["record"]
    roll, page = record["roll"], await visit.seated(table.invite)

    async def open_with(**changes):
        await page.goto(link(site, signed_by_host(site, record | {"roll": roll | changes})))

    await open_with(outcome=roll["outcome"] | {"total": 99})
    await says(page, "invalid", "bad_outcome")
    await open_with(steps=[roll["steps"][0] | {"dice": [[20, 21]]}])
    await says(page, "invalid", "bad_dice")
    await expect(page.locator("[data-result=failed]")).to_contain_text("Recorded21")
    await open_with(rev=9)
    assert "The server signed this, but" in await says(page, "invalid", "missing")
