"""The commands for players and GMs. They run in this process, for speed, but for a few."""

import csv
import itertools
import json
import os
import pty
import signal
import subprocess
import textwrap

import pytest

import rollseal
from tests.support import vectors
from tests.support.forge import KEY, Forge
from tests.support.processes import COMMAND, ServerProcess, environment, free_port

ZEROS = "0" * 64
KNOWN = vectors("receipts")
RECEIPTS = {case["name"]: case["receipt"] for case in KNOWN["receipts"]}
POOL = rollseal.VictoryPool(characteristic=6, skill=9, difficulty=25)


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("data")) as process:
        yield process


@pytest.fixture
def invite(shared_server, run):
    """The GM's invite to a new table."""
    return run("table", "create", "Ashes", "--json", "--invite", shared_server.host).json()[
        "invite"
    ]


@pytest.mark.parametrize(
    ("words", "check"),
    [
        ("-2d4kh + 2", {"formula": "-2d4kh + 2"}),
        ("formula 1d6+@a.b --data @a.b=1d4", {"formula": "1d6+@a.b", "data": {"a.b": "1d4"}}),
        ('{"kind":"external","formula":"x"}', {"formula": "x"}),
        ("traveller-pool --skill 2 --required 1", {"skill": {"level": 2, "required": 1}}),
        (
            "--routine Traveller-Pool --characteristic none --characteristic-required 0 "
            "--modifier smoke=-1,1 --modifiers +2",
            {
                "characteristic": {"level": None, "required": 0},
                "modifiers": [{"value": -1, "label": "smoke"}, 1, 2],
                "routine": True,
            },
        ),
        (
            "victory-pool --characteristic 6 --skill 0 --difficulty Very_Easy "
            "--wyrd 1 --extra-dice 1 --auto",
            {
                "characteristic": 6,
                "skill": 0,
                "difficulty": "very-easy",
                "wyrd": 1,
                "extra_dice": 1,
                "auto": True,
            },
        ),
    ],
)
def test_checks_from_words_and_flags(run, words, check):
    written = run("roll", *words.split(), "--json").json()["check"]
    assert written == {"kind": written["kind"], **check}


def test_a_modifier_as_the_table_page_writes_it(run):
    check = run("roll", "traveller-pool", "--modifier", "+1, -2 thick smoke", "--json").json()[
        "check"
    ]
    assert check["modifiers"] == [1, {"value": -2, "label": "thick smoke"}]


