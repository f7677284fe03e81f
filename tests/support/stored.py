"""What each release left in browsers and in a Foundry world, with the data of its server.

`tests/released/*/browsers` holds a data folder with a throwaway secret, the table page's storage
(`page.json`), and a world's settings and messages with its users' storage (`foundry.json`).
From 2.0 on, `player.json` is the storage of a player's page, taken in the middle of a roll.
"""

import json
import shutil
from contextlib import asynccontextmanager

import pytest

from rollseal_server.server import running
from rollseal_server.settings import Settings
from tests.support import ROOT


def each_release_with(name):
    found = ROOT.glob(f"tests/released/*/browsers/{name}")
    return pytest.mark.parametrize("release", sorted(path.parents[1].name for path in found))


@asynccontextmanager
async def reopened(release, name, tmp_path):
    """Serves a copy of the data, and gives one of the JSON files with that server's address."""
    folder = ROOT / "tests/released" / release / "browsers"
    data = shutil.copytree(folder / "data", tmp_path / "data")
    async with running(Settings(data=data, port=0)) as server:
        text = (folder / name).read_text("utf-8")
        yield json.loads(text.replace(json.loads(text)["url"], server.url))
