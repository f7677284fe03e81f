"""The address that goes into invites, and the advice on changing it."""

import shlex
import socket
from pathlib import Path

import pytest
from websockets.datastructures import Headers

import rollseal
from rollseal.protocol.invites import is_local
from rollseal_server.cli.command_lines import command_line
from rollseal_server.http import addresses
from rollseal_server.settings import Settings
from rollseal_server.sockets.own_addresses import home_address
from tests.support import vectors
from tests.support.processes import ServerProcess


def settings(**fields):
    return Settings(data=Path(), **fields)


@pytest.fixture
def own_addresses(monkeypatch):
    """What this machine's name stands for."""
    found = ["127.0.1.1", "192.168.1.20", "fe80::20", "fd00::20"]

    def look_up(_name, _port, family):
        wanted = [each for each in found if (":" in each) == (family == socket.AF_INET6)]
        return [(family, 0, 0, "", (each, 0)) for each in wanted]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(f"{home_address.__module__}._ELSEWHERE", "127.0.0.1")
    return found


def test_which_addresses_are_local():
    assert {url: is_local(url) for url in vectors("addresses")} == vectors("addresses")


def test_an_invite_given_as_the_public_url_is_not_repeated():
    with pytest.raises(rollseal.InputError, match=r'is "https://example\.org/#…", but'):
        settings(public_url="https://example.org/#token=hush&key=00")


def test_the_guess_is_of_the_protocol_that_is_served(own_addresses):
    assert addresses.announced(settings(host="0.0.0.0"), 1) == "http://192.168.1.20:1/"
    assert addresses.announced(settings(host="::"), 1) == "http://[fd00::20]:1/"
    own_addresses.pop()
    assert addresses.announced(settings(host="::"), 1) == "http://[::1]:1/"


def test_the_default_route_outranks_the_name(own_addresses, monkeypatch):
    monkeypatch.setattr(f"{home_address.__module__}._source_for", lambda _: "10.0.0.7")
    assert addresses.announced(settings(host="0.0.0.0"), 1) == "http://10.0.0.7:1/"


def test_a_home_address_is_never_one_that_the_internet_leads_to(own_addresses):
    own_addresses[:] = ["127.0.1.1", "203.0.113.5", "100.64.0.9", "169.254.3.3", "172.32.0.1"]
    assert home_address() is None
    own_addresses.append("172.20.10.2")
    assert home_address() == "172.20.10.2"


def test_an_invite_for_every_ipv6_address_works(tmp_path):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("This machine has no IPv6.")
    with ServerProcess(tmp_path, "--host", "::", env={"no_proxy": "*"}) as server:
        assert server.gm.startswith("http://[")
        assert ("--public-url" in server.banner) == is_local(server.gm)
        with rollseal.connect_blocking(
            server.gm.replace(server.url, f"http://[::1]:{server.port}/")
        ) as gm:
            assert gm.roll("3").outcome.total == 3


@pytest.mark.parametrize(
    ("fields", "page", "better"),
    [
        ({}, "127.0.0.1:1", None),
        ({"host": "0.0.0.0"}, "localhost:1", "http://192.168.1.20:1/"),
        ({"host": "0.0.0.0"}, "attic.lan:1", None),
        ({"public_url": "https://example.org/dice"}, "attic.lan:1", "https://example.org/dice/"),
    ],
)
def test_a_page_is_told_of_a_better_address(own_addresses, fields, page, better):
    assert addresses.for_invites(settings(**fields), Headers(Host=page), 1) == better


@pytest.mark.parametrize(
    ("forwarded", "address"),
    [
        ({"Port": "8443", "Proto": "https, http"}, "https://inner:8443/"),
        ({"Port": "443", "Proto": "https"}, "https://inner/"),
        ({"Port": "1/x"}, "http://inner/"),
        ({"Host": "outer:81, middle", "Port": "82"}, "http://outer:81/"),
        ({"Host": "a@b"}, None),
    ],
)
def test_what_proxies_forward(forwarded, address):
    headers = Headers({f"X-Forwarded-{name}": value for name, value in forwarded.items()})
    headers["Host"] = "inner"
    assert addresses.asked(settings(), headers) == address


def test_the_advice_to_start_again_repeats_the_options_that_last(tmp_path):
    data, env = tmp_path / "Ana's dice", {"ROLLSEAL_RATE_LIMIT": "7", "ROLLSEAL_HOST_TOKEN": "hush"}
    with ServerProcess(data, "--host", "localhost", "--restored", "--no-links", env=env) as server:
        [advice] = [line for line in server.banner.splitlines() if " serve " in line]
    assert shlex.split(advice.partition(" serve ")[2]) == [
        *("--data", str(data), "--no-links", "--host", "0.0.0.0", "--port", "0"),
        *("--rate-limit", "7"),
    ]


@pytest.mark.parametrize(
    ("database", "shown"),
    [
        ("postgresql://ana@db/dice", "postgresql://ana@db/dice"),
        ("postgresql://ana:hu/s@h@db/dice", "(as before)"),
        ("postgresql://db/dice?sslpassword=hush", "(as before)"),
    ],
)
def test_the_advice_repeats_no_password(database, shown):
    assert shlex.split(command_line("serve", {"--database": database}))[-2:] == [
        "--database",
        shown,
    ]
