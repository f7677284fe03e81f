"""Dialects, readings and messages, through the protocol, the Python clients and the commands."""

import json
import os
import pty
import subprocess

import pytest

import rollseal
from tests.support.processes import COMMAND, ServerProcess

ZEROS = "0" * 64


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("data")) as process:
        yield process


async def test_a_seat_can_ask_what_a_formula_means(gm):
    reply = await gm.ask("interpret", check={"kind": "avrae", "formula": "4d6k3"})
    local = rollseal.interpret("4d6k3", dialect="avrae")
    assert (reply["type"], reply["meaning"]) == ("interpretation", local.meaning)
    assert [each["rewrite"] for each in reply["warnings"]] == ["4d6kh3"]
    for check in ({"kind": "formula", "formula": "2dd6"}, {"kind": "external", "formula": "1d6"}):
        assert (await gm.ask("interpret", check=check))["code"] == "bad_check"


async def test_a_text_with_two_readings_is_refused_and_spends_nothing(gm):
    check, ticket = {"kind": "formula", "formula": "3d6x5"}, gm.welcome["tickets"][0]
    before = await gm.ledger()
    for refusal in (
        await gm.roll(check=check, ticket=ticket),
        await gm.ask("declare", check=check, ticket=ticket, pledge=ZEROS),
        await gm.ask("odds", check=check),
        await gm.ask("call", check=check, seats=[gm.welcome["seat"]["id"]]),
        await gm.ask("read_macro", text="3d6x5"),
    ):
        assert (refusal["code"], refusal["reason"]) == ("bad_check", "ambiguous")
        assert [each["formula"] for each in refusal["readings"]] == ["3d6 * 5", "3d6x(5)"]
    assert await gm.ledger() == before
    assert (await gm.roll(ticket=ticket))["type"] == "rolled"


async def test_a_seat_can_have_a_message_read(gm):
    text = "/w gm &{template:default} {{Hit=[[1d20+@{pb}]]}} {{Harm=[[2d6]]}}"
    assert (await gm.ask("read_macro", text=text, data={"pb": 2}))["rolls"] == [
        {
            "check": {"kind": "roll20", "formula": "1d20+@{pb}", "data": {"pb": 2}},
            "label": "Hit",
            "visibility": "gm",
        },
        {"check": {"kind": "roll20", "formula": "2d6"}, "label": "Harm", "visibility": "gm"},
    ]


async def test_a_gmroll_is_never_rolled_in_public(gm, gm_invite):
    check, ticket = {"kind": "roll20", "formula": "/gmroll 1d20+5"}, gm.welcome["tickets"][0]
    assert (await gm.roll(check=check))["reason"] == "secret"
    assert (await gm.ask("declare", check=check, ticket=ticket, pledge=ZEROS))["reason"] == "secret"
    async with rollseal.connect(gm_invite) as table:
        with pytest.raises(rollseal.CheckError, match="the whole table would see"):
            await table.roll(check)
        secret = await table.roll(check, visibility="gm")
    assert (secret.seq, secret.record.visibility) == (2, "gm")


async def test_the_clients_sign_each_dialect_and_revision(site):
    async with rollseal.connect(site.gm) as table:
        receipts = [(await table.roll("1d20cs>19+7", dialect="roll20")).receipt]
    with rollseal.connect_blocking(site.gm) as table:
        receipts += [table.roll("1d20 adv", dialect="avrae").receipt]
        receipts += [table.roll(formula).receipt for formula in ("2D", "2d6")]
    rolls = [rollseal.verify(receipt, site.key).roll for receipt in receipts]
    signed = [(roll.check.kind, roll.rev) for roll in rolls]
    assert signed == [("roll20", 2), ("avrae", 2), ("formula", 3), ("formula", 3)]


