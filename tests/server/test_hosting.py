"""`rollseal serve` and `rollseal backup`, as a host runs them."""

import http.client
import shutil
import socket

import pytest

import rollseal
from rollseal_server.stores.backups import migrate
from tests.support import ROOT
from tests.support.forge import payload
from tests.support.processes import ServerProcess, free_port, rollseal_command
from tests.support.proxies import self_signed


def fetch(server, path, method="GET"):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request(method, path)
    response = connection.getresponse()
    return response, response.read()


def refusal(*arguments):
    result = rollseal_command(*arguments)
    assert (result.returncode, "Traceback" in result.stderr) == (2, False), result.stderr
    return result.stderr


async def test_first_and_later_starts(served, dial):
    gm = await dial(served.gm)
    await gm.roll()
    assert (served.data / "secret").stat().st_mode & 0o777 == 0o600
    assert (served.data / "ledger.sqlite").stat().st_mode & 0o777 == 0o600
    with socket.create_connection(("127.0.0.1", served.port)):
        assert served.stop() == 0
    assert "new one" not in served.start().banner
    replaced = rollseal_command("seat", "invite", "gm", "--invite", served.host).stdout.split()[-1]
    assert len(await (await dial(replaced)).ledger()) == 3
    assert "token" not in served.log
    assert "Traceback" not in served.log


def test_what_stops_a_start_is_explained(served, tmp_path):
    assert "Another Rollseal server" in refusal("serve", "--data", served.data, "--port", 0)
    other = tmp_path / "other"
    assert f"Port {served.port} is in use" in refusal(
        "serve", "--data", other, "--port", served.port
    )
    with ServerProcess(other) as second:
        assert "this is a new one" in second.banner
    served.stop()
    start, secret = ("serve", "--data", served.data, "--port", 0), served.data / "secret"
    secret.unlink()
    assert "its secret is missing" in refusal(*start)
    assert not secret.exists()
    shutil.copy(other / "secret", secret)
    assert "not the one that this ledger began with" in refusal(*start)
    secret.write_text("oops")
    assert "damaged" in refusal(*start)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--public-url", "example.org"], "http or https"),
        (["--tls-cert", "c.pem"], "go together"),
        (["--tls-cert", "c.pem", "--tls-key", "k.pem"], "PEM files"),
        (["--database", "mysql://user:hush@db"], "postgresql://"),
    ],
)
def test_bad_options(tmp_path, options, words):
    message = refusal("serve", "--data", tmp_path, "--port", 0, *options)
    assert (words in message, "hush" in message) == (True, False)


def test_a_database_that_is_not_there_is_explained(tmp_path):
    url = f"postgresql://user:hush@127.0.0.1:{free_port()}/db"
    result = rollseal_command("serve", "--data", tmp_path, "--database", url)
    assert (result.returncode, "can't be opened" in result.stderr, "hush" in result.stderr) == (
        3,
        True,
        False,
    )


def test_a_data_folder_as_people_type_it(tmp_path):
    home = dict.fromkeys(["HOME", "USERPROFILE"], str(tmp_path))
    with ServerProcess(tmp_path / "dice", "--max-tables", 3) as server:
        assert "ignores --max-tables." in server.banner
    saved = rollseal_command("backup", "~/saved", "--data=~/dice", env=home)
    assert f"copy its files into {server.data}," in saved.stdout
    assert (tmp_path / "saved/secret").read_bytes() == (tmp_path / "dice/secret").read_bytes()
    assert "a folder is needed" in refusal("serve", "--data", tmp_path / "dice/ledger.sqlite")
    elsewhere = "--database", f"sqlite:///{tmp_path / 'other.sqlite'}"
    assert "you serve with" in rollseal_command("links", "--data", server.data, *elsewhere).stderr


async def test_the_file_that_a_move_leaves_is_not_served_or_saved_by_mistake(
    served, tmp_path, dial
):
    async def last_event(*options):
        ledger = await (await dial(served.start(*options).gm)).ledger()
        served.stop()
        return payload(ledger[-1])["event"]

    served.stop()
    first, second = (f"sqlite:///{tmp_path / name}" for name in ("first", "second"))
    for url in first, second:
        await migrate(served.data, url)
    assert "Give that as --database" in refusal("serve", "--data", served.data, "--port", 0)
    assert "would lack every roll" in refusal("backup", tmp_path / "copy", "--data", served.data)
    assert await last_event("--database", first) != "restored"
    assert await last_event("--database", second) == "restored"
    assert await last_event("--restored") == "restored"
    assert rollseal_command("backup", tmp_path / "copy", "--data", served.data).returncode == 0


