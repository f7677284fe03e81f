"""The table page behind a proxy, and when the server's address changes."""

import asyncio

import pytest
import segno
from playwright.async_api import expect

from rollseal_server.cli.fetching import fetch
from tests.browser.acts import button, invite_player, open_seats, take_invite
from tests.browser.visits import over_lan
from tests.support import vectors
from tests.support.proxies import caddy, nginx

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_browsers_agree_on_which_addresses_are_local(js):
    script = """
      const { isLoopback } = await import("./client/rollseal.mjs");
      return Object.fromEntries(urls.map((url) => [url, isLoopback(url)]));
    """
    assert await js(script, urls=list(vectors("addresses"))) == vectors("addresses")


async def test_a_stripped_prefix_needs_no_last_slash(site, table, visit):
    with caddy(f"handle_path /dice* {{\n reverse_proxy 127.0.0.1:{site.port}\n }}") as url:
        page = await visit(table.invite.replace(site.url, f"{url}/dice"))
        await expect(page.locator("#subtitle")).to_have_text("GM · Game master")
        assert page.url == f"{url}/dice/"
        await page.close()


async def test_a_proxy_that_passes_no_websockets_is_named(site, table, visit):
    with nginx(f"location / {{ proxy_pass http://127.0.0.1:{site.port}; }}") as url:
        page = await visit(table.invite.replace(site.url, f"{url}/"))
        await expect(page.locator("main")).to_contain_text("not passing websockets")
        await page.close()
    visit.forgive_outage()


async def test_an_open_page_follows_the_public_url(served, visit):
    gm, public = await visit.seated(served.gm), over_lan(served.url)
    await open_seats(gm)
    await invite_player(gm, "Ana")
    await expect(gm.get_by_role("dialog")).to_contain_text("works on this computer only")
    assert (await take_invite(gm)).startswith(served.url)

    served.kill()
    await asyncio.to_thread(served.start, "--public-url", public)
    await invite_player(gm, "Bo")
    code = gm.get_by_role("img", name="QR code")
    await expect(code).to_be_visible()
    drawn, invite = await code.get_attribute("src"), await take_invite(gm)
    assert invite.startswith(f"{public}#token=")
    assert drawn == segno.make_qr(invite, "m", mask=2).svg_data_uri(light="white", omitsize=True)

    await gm.get_by_role("link", name="Go there as yourself").click()
    await expect(gm).to_have_url(public)
    await expect(gm.locator("#subtitle")).to_have_text("GM · Game master")
    await button(gm, "Leave").click()
    await expect(button(gm, "Sit down")).to_be_visible()
    visit.forgive_outage()


async def test_a_guessed_address_does_not_replace_one_that_works(table, visit):
    gm = await visit.seated(invite := over_lan(table.invite))
    guess = {"url": "http://192.168.1.20:8765/", "is_guess": True}
    await gm.route("**/page/address", lambda route: route.fulfill(json=guess))
    await open_seats(gm)
    await invite_player(gm, "Ana")
    assert (await take_invite(gm)).startswith(invite.partition("#")[0])


async def test_only_an_invite_is_drawn_as_a_qr_code(site):
    assert fetch(f"{site.url}page/qr-code").status == 400
