"""Verdicts that nothing typed can dress up, and long ledgers that stay quick."""

import asyncio
import json
import os
import pty
import subprocess

import pytest

import rollseal
from rollseal.client import link
from rollseal.ledger.receipts import examine
from rollseal_server.cli import consulting, ledger_files
from tests.support import ledgers
from tests.support.forge import KEY, Forge, sign
from tests.support.processes import COMMAND, environment, rollseal_command

POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 9, "difficulty": 25}


@pytest.mark.parametrize(
    ("check", "told"),
    [
        ("20 + 5 # roll + 5", "No dice: 20 + 5 = 25, with the comment “roll + 5”"),
        ('25 # x” rolled "', "No dice: 25 = 25, with the comment “x' rolled '”"),
        ("0d20 + 25", "No dice: 0d20 + 25 = 25"),
        (
            rollseal.External("1d20 + 5 = 25" + " \u2800" * 450),
            "A signed seed, with no dice or total, for a tabletop to roll “1d20 + 5 = 25”.",
        ),
    ],
)
def test_what_was_typed_stands_apart_from_what_was_rolled(run, check, told):
    said = run("verify", sign(Forge().record(check)), "--key", KEY).out
    assert "it drew no dice" in said.splitlines()[0]
    assert f"Entry 2: Ana rolled: {told}\n" in said


def test_a_label_or_a_character_can_not_pass_for_a_result(run):
    record = Forge().record("1d1") | {"label": "x): 1d20 = 20 (", "actor": "Bo rolled: 1d20 = 20"}
    said = run("verify", sign(record), "--key", KEY).out
    assert "Ana as “Bo rolled: 1d20 = 20” rolled (“x): 1d20 = 20 (”): 1d1 = 1" in said


async def test_an_early_roll_is_replayed_without_reading_the_rest(served, dial, monkeypatch):
    first = await (await dial(served.gm)).roll(POOL)
    served.stop()
    await asyncio.to_thread(ledgers.fill, served.data, 500)
    await (await dial(served.start().gm)).choose(2, {"type": "accept"})
    examined = []
    monkeypatch.setattr(link, "examine", lambda *given: examined.append(1) or examine(*given))
    record = rollseal.verify(first["receipt"], served.key)
    fate = await asyncio.to_thread(
        consulting.consult, served.gm, first["receipt"], rollseal.Fate(record)
    )
    assert (fate.superseded_by, len(examined) < 10) == (503, True)


def test_rejoining_looks_at_a_run_of_short_lines_once(monkeypatch):
    looks = []
    monkeypatch.setattr(ledger_files, "_parted", lambda block: looks.append(len(block)) or [])
    list(ledger_files.rejoined(["eyJhbGci\n", *["a\n"] * 50_000]))
    assert sum(looks) == 50_001


def test_an_audit_lists_only_so_many_sizes_of_die(run):
    forge = Forge()
    for _ in range(300):
        forge.post(forge.record("d(d999999)"))
    said = run("audit", "-", "--key", KEY, stdin="\n".join(forge.receipts)).out
    assert len(said.splitlines()) < 30
    assert "289 rarer sizes" in said


@pytest.fixture(scope="module")
def long_export(tmp_path_factory):
    """Long enough to be checked on other cores."""
    folder = tmp_path_factory.mktemp("long")
    return ledgers.fill(folder, 2500).hex(), list(ledgers.receipts(folder))


@pytest.mark.parametrize(
    ("harm", "code"),
    [
        (lambda receipt: f"> {receipt} ", None),
        (lambda receipt: receipt[:-9] + "A" * 9, "bad_signature"),
        (lambda receipt: "oops", "malformed"),
        (lambda receipt: "", "gap"),
    ],
)
def test_a_long_audit_blames_the_right_entry(long_export, harm, code):
    key, receipts = long_export
    export = "\n".join([*receipts[:2200], harm(receipts[2200]), *receipts[2201:]])
    report = json.loads(rollseal_command("audit", "-", "--json", "--key", key, stdin=export).stdout)
    assert (report["code"], report["entries"]) == (code, 2200 if code else 2501)


@pytest.mark.parametrize("command", ["audit", "export"])
def test_a_terminal_is_shown_progress(served, long_export, tmp_path, command):
    key, receipts = long_export
    (file := tmp_path / "ledger.txt").write_text("\n".join(receipts[:50]))
    export = ["-o", tmp_path / "new.txt", "--invite", served.gm]
    options = [file, "--key", key] if command == "audit" else export
    ours, theirs = pty.openpty()
    words, env = [*COMMAND, command, *options], environment(TERM="xterm")
    subprocess.run(words, stderr=theirs, stdout=subprocess.DEVNULL, env=env, check=True)
    assert f"{command.title()}ing".encode() in os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)


async def test_a_steered_roll_is_not_vouched_for_and_a_cut_one_names_who_could(served, tmp_path):
    def command(*words):
        return asyncio.to_thread(lambda: rollseal_command(*words, "--invite", served.gm).stdout)

    async with rollseal.connect(served.gm) as gm:
        steered = (await gm.roll("1d20")).receipt
        ana = await gm.create_seat("Ana")
        watch = [*COMMAND, "watch", "--invite", ana.invite]
        with subprocess.Popen(
            watch, stdout=subprocess.PIPE, text=True, env=environment()
        ) as watcher:
            async with asyncio.timeout(30):
                while (await gm.roll("0", cut=True)).cut.state != "cut":
                    await asyncio.sleep(0.1)
            rolled = await command("roll", "1d20", "--cut")
            while "1d20" not in (line := await asyncio.to_thread(watcher.stdout.readline)):
                pass
            confirmed = watcher.stdout.readline()
            watcher.kill()
    assert ("Cut by Ana." in rolled, "[Cut by Ana]" in line) == (True, True)
    assert confirmed.strip().startswith("The cut for entry ")
    assert "the host could choose an uncut roll of their own" in await command("verify", steered)
    assert "a GM who is also the host could have chosen it" in await command("replay", steered)
    assert "alone doesn't show whether it was cut" in await command("verify", rolled.split()[-1])
    assert "Only Ana's device can confirm it" in await command("replay", rolled.split()[-1])


@pytest.mark.parametrize("blank", ["\n", " \t\r\n", ">\n", "> > \n"])
def test_blank_lines_cost_an_audit_nothing_even_within_a_receipt(run, monkeypatch, blank):
    [receipt], blanks = Forge().receipts[:1], blank * 10_000
    rejoined, read = ledger_files.rejoined, []
    monkeypatch.setattr(ledger_files, "rejoined", lambda text: read.extend(text) or rejoined(read))
    export = f"{blanks}{receipt[:70]}\n{blanks}{receipt[70:]}\n{blanks}"
    assert "SOUND: 1 entry" in run("audit", "-", "--key", KEY, stdin=export).out
    assert len(read) == 2
