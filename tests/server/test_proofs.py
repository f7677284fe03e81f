"""Settling a dispute with the commands, a month later, with the server off."""

import asyncio
import shutil
import stat
import textwrap
from types import SimpleNamespace

import pytest

import rollseal
from rollseal.client import proving
from rollseal.ledger.proofs import read_proof
from rollseal_server.cli.ledger_files import COPY_BEGIN, COPY_END
from tests.support import calls, ledgers
from tests.support.cutters import cutting
from tests.support.forge import KEY, Forge
from tests.support.processes import ServerProcess

POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 9, "difficulty": 25}
DISCORDS_LIMIT = 2000


async def play(server):
    async with rollseal.connect(server.gm) as gm:
        invited = await gm.create_seat("Ana")
        async with cutting(invited.invite, roller=gm) as ana:
            first = await gm.roll(POOL, cut=True)
            second = await gm.choose(first, rollseal.Reroll(0), cut=True)
            hidden = await gm.roll("1d20", visibility="gm", label="Other secret", cut=False)
            secret = await gm.roll("1d20", visibility="gm", label="Ambush", cut=True)
            call = await gm.call("1d20", seats=[invited.seat.id], target=10, hidden=True)
            answer = await ana.table.roll("1d20", answers=call.seq)
            await gm.close_entry(call.seq)
            still_open = await gm.call("1d6", seats=[invited.seat.id])
        return SimpleNamespace(
            first=first,
            second=second,
            hidden=hidden,
            secret=secret,
            call=call,
            answer=answer,
            still_open=still_open,
            link=gm.short_link(first),
            receipts=[each async for each in gm.export()],
            proof=await gm.proof(first.seq),
            later_proof=await gm.proof(second.seq),
            secret_proof=await gm.proof(secret.seq, opened=True),
        )


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    """What was kept of a game whose server has been stopped."""
    folder = tmp_path_factory.mktemp("past")
    with ServerProcess(folder / "data", "--rate-limit", 0) as server:
        kept = asyncio.run(play(server))
        server.stop()
    kept.data, kept.key, kept.invite = server.data, server.key, server.gm
    kept.export, kept.file = folder / "ledger.txt", folder / "proof.txt"
    kept.export.write_text("\n".join(kept.receipts))
    kept.file.write_text(kept.proof)
    return kept


def saved_copy(receipts, key="00" * 32):
    decoy = Forge().receipts[0]
    lines = ["<!doctype html>", f'<meta name="key" content="{key}">', f"<p>{decoy}</p>"]
    script = ["<script>", f"const example = '{decoy}';", "x" * 600_000, "</script>"]
    return "\n".join([*lines, *script, COPY_BEGIN, *receipts, COPY_END, *script])


@pytest.mark.parametrize("command", ["verify", "replay"])
def test_a_proof_shows_a_roll_that_was_cut_and_then_replaced(run, past, command):
    told = run(command, past.file, "--invite", past.invite).out
    assert told.startswith("SUPERSEDED")
    assert f"Replaced by #{past.second.seq}: {past.second.roll}" in told
    assert "Cut by Ana" in told
    assert f"Entry {past.second.seq} left a choice open" in told
    assert f"can't show what came after entry {past.second.seq}" in told
    facts = run(command, past.file, "--key", past.key, "--json").json()
    assert (facts["superseded_by"], facts["cut"]["state"]) == (past.second.seq, "cut")
    assert [each["code"] for each in facts["limits"]] == ["choice", "part"]
    assert "wrong_key" in run(command, past.file, "--key", KEY, status=1).out


