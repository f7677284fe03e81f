"""`rollseal doctor`, and the server behind a real nginx and a real Caddy."""

import json
import socket

import pytest

from rollseal_server.cli.fetching import fetch
from tests.support.processes import ServerProcess, free_port
from tests.support.proxies import caddy, documented, nginx, self_signed

WEBSOCKETS = (
    "proxy_http_version 1.1; proxy_set_header Upgrade $http_upgrade; "
    "proxy_set_header Connection $http_connection;"
)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """A server that has no --public-url."""
    with ServerProcess(tmp_path_factory.mktemp("plain")) as server:
        yield server


@pytest.fixture
def doctor(run):
    """What is amiss with an invite, by check."""

    def amiss(invite, status=3):
        report = run("doctor", invite, "--json", status=status)
        assert report.json()["ok"] == (status == 0)
        assert "token" not in report.out
        found = [each for each in report.json()["findings"] if each["result"] != "ok"]
        return {each["topic"]: f"{each['message']} {each['fix']}" for each in found}

    return amiss


def at(url, server):
    return server.gm.replace(server.url, f"{url}/")


def passing(server, lines=WEBSOCKETS):
    return f"location / {{ proxy_pass http://127.0.0.1:{server.port}; {lines} }}"


def test_it_tells_a_gm_in_words(plain, run):
    told = " ".join(run("doctor", stdin=f"<{plain.gm[:72]}\r\n{plain.gm[72:]}>\r\n").out.split())
    assert "OK The live connection works, and lets in “GM” at “Table 1”." in told
    assert "NOTE This invite works only on the server's own computer. What to do:" in told
    assert told.endswith("It works, but only on this computer.")
    assert "token" not in told
    assert "lets in the host" in run("doctor", "--invite", plain.host).out
    assert "double quotes" in run("doctor", plain.gm.partition("&")[0], status=2).err
    assert "hush" not in run("doctor", plain.gm.replace("//", "//ana:hush@"), status=2).err
    assert "Give an invite" in run("doctor", status=2).err


@pytest.mark.parametrize("proxy", [nginx, caddy])
def test_the_manuals_set_up_works(proxy, doctor, tmp_path):
    port = free_port()
    public = "--public-url", f"http://127.0.0.1:{port}/dice"
    with (
        ServerProcess(tmp_path, *public, port=free_port()) as server,
        proxy(documented(proxy.__name__, server), port) as url,
    ):
        assert list(doctor(server.gm, status=0)) == ["address"]
        assert fetch(f"{url}/dice/metrics").status == 404
        stale = server.gm.replace(server.url, f"http://127.0.0.1:{server.port}/")
        assert f"gives its address as {url}/dice/" in doctor(stale, status=0)["address"]


def test_a_proxy_that_drops_the_port_from_the_host(plain, doctor):
    bare = f"{WEBSOCKETS} proxy_set_header Host $host;"
    with nginx(passing(plain, bare)) as url:
        assert f"plus --public-url {url}/" in doctor(at(url, plain))["manifest"]
    for more in ("X-Forwarded-Port $server_port", "X-Forwarded-Host $http_host"):
        with nginx(passing(plain, f"{bare} proxy_set_header {more};")) as url:
            manifest = json.loads(fetch(f"{url}/foundry/module.json").body)
            assert manifest["download"] == f"{url}/foundry/module.zip"


def test_a_proxy_that_passes_no_websockets(plain, doctor, run):
    with nginx(passing(plain, "proxy_set_header Host $http_host;")) as url:
        amiss = doctor(at(url, plain))
        assert list(amiss) == ["address", "websocket"]
        assert "Turn on websockets in the proxy" in amiss["websocket"]
        refused = run("roll", "1d6", "--invite", at(url, plain), status=3).err
        assert "A proxy may not be passing websockets." in " ".join(refused.split())


def test_a_proxy_that_leaves_two_slashes(plain, doctor):
    site = f"location /dice {{ proxy_pass http://127.0.0.1:{plain.port}/; {WEBSOCKETS} }}"
    with nginx(site) as url:
        assert list(doctor(at(f"{url}/dice", plain))) == ["address", "manifest"]


