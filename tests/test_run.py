"""The README's first steps, in a fresh copy of the project. One test installs from the network."""

import asyncio
import json
import os
import runpy
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import rollseal
from tests.support import ROOT
from tests.support.cutters import cutting
from tests.support.processes import ServerProcess, environment

ON_WINDOWS = os.name == "nt"
WINDOWS_FILE, MACOS_FILE = "Start on Windows.cmd", "Start on macOS.command"
START_FILE = WINDOWS_FILE if ON_WINDOWS else MACOS_FILE
PYTHON = Path(sys._base_executable)


@pytest.fixture
def clone(tmp_path):
    """Code page 1252 misreads this folder's ë in UTF-8, and can't read its Á at all."""
    folder = tmp_path / "Zoë Álvarez" / "rollseal"
    for name in ("sdk", "server"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("LICENSE", "README.md", "pyproject.toml", "run.py", START_FILE):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture
def stubs(tmp_path):
    """A folder of commands that have Python's names, and fail as the Microsoft Store's do."""
    (folder := tmp_path / "stub programs").mkdir()
    for name in ("py", "python3"):
        if ON_WINDOWS:
            (folder / f"{name}.bat").write_text("@exit /b 9009\n")
        else:
            (folder / name).write_text("#!/bin/sh\nexit 1\n")
            (folder / name).chmod(0o755)
    return folder


def path_of(*folders):
    return os.pathsep.join(map(str, folders))


def double_click(folder):
    file = str(folder / START_FILE)
    return [os.environ["COMSPEC"], "/c", "call", file] if ON_WINDOWS else [file]


def failure_of(folder, **variables):
    """What the window shows while it waits to be closed."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(double_click(folder), env=environment(**variables), **pipes) as window:
        shown = b""
        while b"to close this window" not in shown:
            line = window.stdout.readline()
            assert line, shown
            shown += line
        with pytest.raises(subprocess.TimeoutExpired):
            window.wait(0.3)
        window.communicate(b"\r\n")
    assert window.returncode == 1
    return shown.decode(errors="replace")


def test_each_file_has_the_line_ends_that_its_system_needs():
    windows, macos = ((ROOT / name).read_bytes() for name in (WINDOWS_FILE, MACOS_FILE))
    assert windows.isascii()
    assert windows.count(b"\n") == windows.count(b"\r\n")
    assert b"\r" not in macos


def test_a_stub_is_not_taken_for_python(clone, stubs):
    assert "https://www.python.org/downloads/" in failure_of(clone, PATH=path_of(stubs))


def test_nor_is_a_python_that_is_too_old(clone, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.version_info = (3, 10, 14)")
    shown = failure_of(clone, PATH=path_of(PYTHON.parent), PYTHONPATH=str(tmp_path))
    assert "double-click this file again" in shown


def test_the_window_stays_open_when_the_server_fails(clone, stubs):
    (clone / "run.py").write_text("import sys; sys.exit(f'No luck with {sys.argv[1:]}.')")
    assert "No luck with ['serve']." in failure_of(clone, PATH=path_of(stubs, PYTHON.parent))


def test_a_file_that_was_taken_out_of_its_folder_says_so(tmp_path):
    shutil.copy(ROOT / START_FILE, tmp_path)
    assert "the rest of Rollseal's folder" in failure_of(tmp_path)


@pytest.mark.parametrize(
    ("words", "variable", "expected"),
    [
        (["serve", "--data", "postgres"], "", False),
        (["migrate", "--database", "postgresql://db/dice"], "", True),
        (["serve", "--database=postgres://db/dice"], "", True),
        (["serve"], "postgresql://db/dice", True),
    ],
)
def test_the_driver_is_installed_for_those_who_name_postgres(
    words, variable, expected, monkeypatch
):
    monkeypatch.setenv("ROLLSEAL_DATABASE", variable)
    assert runpy.run_path(ROOT / "run.py")["uses_postgres"](words) == expected


@pytest.mark.slow
@pytest.mark.timeout(900)
async def test_a_double_click_leads_to_a_cut_roll_that_verifies(clone, stubs, tmp_path, dial):
    run_py = [PYTHON, clone / "run.py"]
    path = {"PATH": path_of(stubs, PYTHON.parent, os.environ["PATH"])}

    async def run(*words):
        options = {"encoding": "utf-8", "env": environment(), "stdin": subprocess.DEVNULL}
        return await asyncio.to_thread(subprocess.check_output, [*run_py, *words], **options)

    with ServerProcess(
        tmp_path / "data", command=double_click(clone), serve=(), env=path
    ) as server:
        try:
            assert "run.py links" in server.banner
            invite = json.loads(await run("links", "--data", server.data, "--json"))["gm"]
            async with rollseal.connect(invite) as gm:
                ana = await gm.create_seat("Ana")
                async with cutting(ana.invite, roller=gm):
                    rolled = await run("roll", "1d20", "--cut", "--invite", invite)
            odds = await (await dial(invite)).ask("odds", check={"kind": "formula", "formula": "7"})
            assert odds["mean"] == 7
            assert "Cut by Ana." in rolled
            assert "GENUINE" in await run("verify", rolled.split()[-1], "--invite", invite)
            await run("export", "--output", export := clone / "ledger.txt", "--invite", invite)
            assert "SOUND" in await run("audit", export, "--invite", invite)
        finally:
            # The server is a child of the file that started it, and would outlive it.
            for child in psutil.Process(server.process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()
    assert all(file.read_bytes().isascii() for file in (clone / ".venv").rglob("*.pth"))