@pytest.mark.parametrize("form", ["export", "copy"])
def test_a_ledger_gives_the_whole_answer(run, past, tmp_path, form):
    text = saved_copy(past.receipts) if form == "copy" else past.export.read_text()
    (file := tmp_path / "kept").write_text(text, "utf-16")
    source = ("--ledger", file, "--key", past.key)
    for given in (["--seq", past.first.seq], [past.first.receipt], [past.link], [past.file]):
        told = run("replay", *given, *source).out
        assert (told[:10], "Cut by Ana" in told) == ("SUPERSEDED", True)
    latest = run("replay", "--seq", past.second.seq, *source, "--json").json()
    assert latest["superseded"] is False
    assert latest["limits"] == [{"code": "end", "seq": len(past.receipts)}]
    assert "Ambush" in run("replay", past.secret.receipt, *source).out
    assert "is sealed" in run("replay", "--seq", past.secret.seq, *source).out

    [standings] = run("calls", past.call.seq, *source, "--json").json()
    assert (standings["target"], standings["answers"][0]["score"]) == (
        10,
        past.answer.outcome.total,
    )
    told = run("calls", *source).out
    assert (told.split()[0], "Still to roll: Ana" in told) == (f"#{past.still_open.seq}", True)
    assert "is not a call" in run("calls", 1, *source, status=2).err
    assert "ends at entry" in run("replay", "--seq", 999, *source, status=2).err

    report = run("audit", file, "--holding", file, "--key", past.key, "--json").json()
    assert report["kept_through"] == len(past.receipts)


def test_a_ledger_that_was_doctored_answers_nothing(run, past, tmp_path):
    file, source = tmp_path / "kept", ("--ledger", tmp_path / "kept", "--key", past.key)
    file.write_text("\n".join(each for each in past.receipts if each != past.second.receipt))
    assert "(gap)" in run("replay", "--seq", past.first.seq, *source, status=1).out
    assert "doesn't pass its audit" in run("calls", *source, status=1).err
    file.write_text("\n".join(past.receipts[: past.first.seq]))
    assert f"ends at entry {past.first.seq}" in run("replay", "--seq", past.first.seq, *source).out
    assert "NOT IN THE LEDGER" in run("replay", past.file, *source, status=1).out
    file.write_text(saved_copy(Forge().receipts, KEY))
    assert "wrong_key" in run("audit", file, "--key", past.key, status=1).out
    assert "whose signature" in run("audit", file, status=2).err
    for text, complaint in {
        saved_copy(past.receipts).partition(past.first.receipt)[0]: "cut short",
        "<html>\n" + "\n".join(past.receipts): "no saved copy",
    }.items():
        file.write_text(text)
        assert complaint in run("audit", file, "--key", past.key, status=2).err


def test_the_data_folder_stands_in_for_the_key(run, past, tmp_path, monkeypatch):
    before = sorted(past.data.iterdir())
    for words in (
        ("verify", past.first.receipt),
        ("replay", past.file),
        ("replay", "--seq", 2, "--ledger", past.export),
        ("audit", past.export),
        ("calls", "--ledger", past.export),
    ):
        assert run(*words, "--data", past.data).out == run(*words, "--key", past.key).out
        assert "No server has been" in run(*words, "--data", tmp_path, status=2).err
    assert sorted(past.data.iterdir()) == before
    monkeypatch.setenv("ROLLSEAL_KEY", KEY)
    assert "GENUINE" in run("verify", past.second.receipt, "--data", past.data).out


MAILINGS = {
    "as it is": lambda text: text.encode(),
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "Notepad's Unicode": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "a quoted reply": lambda text: "".join(
        ["See https://dice.example/verify#entry=a/1/b\n", "On Friday, Ana wrote:\n"]
        + [f"> {part}\n" for line in text.splitlines() for part in textwrap.wrap(line, 40)]
        + ["-- \nBen\n"]
    ).encode(),
    "a code block": lambda text: f"Here:\n```text\n{text}```".encode(),
}


@pytest.mark.parametrize("mail", MAILINGS.values(), ids=list(MAILINGS))
def test_what_is_too_long_for_a_chat_goes_as_a_file(run, past, tmp_path, mail):
    assert len(past.second.receipt) > DISCORDS_LIMIT
    for proof, rolled in [(past.later_proof, past.second), (past.secret_proof, past.secret)]:
        (file := tmp_path / "message.txt").write_bytes(mail(proof))
        told = run("verify", file, "--key", past.key).out
        assert (str(rolled) in told, "Cut by Ana" in told) == (True, True)
        held = run("audit", past.export, "--holding", file, "--key", past.key, "--json").json()
        assert held["kept_through"] == rolled.seq
    cut_off = run("verify", past.later_proof[:DISCORDS_LIMIT], "--key", past.key, status=1).out
    assert (cut_off[:23], "Attach a proof" in cut_off) == ("PART OF THIS IS MISSING", True)


