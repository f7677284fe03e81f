"""The README's first command, in a fresh copy of the project. It installs from the network."""

import asyncio
import json
import shutil
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

import rollseal
from tests.support import ROOT
from tests.support.cutters import cutting
from tests.support.processes import ServerProcess, environment


@pytest.fixture
def clone(tmp_path):
    """Code page 1252 misreads this folder's ë in UTF-8, and can't read its Á at all."""
    folder = tmp_path / "Zoë Álvarez" / "rollseal"
    for name in ("sdk", "server"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("LICENSE", "README.md", "pyproject.toml", "run.py"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.mark.slow
@pytest.mark.timeout(900)
async def test_it_leads_to_a_cut_roll_that_verifies(clone, tmp_path, dial):
    run_py = [sys._base_executable, str(clone / "run.py")]

    async def run(*words):
        options = {"encoding": "utf-8", "env": environment(), "stdin": subprocess.DEVNULL}
        return await asyncio.to_thread(subprocess.check_output, [*run_py, *words], **options)

    with ServerProcess(tmp_path / "data", command=run_py) as server:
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
            # On Windows the server is a child of run.py, and would outlive it.
            for child in psutil.Process(server.process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()
    assert all(file.read_bytes().isascii() for file in (clone / ".venv").rglob("*.pth"))
