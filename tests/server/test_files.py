"""The files that commands read and write. These tests run on Windows too."""

import csv
import json
import subprocess
from contextlib import contextmanager

import pytest

import rollseal
from rollseal.inputs.pasting import MAX_RECEIPT
from rollseal_server.cli import inputs
from tests.support.forge import KEY, Forge
from tests.support.processes import COMMAND, ServerProcess, environment


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("data")) as process:
        yield process


@pytest.fixture
def new_table(shared_server, run):
    """Makes a table with a public and a secret roll, and gives its GM's invite."""

    def create():
        made = run("table", "create", "Ashes", "--json", "--invite", shared_server.host).json()
        with rollseal.connect_blocking(made["invite"]) as table:
            table.roll("1d6", label="Zoë")
            table.roll("1d6", visibility="gm")
        return made["invite"]

    return create


@pytest.fixture
def invite(new_table):
    return new_table()


@pytest.fixture
def file(tmp_path):
    return tmp_path / "Zoë's ledger.txt"


@pytest.fixture
def export(run, invite, file):
    def export(*flags, to=file, status=0):
        before = to.read_bytes() if status else None
        said = run("export", "--invite", invite, "--output", to, *flags, status=status).err
        assert not status or to.read_bytes() == before
        assert not list(to.parent.glob(f"{to.name}.*.part"))
        return said

    return export


@contextmanager
def watching(invite, copy, until):
    """A `watch --keep` that has kept the entry numbered `until`."""
    command = [*COMMAND, "watch", "--no-cut", "--json", "--invite", invite, "--keep", copy]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment()) as watcher:
        try:
            while json.loads(watcher.stdout.readline())["record"]["seq"] < until:
                pass
            yield
        finally:
            watcher.kill()
            watcher.communicate()


@pytest.mark.parametrize("form", [[], ["--csv"], ["--open"]])
@pytest.mark.parametrize("contents", [b"My notes", b"\n\nMy notes\n", b"PK\x03\x04\xff\xd8"])
def test_an_export_replaces_other_work_only_by_force(export, file, form, contents):
    file.write_bytes(contents)
    assert "--force" in export(*form, status=2)
    export(*form, "--force")
    assert len(file.read_bytes().splitlines()) == 3 + ("--csv" in form)


@pytest.mark.parametrize("form", [[], ["--csv"], ["--open"], ["--csv", "--open"]])
def test_an_export_replaces_an_earlier_part_of_itself(run, export, invite, file, form):
    export(*form)
    earlier = file.read_bytes()
    run("roll", "1d6", "--invite", invite)
    whole = run("export", "--invite", invite, *form).out.splitlines()
    for part in (earlier, earlier[:-30], b"", earlier.decode("utf-8-sig").encode("utf-16")):
        file.write_bytes(part)
        export(*form)
        assert file.read_text("utf-8").splitlines() == whole


@pytest.mark.parametrize("form", [[], ["--csv"]])
def test_an_export_spares_another_tables_copy(run, export, new_table, file, form):
    run("export", "--invite", new_table(), "--output", file, *form)
    assert "differs from this export" in export(*form, status=2)


def test_an_export_may_gain_secret_rolls_but_not_lose_them(export, file):
    export()
    export("--open")
    assert "~" in file.read_text()
    assert "secret rolls that this export lacks, such as on line 3" in export(status=2)


@pytest.mark.parametrize("form", [[], ["--csv"]])
@pytest.mark.parametrize("ending", [b" was a cheat\n", b"\nAsk Ana about this.\n"])
def test_an_export_spares_what_was_added_to_an_earlier_one(export, file, form, ending):
    export(*form)
    file.write_bytes(file.read_bytes().rstrip() + ending)
    assert "left as it is" in export(*form, status=2)


@pytest.mark.parametrize(
    ("kept", "problem"),
    [([0, 1], "past the end of this export at line 3"), ([0, 2, 1], "this export at line 2")],
)
def test_an_export_spares_the_evidence_of_a_rewrite(export, file, monkeypatch, kept, problem):
    async def rewritten(*_, opened):
        for index in kept:
            yield receipts[index]

    export()
    receipts = file.read_text().split()
    monkeypatch.setattr("rollseal.Client.export", rewritten)
    said = export(status=2)
    assert problem in said
    assert "may have been rewritten" in said


def test_an_export_touches_no_other_file(export, file):
    others = [file.with_name(file.name + ending) for ending in (".part", ".lock")]
    for other in others:
        other.write_text("Mine")
    export()
    assert sorted(file.parent.iterdir()) == sorted([file, *others])
    assert [other.read_text() for other in others] == ["Mine", "Mine"]


