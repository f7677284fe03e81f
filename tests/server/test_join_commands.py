"""The commands that start, join and delete tables."""

import pytest

from tests.support.processes import ServerProcess


def test_from_a_link_to_a_roll(run, served):
    gm = "--invite", served.gm
    link = run("table", "link", *gm, "--json").json()["link"]
    assert link in run("table", "link", *gm).out
    assert "join command" in run("roll", "1d6", "--invite", link, status=2).err
    asked = run("join", link, "--name", "Cleo", "--json").json()
    assert asked["digits"] in run("join", link, "--name", "Cleo").out
    run("join", link, "--name", "Ben")
    assert asked["digits"] in run("seat", "waiting", *gm).out
    assert '"Cleo"' in run("seat", "admit", "Dan", *gm, status=2).err
    run("seat", "admit", asked["digits"], *gm)
    run("seat", "turn-away", "ben", *gm)
    assert "turned you away" in run("join", link, "--name", "Ben", "--wait", status=3).err
    back = run("join", link, "--name", "Cleo", "--json").json()
    assert (asked["state"], back["state"], back["invite"]) == (
        "waiting",
        "admitted",
        asked["invite"],
    )
    assert "Cleo" in run("roll", "1d6", "--invite", back["invite"], "--json").json()["text"]

    opened = run("table", "link", "--open", "--replace", *gm, "--json").json()["link"]
    assert "replaced" in run("join", link, "--name", "Dan", status=3).err
    assert '"cleo 2"' in run("join", opened, "--name", "cleo", status=3).err
    assert "You have a seat" in run("join", opened, "--name", "Dan").out
    assert run("table", "link", "--off", *gm, "--json").json() == {"link": None, "mode": "off"}
    run("table", "link", "--off", "--open", *gm, status=2)
    assert "double quotes" in run("join", link.partition("&")[0], "--name", "Dan", status=2).err


def test_starting_and_deleting_with_a_copy(run, tmp_path):
    options = "--community", "--expire-after", 30
    with ServerProcess(tmp_path / "data", *options) as server:
        assert "Anyone may start a table: up to 5 a day from one address" in server.banner
        made = run("table", "start", server.url, "Friday", "--json").json()
        run("roll", "1d6", "--visibility", "gm", "--invite", made["invite"])
        host, copy = ("--invite", server.host), tmp_path / "copy.txt"
        assert made["table"]["expires"] in run("table", "list", *host).out
        delete = "table", "delete", *host, "--table", "Friday", "--yes"
        run(*delete, status=2)
        run(*delete, "--copy", tmp_path / "no" / "folder", status=2)
        run(*delete, "--copy", copy)
        assert "~" in copy.read_text()
        assert run("audit", copy, "--key", server.key, "--json").json()["ok"]
        assert "deleted" in run("seat", "list", "--invite", made["invite"], status=3).err

        run("table", "delete", "--invite", server.gm, "--yes", "--no-copy")
        assert run("links", "--data", server.data, "--json").json()["gm"] is None
        server.stop()
        assert "new one" not in server.start().banner


@pytest.mark.parametrize(("answer", "tables_left"), [("y", 0), ("", 1)])
def test_a_terminal_offers_a_copy_first(run, served, tmp_path, monkeypatch, answer, tables_left):
    monkeypatch.setattr("rollseal_server.cli.seat_commands.is_interactive", lambda: True)
    copy = tmp_path / "copy.txt"
    run("table", "delete", "--invite", served.gm, stdin=f"\n{copy}\n{answer}\n")
    left = run("table", "list", "--invite", served.host, "--json").json()["tables"]
    assert (len(left), copy.exists()) == (tables_left, not tables_left)