@pytest.mark.parametrize(
    ("location", "check", "words"),
    [
        ("/ { return 502; }", "page", "can't reach Rollseal (error 502)"),
        ("/ { return 401; }", "page", "asks for a login"),
        ("/ { return 200 Welcome; }", "page", "not with Rollseal's table page"),
        ("/ { return 301 /elsewhere/; }", "page", "/elsewhere/ and Foundry can't follow"),
        ("/ { return 444; }", "page", "gives no web page"),
        ("\\.mjs$ { return 404; }", "page", "its scripts don't load"),
        ("\\.zip$ { return 404; }", "manifest", "can't be downloaded"),
        ("module.json$ { return 200 '[[1]]'; }", "manifest", "can't be downloaded"),
        ("(ws|healthz)$ { return 503; }", "websocket", "can't use its ledger"),
    ],
)
def test_what_else_a_proxy_may_answer(plain, doctor, location, check, words):
    site = passing(plain, f"{WEBSOCKETS} proxy_set_header Host $http_host;")
    with nginx(f"{site} location ~ {location}") as url:
        assert words in doctor(at(url, plain))[check]


def test_https_and_the_clock(plain, doctor, tmp_path, monkeypatch):
    pem = self_signed(tmp_path / "both.pem")
    site = f"""tls {pem} {pem}
        reverse_proxy 127.0.0.1:{plain.port} {{
            header_down Date "Sat, 01 Jan 2000 00:00:00 GMT"
        }}"""
    with caddy(site) as url:
        invite = at(url.replace("http", "https"), plain)
        assert "doesn't trust the https certificate" in doctor(invite)["page"]
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        amiss = doctor(invite, status=0)
    assert list(amiss) == ["address", "clock"]
    assert "behind this computer's" in amiss["clock"]
    assert "has no https" in doctor(plain.gm.replace("http", "https", 1))["page"]


def test_invites_that_get_nowhere(plain, doctor):
    assert "Nothing answers" in doctor(at(f"http://127.0.0.1:{free_port()}", plain))["page"]
    assert "was revoked" in doctor(plain.gm.replace("token=", "token=x"))["websocket"]
    amiss = doctor(plain.gm.replace(plain.key, "0" * 64))
    assert list(amiss) == ["address", "key"]
    assert "another --data folder" in amiss["key"]


@pytest.fixture
def attic(monkeypatch):
    """A name on a home network, for this computer."""
    look_up = socket.getaddrinfo

    def at_home(host, *arguments, **options):
        if host not in ("attic.lan", "127.0.0.1"):
            raise socket.gaierror
        return look_up("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", at_home)
    monkeypatch.setenv("no_proxy", "*")


def test_names_on_a_home_network(plain, doctor, attic):
    amiss = doctor(plain.gm.replace("127.0.0.1", "attic.lan"), status=0)
    assert list(amiss) == ["address", "https"]
    assert "only on the server's own network" in amiss["address"]
    assert "by the name atic.lan" in doctor(plain.gm.replace("127.0.0.1", "atic.lan"))["page"]


def test_a_guess_at_the_address_is_only_for_a_local_invite(plain, doctor, attic):
    told = json.loads(fetch(f"{plain.url}page/address").body)
    guess = json.dumps(told | {"url": "http://192.168.1.20:8765/"})
    with nginx(f"{passing(plain)} location /page/address {{ return 200 '{guess}'; }}") as url:
        assert "192.168.1.20" in doctor(at(url, plain))["address"]
        named = url.replace("127.0.0.1", "attic.lan")
        assert "192.168.1.20" not in doctor(at(named, plain))["address"]


def test_a_prefix_that_is_not_ascii_from_a_windows_file(doctor, tmp_path):
    port = free_port()
    public = {"ROLLSEAL_PUBLIC_URL": f"http://127.0.0.1:{port}/würfel\r"}
    with ServerProcess(tmp_path, port=port, env=public) as server:
        assert server.gm.startswith(f"http://127.0.0.1:{port}/würfel/#token=")
        assert list(doctor(server.gm, status=0)) == ["address"]