def test_only_the_start_that_upgrades_says_so(served, tmp_path):
    assert "Upgrading" not in served.log
    old = shutil.copytree(ROOT / "tests/released/1.1/data", tmp_path / "old")
    for is_first in True, False:
        with ServerProcess(old) as server:
            assert ("Upgrading the database" in server.log) == is_first


def test_options_from_the_environment(tmp_path):
    env = {"ROLLSEAL_HOST_TOKEN": "my own+token", "ROLLSEAL_METRICS": "1"}
    with ServerProcess(tmp_path, env=env) as server:
        invite = f"{server.url}#token=my%20own%2Btoken&key={server.key}"
        assert (
            "Table 1" in rollseal_command("table", "list", env={"ROLLSEAL_INVITE": invite}).stdout
        )
        assert b"rollseal_entries_total" in fetch(server, "/metrics")[1]
        assert invite in rollseal_command("links", "--data", tmp_path, env=env).stdout
        assert "ROLLSEAL_HOST_TOKEN" in refusal("links", "--data", tmp_path)


def test_http(served):
    assert fetch(served, "/healthz?probe")[1] == b"ok\n"
    assert fetch(served, "/metrics")[0].status == 404
    page, body = fetch(served, "/")
    assert "default-src 'none'" in page.getheader("Content-Security-Policy")
    with socket.create_connection(("127.0.0.1", served.port)) as raw:
        raw.sendall(b"HEAD / HTTP/1.1\r\nHost: x\r\n\r\n")
        head = raw.makefile("rb").read()
    assert head.endswith(b"\r\n\r\n")
    assert b"Content-Length: %d\r\n" % len(body) in head
    assert fetch(served, "/healthz", "POST")[0].status == 405
    for path in ("/nothing", "/page/../../keys.py", "/client/%2e%2e/secret"):
        assert fetch(served, path)[0].status == 404


def test_under_a_path_prefix_whether_or_not_the_proxy_strips_it(tmp_path):
    port = free_port()
    with ServerProcess(
        tmp_path, "--public-url", f"http://127.0.0.1:{port}/a/dice", port=port
    ) as server:
        assert server.gm.startswith(f"http://127.0.0.1:{port}/a/dice/#token=")
        for invite in (server.gm, server.gm.replace("/a/dice", "")):
            with rollseal.connect_blocking(invite) as table:
                assert table.roll("3").outcome.total == 3
        assert fetch(server, "/a/dice/verify")[1] == fetch(server, "/verify")[1]
        assert fetch(server, "/a/dice")[0].getheader("Location") == "/a/dice/"


def test_tls(tmp_path):
    both = self_signed(tmp_path / "both.pem")
    with ServerProcess(tmp_path, "--tls-cert", both, "--tls-key", both) as server:
        roll = "roll", "1d6", "--invite", server.gm
        assert server.gm.startswith("https://")
        assert rollseal_command(*roll, env={"SSL_CERT_FILE": str(both)}).returncode == 0
        assert "certificate" in rollseal_command(*roll).stderr


async def test_after_a_restore_a_ticket_spent_since_the_backup_is_refused(served, dial, tmp_path):
    gm, copy = await dial(served.gm), tmp_path / "copy"
    early, late = await gm.stake(), await gm.stake()
    kept = await gm.roll(**early)
    assert "Saved 2 entries" in rollseal_command("backup", copy, "--data", served.data).stdout
    assert "already in use" in refusal("backup", copy, "--data", served.data)
    assert "no ledger" in refusal("backup", tmp_path / "x", "--data", tmp_path / "nothing")
    lost = await gm.roll(**late)
    served.kill()
    served.data = copy
    gm = await dial(served.start().gm)
    assert (await gm.roll(**late))["code"] == "bad_ticket"
    assert (await gm.roll(**early))["receipt"] == kept["receipt"]
    ledger = await gm.ledger()
    assert payload(ledger[-1])["event"] == "restored"
    report = rollseal.audit(ledger, served.key, holding=[lost["receipt"]])
    assert (report.code, "Entry 3 says that a backup" in report.message) == ("fork", True)

    served.kill()
    gm = await dial(served.start().gm)
    assert (await gm.roll())["record"]["seq"] == 4, "Only the first start is a restore."


async def test_the_host_can_tell_the_tables_of_a_restore(served, dial):
    stake = await (await dial(served.gm)).stake()
    served.kill()
    gm = await dial(served.start("--restored").gm)
    assert (await gm.roll(**stake))["code"] == "bad_ticket"
    assert payload((await gm.ledger())[-1])["event"] == "restored"