@pytest.mark.parametrize(
    "name",
    ["secret", "acknowledged", *(f"ledger.sqlite{end}" for end in ("", "-wal", "-shm", ".lock"))],
)
def test_no_command_writes_to_a_servers_files(run, shared_server, invite, name):
    path = shared_server.data / name
    before = path.stat()
    for command in (["export", "--force", "--output"], ["watch", "--keep"]):
        assert "server's data" in run(*command, path, "--invite", invite, status=2).err
    assert (path.stat().st_ino, path.stat().st_size) == (before.st_ino, before.st_size)


def test_a_kept_copy_has_one_writer_and_any_number_of_readers(run, export, invite, file):
    with watching(invite, file, until=3):
        for flags in ([], ["--force"]):
            assert "running watch command" in export(*flags, status=2)
        second = run("watch", "--invite", invite, "--keep", file, status=2)
        assert "running watch command" in second.err
        assert "SOUND: 3 entries" in run("audit", file, "--invite", invite).out
    export()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("torn_off", [0, 2, 100])
def test_a_kept_copy_goes_on_in_its_own_encoding(run, invite, file, encoding, torn_off):
    saved = "\ufeff" + "\r\n".join([*run("export", "--invite", invite).out.split(), ""])
    file.write_bytes(saved[: len(saved) - torn_off].encode(encoding))
    run("roll", "1d6", "--invite", invite)
    with watching(invite, file, until=4):
        kept = file.read_text(encoding).removeprefix("\ufeff")
    assert kept.splitlines() == run("export", "--invite", invite).out.splitlines()


def test_a_note_under_a_kept_copy_is_not_taken_for_a_torn_line(run, invite, file):
    file.write_text(noted := run("export", "--invite", invite).out + "Ask Ana about this.")
    assert "not a copy" in run("watch", "--invite", invite, "--keep", file, status=2).err
    assert file.read_text() == noted


def test_a_watch_adds_nothing_to_another_tables_copy(run, invite, new_table, file):
    file.write_text(other := run("export", "--invite", new_table()).out)
    assert "another table" in run("watch", "--invite", invite, "--keep", file, status=1).err
    assert file.read_text() == other


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_what_powershell_saves_is_read(run, file, encoding, newline):
    def save(*lines):
        file.write_bytes(f"\ufeff{newline.join(lines)}{newline}".encode(encoding))

    ledger = Forge()
    for _ in range(100):
        ledger.post(ledger.record("1d6"))
    save("Zoë rolled:", ledger.receipts[-1])
    assert "GENUINE" in run("verify", file, "--key", KEY).out
    save(*ledger.receipts)
    report = run("audit", file, "--holding", file, "--key", KEY, "--json").json()
    assert (report["entries"], report["kept_through"]) == (101, 101)


@pytest.mark.parametrize("command", ["verify", "audit"])
def test_utf_16_is_read_from_standard_input(command):
    piped = f"{Forge().receipts[0]}\r\n".encode("utf-16")
    words = [*COMMAND, command, "-", "--key", KEY, "--json"]
    assert json.loads(subprocess.run(words, input=piped, capture_output=True).stdout)["ok"]


def test_a_file_that_is_not_text(run, file):
    file.write_bytes(b"\x89PNG\r\n")
    assert "not UTF-8 or UTF-16 text" in run("verify", file, "--key", KEY, status=2).err


def test_a_file_is_read_as_it_is_needed_and_an_endless_line_in_parts(file):
    file.write_bytes(b"a" * 10 * MAX_RECEIPT + b"\xff")
    with inputs.open_text(str(file)) as text:
        assert MAX_RECEIPT < len(next(text.lines)) < 3 * MAX_RECEIPT


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_cell_is_live_wherever_a_spreadsheet_splits(run, export, invite, file, separator):
    typed = ["x;=1+1;", "=1+1", 'x;"=1+1";', "x; +1+1;-1+1;@SUM(1)", "x,y;;=1+1", "x,=1+1"]
    for text in typed:
        seat = run("seat", "create", text, "--json", "--invite", invite).json()["invite"]
        run("roll", f"1d6 # {text}\t=1+1", "--label", text, "--actor", text, "--invite", seat)
    export("--csv")
    rows = file.read_text("utf-8-sig").splitlines()
    cells = [cell for row in csv.reader(rows, delimiter=separator) for cell in row]
    assert [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))] == []
    assert [row["label"] for row in csv.DictReader(rows)][4] == "x;'=1+1;"