def test_an_opened_proof_shows_one_secret_and_says_so(past):
    receipts = read_proof(past.secret_proof).receipts
    assert [each for each in receipts if "~" in each] == [past.secret.receipt]
    assert past.hidden.receipt.partition("~")[0] in receipts
    assert ("SHOWS A SECRET" in past.secret_proof, "SHOWS A SECRET" in past.proof) == (True, False)


def test_saving_a_proof_harms_no_file(run, served, tmp_path):
    run("roll", "1d20", "--visibility", "gm", "--invite", served.gm)
    file = tmp_path / "proof.txt"

    def save(*options, output=file, seq=2, **expected):
        words = ("--seq", seq, "--output", output, "--invite", served.gm)
        return run("proof", *words, *options, **expected)

    assert "add --open" in save().err
    assert "~" not in file.read_text()
    assert save().out.startswith("Wrote the proof of entry 2")
    assert run("proof", "--seq", 2, "--invite", served.gm).out == file.read_text()
    assert "SHOWS A SECRET" in save("--open", "--force").err
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    opened = file.read_text()
    assert "--force" in save(status=2).err
    assert "doesn't reach" in save("--force", seq=9, status=2).err
    assert "server's data" in save("--force", output=served.data / "secret", status=2).err
    assert (file.read_text(), sorted(tmp_path.glob("proof*"))) == (opened, [file])


def test_a_proof_outlasts_a_ledger_that_was_put_back(run, served, tmp_path):
    with rollseal.connect_blocking(served.gm) as table:
        first = table.roll(POOL)
    served.stop()
    shutil.copytree(served.data, tmp_path / "older")
    with rollseal.connect_blocking(served.start().gm) as table:
        table.choose(first, rollseal.Reroll(0))
        proof = table.proof(first.seq)
    assert "What can't" not in run("replay", proof, "--invite", served.gm).out
    with ServerProcess(tmp_path / "older") as older:
        assert "NOT IN THE LEDGER" in run("replay", proof, "--invite", older.gm, status=1).out


async def test_a_proof_stays_small_at_a_busy_table(server, gm_invite):
    async with rollseal.connect(gm_invite) as gm:
        invited = await gm.create_seat("Ana")
        async with cutting(invited.invite, roller=gm) as ana:
            await ledgers.pad(server, invited.seat.id, 10)
            soon = await gm.roll("1d20", cut=True)
            await ledgers.pad(server, invited.seat.id, proving.MOST_BETWEEN)
            everyday = await ana.table.roll("1d20")
            late = await gm.roll("1d20", cut=True)
            await ledgers.pad(server, invited.seat.id, 100)
        proofs = [await gm.proof(each.seq) for each in (everyday, soon, late)]
    assert [len(read_proof(each).receipts) for each in proofs] == [2, 15, 4]
    assert len(proofs[0]) < 2500
    cuts = [rollseal.verify_proof(each, gm.key).cut for each in proofs[1:]]
    assert list(map(str, cuts)) == ["Cut by Ana", "Cut by Ana, other tries unchecked"]


def test_open_calls_are_ranked_without_going_over_the_ledger_for_each(run, tmp_path, monkeypatch):
    forge = calls.table()
    for _ in range(20):
        forge.reveal(calls.answer(forge, calls.call(forge), visibility="gm"))
    (file := tmp_path / "ledger.txt").write_text("\n".join(forge.receipts))
    walks = []
    monkeypatch.setattr(
        "rollseal.ledger.facts.Facts.items", lambda self: walks.append(1) or dict.items(self)
    )
    found = run("calls", "--ledger", file, "--key", KEY, "--json").json()
    assert ([each["answers"][0]["rank"] for each in found], len(walks)) == ([1] * 20, 1)


def test_an_audit_shows_only_what_there_is_enough_of_to_judge(run):
    def audited():
        told = run("audit", "-", "--key", KEY, stdin="\n".join(forge.receipts)).out
        return told.partition("cursed?\n")[2]

    forge = Forge()
    forge.post(forge.record("1d100 + 1d6"))
    assert audited().splitlines() == [
        "These dice are too few to tell: d6 (1 of 60) and d100 (1 of 1,000).",
        "These seats have too few dice to tell their luck: Ana (2 of 30).",
    ]
    forge.post(forge.record("59d6"))
    told = audited()
    assert ("d6 faces" in told, "Luck" in told, "d100 faces" in told) == (True, True, False)
    assert told.endswith("too few to tell: d100 (1 of 1,000).\n")