@pytest.mark.parametrize("words", ["--dialect Roll20 1d6r<2", "roll20 1d6r<2"])
def test_the_commands_take_a_dialect(run, words):
    assert run("roll", *words.split(), "--json").json()["check"]["kind"] == "roll20"
    assert run("odds", *words.split(), "--json").json()["mean"] == 4.5


def test_data_answers_a_query(run):
    result = run("roll", "--dialect", "roll20", "?{Bonus} + @{pb}", "--data=Bonus=2", "--data=pb=3")
    assert "2 + 3 = 5" in result.out


def test_a_script_is_given_the_readings_and_no_roll(run):
    result = run("roll", "3d6x5", "--seed", ZEROS, "--json", status=2)
    assert (result.out, "Write 3d6 * 5 or 3d6x(5)." in result.err) == ("", True)


@pytest.mark.parametrize(
    ("keys", "formulas"), [(b"7\n1\n", ["1d20", "3d6 * 5"]), (b"\n", []), (b"\x04", [])]
)
def test_a_terminal_asks_which_reading_is_meant(site, keys, formulas):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, keys)
    with rollseal.connect_blocking(site.gm) as table:
        words, before = ["roll", "1d20; 3d6x5", "--invite", site.gm], table.head.seq
        ended = subprocess.run([*COMMAND, *words], stdin=terminal, stdout=terminal, timeout=60)
        rolled = [entry.roll.check.formula for entry in table.history(before)]
    shown = os.read(keyboard, 10_000).decode()
    os.close(keyboard)
    os.close(terminal)
    assert (rolled, ended.returncode) == (formulas, 0 if formulas else 2)
    assert "2. 1d20; 3d6x(5)  (Three 6-sided dice, adding a die for each that shows 5" in shown


def test_a_message_is_rolled_with_its_labels_and_its_secrecy(run, site):
    message = "/r Attack: 1d20+5\n/gmroll 2#1d6\n/w gm Luck [[1d4]]"
    lines = run("roll", message, "--json", "--invite", site.gm).out.splitlines()
    records = [json.loads(line)["record"] for line in lines]
    assert [(r["roll"]["check"]["formula"], r["label"], r["visibility"]) for r in records] == [
        ("1d20+5", "Attack", "public"),
        *[("1d6", "", "gm")] * 2,
        ("1d4", "Luck", "gm"),
    ]


def test_no_roll_of_a_message_is_made_if_one_is_refused(run, site):
    with rollseal.connect_blocking(site.gm) as table:
        before = table.head.seq
        assert "column 11" in run("roll", "1d20; 2d6+", "--invite", site.gm, status=2).err
        clash = run("roll", "1d4\n/gr 1d6", "--visibility", "public", "--invite", site.gm, status=2)
        assert "the text asks for gm" in clash.err
        assert list(table.history(before)) == []


def test_odds_are_given_for_each_different_roll_of_a_message(run):
    lines = run("odds", "6#2d6+1 >= 8; 1d4", "--json").out.splitlines()
    charts = [(each["mean"], each["success"]) for each in map(json.loads, lines)]
    assert charts == [(8, pytest.approx(21 / 36)), (2.5, None)]


def test_a_roll_is_repeated_here_and_at_a_table(run, site):
    here = run("roll", "4d6kh3", "--times", 6, "--json").out.splitlines()
    assert len({json.loads(line)["steps"][0]["seed"] for line in here}) == 6
    there = run("roll", "4d6kh3", "--times", 3, "--json", "--invite", site.gm).out.splitlines()
    first, *later = (json.loads(line)["record"]["seq"] for line in there)
    assert later == [first + 1, first + 2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["1d6", "--times", "2", "--seed", ZEROS], "can't go with --times"),
        (["2#1d6", "--seed", ZEROS], "or several rolls"),
        (['{"kind":"avrae","formula":"1"}', "--dialect", "avrae"], 'it is the "kind"'),
    ],
)
def test_options_that_clash_are_refused(run, words, message):
    assert message in run("roll", *words, status=2).err
