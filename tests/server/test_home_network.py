"""Letting in the home network while the server runs. Another loopback address stands for it."""

import asyncio
import json
import socket
import sys
from http.client import HTTPConnection

import pytest

from rollseal_server.server import running
from rollseal_server.settings import Settings
from tests.support.processes import ServerProcess
from tests.support.proxies import caddy, documented, nginx

pytestmark = pytest.mark.usefixtures("home")


def is_listening(address, port):
    with socket.socket() as probe:
        return probe.connect_ex((address, port)) == 0


async def address_for_invites(server):
    def fetch():
        (connection := HTTPConnection("127.0.0.1", server.port)).request("GET", "/page/address")
        return json.load(connection.getresponse())["url"]

    return await asyncio.to_thread(fetch)


def state(reply):
    return reply["may_change"], reply["open"], reply["url"]


def refusal(reply):
    return reply["code"], reply["reason"]


async def test_it_is_let_in_and_shut_out_while_the_gm_stays_connected(server, gm, host, ana, dial):
    url = f"http://127.0.0.2:{server.port}/"
    assert state(await gm.ask("home_network")) == (True, False, None)
    assert not is_listening("127.0.0.2", server.port)

    for _resent in range(2):
        assert state(await gm.ask("home_network", open=True)) == (True, True, url)
    assert await address_for_invites(server) == url
    phone = await dial(ana.invite.replace(server.url, url))
    assert (await phone.roll())["type"] == "rolled"

    assert state(await host.ask("home_network", open=False)) == (True, False, None)
    await phone.socket.wait_closed()
    assert not is_listening("127.0.0.2", server.port)
    assert await address_for_invites(server) is None
    assert (await gm.roll())["type"] == "rolled"


async def test_only_a_gm_or_the_host_at_this_computer_may_change_it(server, gm, ana, dial):
    assert refusal(await ana.ask("home_network", open=True)) == ("forbidden", "role")
    url = (await gm.ask("home_network", open=True))["url"]
    invite = server.invite(server.node.first_token)
    for far in (
        await dial(invite.replace(server.url, url)),
        await dial(invite, origin="https://example.org"),
        await dial(invite, origin="http://["),
        await dial(invite, additional_headers={"Forwarded": "for=192.168.1.9"}),
        await dial(invite, additional_headers={"X-Real-IP": "192.168.1.9"}),
    ):
        assert refusal(await far.ask("home_network", open=False)) == ("forbidden", "elsewhere")
        assert state(await far.ask("home_network")) == (False, True, url)
    page = await dial(invite, origin=f"http://localhost:{server.port}")
    assert (await page.ask("home_network"))["may_change"]


@pytest.mark.parametrize("proxy", [nginx, caddy])
async def test_not_through_a_proxy_on_this_computer(proxy, server, gm_invite, dial):
    # The documented nginx passes /dice/ on, which only --public-url would take off.
    site = documented(proxy.__name__, server).replace("location /dice/", "location /")
    with proxy(site) as url:
        port, prefix = int(url.rpartition(":")[2]), "dice/" if proxy is caddy else ""
        invite = gm_invite.replace(server.url, f"http://attic.example:{port}/{prefix}")
        far = await dial(invite, host="127.0.0.1", port=port)
        assert refusal(await far.ask("home_network", open=True)) == ("forbidden", "elsewhere")


@pytest.mark.parametrize(
    "chosen",
    [
        {"host": "127.0.0.1"},
        {"public_url": "https://example.org"},
        {"trust_proxy": "127.0.0.1"},
        {"community": True},
    ],
)
async def test_what_the_host_chose_outranks_it(chosen, tmp_path, dial):
    (tmp_path / "home-network").write_text("127.0.0.2")
    async with running(Settings(data=tmp_path, port=0, **chosen)) as server:
        invite = server.invite(server.node.host_token)
        host = await dial(invite.replace(server.url, f"http://127.0.0.1:{server.port}/"))
        assert state(await host.ask("home_network")) == (False, False, None)
        assert refusal(await host.ask("home_network", open=True)) == ("forbidden", "set_by_host")
        assert not is_listening("127.0.0.2", server.port)


async def test_a_failure_changes_nothing(server, gm, home):
    with socket.create_server((home.address, server.port)):
        assert refusal(await gm.ask("home_network", open=True)) == ("forbidden", "blocked")
    home.address = None
    assert refusal(await gm.ask("home_network", open=True)) == ("not_found", "no_network")
    assert state(await gm.ask("home_network")) == (True, False, None)
    assert not server.node.home_network.file.exists()


async def test_it_holds_only_on_the_network_where_it_was_chosen(tmp_path, home, dial, monkeypatch):
    async def becomes(*wanted):
        while state(await gm.ask("home_network"))[1:] != wanted:
            await asyncio.sleep(0.01)

    monkeypatch.setattr("rollseal_server.sockets.home_network.FOLLOW_SECONDS", 0.01)
    async with running(Settings(data=tmp_path, port=0, rate_limit=0)) as server:
        gm = await dial(server.invite(server.node.first_token))
        at_home = (await gm.ask("home_network", open=True))["url"]
        home.address = None
        await becomes(True, None)
        home.address = "127.0.0.3"
        await becomes(False, None)
        assert not any(is_listening(each, server.port) for each in ("127.0.0.2", "127.0.0.3"))
        home.address = "127.0.0.2"
        await becomes(True, at_home)

        home.address = "127.0.0.3"
        assert (await gm.ask("home_network", open=True))["url"] == at_home.replace(".2:", ".3:")
        (tmp_path / "home-network").unlink()
        await becomes(False, None)


@pytest.mark.parametrize("chosen", [b"127.0.0.3", b"127.0.0.20", b"", b"\xff\xfe"])
async def test_a_start_on_another_network_lets_nobody_in(chosen, tmp_path, dial):
    (tmp_path / "home-network").write_bytes(chosen)
    async with running(Settings(data=tmp_path, port=0)) as server:
        gm = await dial(server.invite(server.node.first_token))
        assert state(await gm.ask("home_network")) == (True, False, None)
        assert not is_listening("127.0.0.2", server.port)


async def test_later_starts_remember_it_and_say_so(tmp_path, dial):
    script = (
        "from rollseal_server import cli; from rollseal_server.sockets import home_network;"
        "home_network.home_address = lambda: '127.0.0.2'; cli.main()"
    )
    with ServerProcess(tmp_path, command=[sys.executable, "-c", script]) as server:
        url = (await (await dial(server.gm)).ask("home_network", open=True))["url"]
        assert await asyncio.to_thread(server.stop) == 0
        assert f"Your home network is let in, at {url}" in server.start().banner
        assert (await dial(server.gm.replace(server.url, url))).welcome["role"] == "gm"
        await (await dial(server.gm)).ask("home_network", open=False)
        assert await asyncio.to_thread(server.stop) == 0
        assert "Only this computer can connect" in server.start().banner
        assert '"Let in my home network"' in server.banner
        assert "Traceback" not in server.log
