"""The GM's invite and the host's link: shown in a terminal or on request, and never in a log."""

import os
import pty
import shlex
import shutil
import subprocess

import pytest

from tests.support import ROOT
from tests.support.forge import payload
from tests.support.processes import COMMAND, ServerProcess, environment


@pytest.fixture
def links(run):
    return lambda server, *options: run("links", "--data", server.data, "--json", *options).json()


def greeting_in_a_terminal(data, *options):
    ours, theirs = pty.openpty()
    command = [*COMMAND, "serve", "--data", data, "--port", "0", "--no-browser", *options]
    with subprocess.Popen(command, stdout=theirs, env=environment()) as server:
        os.close(theirs)
        shown = b""
        try:
            while b"Ctrl-C" not in shown:
                shown += os.read(ours, 4096)
        finally:
            server.kill()
            os.close(ours)
    return shown.decode()


def test_a_terminal_gets_both_links_at_every_start(tmp_path):
    shown = [greeting_in_a_terminal(tmp_path, *each) for each in ([], [], ["--no-links"])]
    assert [each.count("#token=") for each in shown] == [2, 2, 0]


def test_a_log_gets_the_command_that_shows_them(served, run):
    assert "#token" not in served.banner + served.log
    [command] = [line for line in served.banner.splitlines() if " links " in line]
    shown = run("links", *shlex.split(command.partition(" links ")[2])).out
    assert (served.gm in shown, served.host in shown) == (True, True)


@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
def test_they_are_the_same_whether_the_server_is_on_or_off(database, tmp_path, links):
    with ServerProcess(tmp_path / "data", "--database", database) as server:
        both = {"gm": server.gm, "host": server.host}
        assert links(server, "--database", database) == both
        server.stop()
        assert links(server, "--database", database) == both


async def test_a_revoked_invite_stays_void_and_the_gm_gets_another(served, links, dial):
    host, seat = await dial(served.host), (await dial(served.gm)).welcome["seat"]
    await host.ask("create_table", name="A later table")
    await host.ask("revoke_seat", seat=seat["id"])
    leaked_unused = links(served)["gm"]
    await host.ask("revoke_seat", seat=seat["id"])
    for void in (served.gm, leaked_unused):
        assert (await dial(void)).welcome["code"] == "unauthorized"
    gm, _ = [await dial(links(served)["gm"]) for _ in range(2)]
    assert gm.welcome["seat"] == seat
    events = [payload(each)["event"] for each in await gm.ledger()]
    assert events == ["seat-created", "seat-revoked", "seat-invited"]


@pytest.mark.parametrize("release", ["1.0", "1.1"])
async def test_the_gm_of_an_earlier_releases_folder_gets_a_way_in(release, tmp_path, links, dial):
    server = ServerProcess(
        shutil.copytree(ROOT / "tests/released" / release / "data", tmp_path / "d")
    )
    before_a_start = links(server)["gm"]
    with server:
        assert links(server)["gm"] == before_a_start.replace(":8765", f":{server.port}")
        assert (await dial(links(server)["gm"])).welcome["role"] == "gm"


def test_a_folder_that_no_server_has_used(run, tmp_path):
    assert "No server has been started" in run("links", "--data", tmp_path, status=2).err
    assert list(tmp_path.iterdir()) == []