def test_a_local_roll_and_its_replay(run):
    assert (
        "4d6kh3 = 14\n  4d6kh3: 6, 1 (dropped), 6, 2 = 14"
        in run("roll", "4d6kh3", "--seed", ZEROS).out
    )
    saved = run("roll", "4d6kh3", "--seed", ZEROS, "--json").out
    assert "is empty" in run("replay", "-", status=2).err
    output = run("replay", "-", stdin=f"```json\r\n{saved}```").out
    assert "nobody signed it" in output
    assert "A total of 14 or more has a chance of 35.5%" in output
    assert "bad_outcome" in run("replay", saved.replace('"total": 14', '"total": 18'), status=1).out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("roll 1d6+", "column 5"),
        ("roll 1d6 --sead 1", "--sead is not an option"),
        ("roll 1d6 --seed 12", "64 hex digits"),
        ("roll 1d6 --label x", "add --invite"),
        ("roll @a --data a", "NAME=VALUE"),
        ('roll {"kind":"formula","formula":"1"} --data a=1', 'use the "data" field'),
        ("roll external", "column 1"),
        (
            "roll victory-goal --characteristic 21 --skill 1",
            "characteristic is 21, but must be a whole number from 0 to 20",
        ),
        ("roll victory-goal --skill 1", "--characteristic"),
        ("roll traveller-pool --skill 2", "--required is missing"),
        ("roll traveller-pool --modifier a=b=1", "value is"),
        ("export --invite http://127.0.0.1:1/#token=t&key=" + ZEROS + " -o .", "is the folder"),
        (f"export --invite http://127.0.0.1:1/#token=t&key={ZEROS} -o absent/x", "no folder"),
        ("roll traveler --skill 2", "Did you mean traveller-pool?"),
        ("roll 1d6 http://host/#token=t", "Put --invite"),
        ("roll 1d6+@str", '--data "str=VALUE"'),
        ("odds 999d10", "too long"),
        ("odds victory-goal --vary skill=1..3", "--characteristic is missing"),
        ("odds victory-goal --skill 1 --vary skill=1..3", "both given and varied"),
        ("odds victory-goal --skill 1 --vary characteristic=20..21", "With characteristic=21:"),
        ("odds traveller-pool --vary skil=1", "Vary skill,"),
        ("odds traveller-pool --vary skill", "must be NAME=VALUES"),
        ("odds 1d@n --vary n=1..999999999999", "over 1,000 rows"),
        ("odds 1d6+@n --vary n=1-5", "For a range, write 1..5."),
        ("odds 1d@n --vary m=1", "no @m"),
        ("verify eyJ.e30.x", "--invite"),
        (f"verify reciept.txt --key {ZEROS}", "reciept.txt can't be used"),
        (f"verify roll.receipt --key {ZEROS}", "roll.receipt can't be used"),
        (f"verify . --key {ZEROS}", "can't be used"),
        ("replay --seq 1", "--invite"),
        ("export --invite nonsense", "An invite looks like"),
    ],
)
def test_wrong_input(run, words, message):
    assert message in run(*words.split(), status=2).err


def test_a_server_that_is_not_there(run, tmp_path):
    absent, older = (
        f"http://127.0.0.1:{free_port()}/#token=t&key={KNOWN['key']}",
        tmp_path / "export",
    )
    older.write_text("older")
    assert "Can't reach" in run("roll", "1d6", "--invite", absent, status=3).err
    run("export", "--invite", absent, "--output", older, "--force", status=3)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]
    replayed = run("replay", RECEIPTS["entry 4"], "--invite", absent, "--json").json()
    assert replayed["superseded"] is None
    assert "could not be asked" in "".join(replayed["story"])


def test_odds(run):
    chart = run("odds", "2d6").out.splitlines()
    assert chart[6].split() == ["7", "16.7%", "58.3%", "█" * 32]
    assert len(run("odds", "100d6").out.splitlines()) < 46
    assert "left out" in run("odds", "1d6x").out
    assert "void roll is 100%" in run("odds", "1/(1d1-1)").out
    assert (
        run("odds", "victory-goal", "--characteristic", 5, "--skill", 4, "--json").json()["success"]
        == 0.45
    )


def test_odds_as_a_table(run):
    asked = ["odds", "victory-pool", "--characteristic", 6, "--vary", "skill=1..8"]
    asked += ["--vary", "difficulty=easy,tough"]
    checks = [
        rollseal.VictoryPool(characteristic=6, skill=skill, difficulty=difficulty)
        for skill in range(1, 9)
        for difficulty in ("easy", "tough")
    ]
    right = [(c.skill, c.difficulty, float(rollseal.odds(c).success)) for c in checks]
    rows = csv.DictReader(run(*asked, "--csv").out.splitlines())
    assert [(int(r["skill"]), r["difficulty"], float(r["success"])) for r in rows] == right
    lines = map(json.loads, run(*asked, "--json").out.splitlines())
    assert [(*each["vary"].values(), each["success"]) for each in lines] == right
    assert run(*asked).out.splitlines()[2].split()[:4] == ["1", "tough", "10.0%", "16.50"]
    margins = run("odds", "1d2 + @mod >= 2", "--vary", "mod=1..-1", "--of", "margin", "--csv")
    assert margins.out.split()[-3:] == ["1,1.0,0.5,0.5", "0,0.5,-0.5,0.5", "-1,0.0,-1.5,0.5"]


