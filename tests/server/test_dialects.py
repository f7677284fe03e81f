"""Dialects, warnings and repeats, through the protocol, the Python clients and the commands."""

import json

import pytest

import rollseal
from tests.support.processes import ServerProcess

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


async def test_the_clients_sign_each_dialect_and_revision(site):
    async with rollseal.connect(site.gm) as table:
        receipts = [(await table.roll("1d20cs>19+7", dialect="roll20")).receipt]
    with rollseal.connect_blocking(site.gm) as table:
        receipts += [table.roll("1d20 adv", dialect="avrae").receipt]
        receipts += [table.roll(formula).receipt for formula in ("2D", "2d6")]
    rolls = [rollseal.verify(receipt, site.key).roll for receipt in receipts]
    signed = [(roll.check.kind, roll.rev) for roll in rolls]
    assert signed == [("roll20", 1), ("avrae", 1), ("formula", 2), ("formula", 2)]


@pytest.mark.parametrize("words", ["--dialect Roll20 1d6r<2", "roll20 1d6r<2"])
def test_the_commands_take_a_dialect(run, words):
    assert run("roll", *words.split(), "--json").json()["check"]["kind"] == "roll20"
    assert run("odds", *words.split(), "--json").json()["mean"] == 4.5


def test_data_answers_a_query(run):
    result = run("roll", "--dialect", "roll20", "?{Bonus} + @{pb}", "--data=Bonus=2", "--data=pb=3")
    assert "2 + 3 = 5" in result.out


def test_a_warning_goes_to_standard_error_and_the_roll_goes_on(run):
    result = run("roll", "3d6x5", "--seed", ZEROS, "--json")
    assert result.json()["outcome"]["total"] == 13
    assert result.err.splitlines()[1] == "  Did you mean: 3d6 * 5"
    assert run("roll", "3d6x").err == ""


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
        (['{"kind":"avrae","formula":"1"}', "--dialect", "avrae"], 'it is the "kind"'),
    ],
)
def test_options_that_clash_are_refused(run, words, message):
    assert message in run("roll", *words, status=2).err