def test_a_wide_table_keeps_a_line_for_each_row_and_a_switch_is_a_chance(run):
    asked = ["odds", "victory-goal", "--skill", 3, "--vary", "characteristic=3..4", "--of"]
    assert len(run(*asked, "accomplishment").out.splitlines()) == 3
    row = next(csv.DictReader(run(*asked, "critical", "--csv").out.splitlines()))
    assert (row["critical True"], "stdev" in row) == ("0.05", False)


def test_a_table_has_one_deadline(run, monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr("rollseal.engine.endings.thread_time", lambda: next(ticks) / 1000)
    refusal = run("odds", "1d20+@n", "--vary", "n=1..1000", status=2)
    assert (refusal.out, "of its 1,000 rows, and stopped at n=" in refusal.err) == ("", True)
    assert next(ticks) < 1400


@pytest.mark.parametrize("case", KNOWN["receipts"], ids=list(RECEIPTS))
def test_verify_and_replay_give_each_verdict(run, case):
    arguments, status = (case["receipt"], "--key", KNOWN["key"]), int(bool(case["fault"]))
    verdict = run("verify", *arguments, "--json", status=status).json()
    assert (verdict["ok"], verdict["code"]) == (not status, case["fault"])
    assert (case["fault"] or "GENUINE") in run("replay", *arguments, status=status).out


def test_replay_tells_the_whole_story(run):
    output = run("replay", RECEIPTS["entry 5"], "--key", KNOWN["key"]).out
    record = rollseal.verify(RECEIPTS["entry 5"], KNOWN["key"])
    values = [
        v
        for p, s in zip(record.proofs, record.roll.steps, strict=True)
        for v in (p.ticket, p.nonce, s.seed)
    ]
    phrases = [
        "1, 14, 4, 2 and 8 on d20",
        'chose "Reroll die 1 (the 1)"',
        "a failure by 5",
        "How likely",
    ]
    assert [each for each in values + phrases if each not in output] == []


def test_replay_reads_an_external_formula_where_it_can(run):
    ledger = Forge()
    record = ledger.post(ledger.record(rollseal.External("2d20kh + 5")))
    ours = rollseal.roll("2d20kh + 5", seed=record["roll"]["steps"][0]["seed"])
    assert (
        str(ours)
        in run("replay", ledger.receipts[-1], "--key", KEY).out.partition("(not signed)")[2]
    )
    assert "or more has a chance" in run("replay", ledger.receipts[-1], "--key", KEY).out
    assert "own dialect" in run("replay", RECEIPTS["entry 8"], "--key", KNOWN["key"]).out


def test_receipts_as_people_save_them(run, tmp_path):
    pieces, path = textwrap.wrap(RECEIPTS["entry 6"], 70), tmp_path / "dispute.txt"
    path.write_bytes("\r\n".join(["```", *pieces, "```"]).encode("utf-8-sig"))
    for given in ([path], ["--", *pieces]):
        assert "GENUINE" in run("verify", "--key", KNOWN["key"], *given).out


@pytest.mark.parametrize("case", KNOWN["ledgers"], ids=[case["name"] for case in KNOWN["ledgers"]])
def test_audit_gives_each_verdict(run, tmp_path, case):
    wrapped = (
        line for each in case["export"] for line in textwrap.wrap(each, 59, break_on_hyphens=False)
    )
    (path := tmp_path / "export.txt").write_bytes("\r\n".join(wrapped).encode("utf-8-sig"))
    holding = [word for each in case["holding"] for word in ("--holding", each)]
    arguments, status = ("audit", path, "--key", KNOWN["key"], *holding), int(bool(case["fault"]))
    assert run(*arguments, "--json", status=status).json()["code"] == case["fault"]
    assert (case["fault"] or "too few to tell") in run(*arguments, status=status).out


def test_audit_blames_a_stray_line_and_not_the_entry_before_it(run):
    export = "\n".join([RECEIPTS["entry 1"], "oops", RECEIPTS["entry 2"]])
    report = run("audit", "-", "--key", KNOWN["key"], "--json", stdin=export, status=1).json()
    assert (report["code"], report["seq"]) == ("malformed", 2)


def test_seats(run, shared_server, invite):
    ana = run("seat", "create", "[red]Ana", "--invite", invite).out.split()[-1]
    assert "needs a GM" in run("seat", "create", "Ben", "--invite", ana, status=3).err
    assert '"[red]Ana"' in run("seat", "revoke", "Bob", "--invite", invite, status=2).err
    run("seat", "revoke", "[RED]ana", "--invite", invite)
    assert "revoked" in run("roll", "1d6", "--invite", ana, status=3).err
    assert run("seat", "list", "--invite", invite).out.splitlines()[2].split()[::3] == [
        "[red]Ana",
        "revoked",
    ]
    assert "--table is missing" in run("seat", "list", "--invite", shared_server.host, status=2).err


def test_replay_says_whether_a_later_choice_supersedes_a_receipt(run, invite):
    with rollseal.connect_blocking(invite) as table:
        first = table.roll(POOL)
        assert "No later choice" in run("replay", first.receipt, "--invite", invite).out
        table.choose(table.choose(first, rollseal.Reroll(0)), rollseal.Accept())
    assert "SUPERSEDED" in run("replay", first.receipt, "--invite", invite).out
    for seq, answer in {2: (True, 4), 4: (False, None)}.items():
        replayed = run("replay", "--seq", seq, "--invite", invite, "--json").json()
        assert (replayed["superseded"], replayed["superseded_by"]) == answer
    assert "seq is 1000" in run("replay", "--seq", 10**20, "--invite", invite, status=2).err
    assert "doesn't reach" in run("replay", "--seq", 9, "--invite", invite, status=2).err


def test_replay_of_a_reveal_finds_a_choice_made_before_it(run, invite):
    with rollseal.connect_blocking(invite) as table:
        first = table.roll(POOL, visibility="gm")
        table.choose(first, rollseal.Reroll(0))
        reveal = table.reveal(first.seq).receipt
    player = run("seat", "create", "Ana", "--invite", invite).out.split()[-1]
    assert run("replay", reveal, "--invite", invite, "--json").json()["superseded_by"] == 3
    assert "Replaced by #3: Total" in run("replay", reveal, "--invite", player).out


def test_replay_opens_a_sealed_copy_as_far_as_the_seat_may_see(run, invite):
    receipt = run("roll", "1d6 + 40", "--visibility", "blind", "--invite", invite).out.split()[-1]
    sealed = receipt.partition("~")[0]
    player = run("seat", "create", "Ana", "--invite", invite).out.split()[-1]
    assert "1d6 + 40" in run("replay", sealed, "--invite", invite).out
    hidden = run("replay", sealed, "--invite", player, "--json")
    assert "1d6 + 40" not in hidden.out
    assert hidden.json()["superseded"] is None
    run("reveal", 2, "--invite", invite)
    output = run("replay", "--seq", 2, "--invite", player).out
    assert "GM revealed #2" in output
    assert "Result: 1d6 + 40" in output


def test_choose_offers_only_what_can_be_chosen(run, invite):
    with rollseal.connect_blocking(invite) as table:
        table.choose(table.roll(POOL), rollseal.Reroll(0))
    player = run("seat", "create", "Ana", "--invite", invite).out.split()[-1]
    assert "Open choices" in run("choose", 3, "--invite", invite).out
    assert "latest step is entry 3" in run("choose", 2, "--invite", invite, status=2).err
    assert "GM's roll" in run("choose", 3, "--invite", player, status=2).err
    assert "numbered from 1" in run("choose", 3, 0, "--invite", invite, status=2).err


def test_a_roll_left_open_can_be_continued_and_revealed(run, invite):
    words = "roll victory-pool --characteristic 6 --skill 7 --difficulty 20 --visibility gm"
    assert "rollseal choose 2" in run(*words.split(), "--invite", invite).out
    assert "has 6 open" in run("choose", 2, 7, "--invite", invite, status=2).err
    assert "not a roll" in run("choose", 1, "--invite", invite, status=2).err
    chosen = run("choose", 2, 3, "--invite", invite, "--json").json()["record"]
    assert chosen["roll"]["steps"][1]["choice"] == {"type": "reroll", "die": 2}
    assert "already continued" in run("choose", 2, 1, "--invite", invite, status=3).err
    assert run("reveal", 3, "--invite", invite).out.startswith("#5 GM revealed #3.")


def test_a_typed_option_outranks_a_variable(run, invite, monkeypatch):
    receipt = run("roll", "1d6", "--invite", invite).out
    monkeypatch.setenv("ROLLSEAL_KEY", ZEROS)
    assert "GENUINE" in run("verify", receipt, "--invite", invite).out
    monkeypatch.setenv("ROLLSEAL_INVITE", invite)
    assert "unsigned" in run("roll", "1d6", "--seed", ZEROS).out
    assert "GENUINE" in run("verify", receipt, "--invite", invite).out
    assert "nobody picks" in run("roll", "1d6", "--seed", ZEROS, "--invite", invite, status=2).err


def test_an_audit_refuses_to_hold_nothing(run, tmp_path):
    (empty := tmp_path / "empty.txt").touch()
    audit = "audit", "-", "--key", KNOWN["key"], "--holding", empty
    assert "no receipts" in run(*audit, stdin=RECEIPTS["entry 1"], status=2).err


@pytest.mark.parametrize("width", [60, 10_000])
def test_an_audit_passes_over_words_but_not_a_damaged_kept_receipt(run, tmp_path, width):
    def audit(*kept, status):
        pieces = (each[at : at + width] for each in kept for at in range(0, len(each), width))
        (path := tmp_path / "kept.txt").write_text("\n".join(pieces))
        arguments = "audit", "-", "--key", KNOWN["key"], "--holding", path
        return run(*arguments, stdin=RECEIPTS["entry 1"], status=status)

    whole = f"The key is {KNOWN['key']}", "-" * 50, RECEIPTS["entry 1"]
    assert "Every kept receipt is in it" in audit(*whole, status=0).out
    assert "kept receipt can't be used" in audit(*whole, RECEIPTS["entry 2"][4:], status=2).err


def test_an_export_keeps_its_files_mode_and_the_link_to_it(run, invite, tmp_path):
    (private := tmp_path / "private.txt").touch(0o600)
    (link := tmp_path / "link").symlink_to(private)
    run("export", "--invite", invite, "--output", link)
    assert link.is_symlink()
    assert private.read_text() == run("export", "--invite", invite).out
    assert private.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("form", [[], ["--csv"]])
def test_only_its_owner_can_ever_read_an_open_export(run, invite, tmp_path, monkeypatch, form):
    def modes():
        return sorted(path.stat().st_mode & 0o777 for path in tmp_path.iterdir())

    before_the_first_byte, connect = [], rollseal.connect
    monkeypatch.setattr(
        rollseal, "connect", lambda to: before_the_first_byte.append(modes()) or connect(to)
    )
    export = "export", "--open", *form, "--invite", invite, "--output", tmp_path / "open"
    run(*export)
    (tmp_path / "open").chmod(0o644)
    run(*export)
    assert (before_the_first_byte, modes()) == ([[0o600], [0o600, 0o644]], [0o600])


@pytest.mark.parametrize(("flags", "mode"), [([], 0o644), (["--open"], 0o600)])
def test_the_mode_of_an_export_that_the_shell_saves(invite, tmp_path, flags, mode):
    with (path := tmp_path / "export").open("w") as file:
        path.chmod(0o644)
        subprocess.run([*COMMAND, "export", *flags, "--invite", invite], stdout=file, check=True)
    assert path.stat().st_mode & 0o777 == mode


def test_an_export_writes_into_a_pipe(run, invite, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        run("export", "--invite", invite, "--output", pipe)
        assert reader.read() == run("export", "--invite", invite).out
    assert pipe.is_fifo()


def test_exports(run, invite, tmp_path):
    run("roll", "-3", "--invite", invite, "--label", "=HYPERLINK(1)", "--actor", 'a,"b"')
    receipt = run(
        "roll", "1d6", "--invite", invite, "--visibility", "GM", "--label", "HUSH"
    ).out.split()[-1]
    sealed, opened = (run("export", "--invite", invite, *flag).out for flag in ([], ["--open"]))
    assert (opened.split()[-1], sealed.split()[-1]) == (receipt, receipt.partition("~")[0])
    assert "1 sealed roll went unchecked" in run("audit", "-", "--invite", invite, stdin=sealed).out
    run("export", "--invite", invite, "--csv", "--output", sheet := tmp_path / "rolls.csv")
    _, public, secret = csv.DictReader(sheet.read_text("utf-8-sig").splitlines())
    assert (public["label"], public["actor"], public["total"]) == ("'=HYPERLINK(1)", 'a,"b"', "-3")
    assert (secret["type"], secret["label"], secret["dice"]) == ("sealed", "", "")
    assert "HUSH" in run("export", "--invite", invite, "--csv", "--open").out
    assert "spreadsheet" in run("audit", sheet, "--invite", invite, status=2).err


def test_watch_keeps_a_copy_and_carries_on_from_a_torn_line(run, invite, tmp_path):
    def watch_until(seq):
        command = [*COMMAND, "watch", "--invite", invite, "--keep", copy]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=environment()
        ) as watcher:
            shown = [watcher.stdout.readline()]
            while shown[-1] and not shown[-1].startswith(f"#{seq} "):
                shown.append(watcher.stdout.readline())
            watcher.send_signal(signal.SIGINT)
        assert watcher.returncode == 0
        return shown

    copy = tmp_path / "mine.txt"
    run("roll", "7", "--invite", invite)
    assert watch_until(2) == ["#1 Host seated GM as a GM.\n", "#2 GM rolled: No dice: 7 = 7\n"]
    copy.write_bytes(copy.read_bytes()[:-100])
    run("roll", "1d6", "--invite", invite, "--visibility", "gm")
    assert len(watch_until(3)) == 2
    assert copy.read_text() == run("export", "--invite", invite).out
    copy.write_text("My campaign notes")
    assert "not a copy" in run("watch", "--invite", invite, "--keep", copy, status=2).err
    assert copy.read_text() == "My campaign notes"


@pytest.mark.parametrize(
    ("keys", "choices"),
    [
        (b"99\n2\n6\n", [{"type": "reroll", "die": 1}, {"type": "accept"}]),
        (b"\x04", []),
    ],
    ids=["numbers", "Ctrl-D"],
)
def test_in_a_terminal_roll_offers_the_open_choices(run, invite, keys, choices):
    keyboard, terminal = pty.openpty()
    words = "roll victory-pool --characteristic 6 --skill 7 --difficulty 20 --invite"
    os.write(keyboard, keys)
    subprocess.run(
        [*COMMAND, *words.split(), invite], stdin=terminal, stdout=terminal, check=True, timeout=60
    )
    os.close(keyboard)
    os.close(terminal)
    record = run("replay", "--seq", 2 + len(choices), "--invite", invite, "--json").json()["record"]
    assert [step["choice"] for step in record["roll"]["steps"]] == [None, *choices]
