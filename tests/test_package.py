"""The package as pip installs it, away from the checkout."""

import io
import shutil
import subprocess
import sys
import urllib.request
import zipfile

import pytest

import rollseal
from rollseal_server.http import WEB
from tests.support import ROOT, missing
from tests.support.cutters import cutting
from tests.support.processes import ServerProcess


def run_module(*arguments):
    subprocess.run([sys.executable, "-m", *arguments], cwd=ROOT, check=True, capture_output=True)


@pytest.fixture(params=["wheel", "git URL"])
def site(request, tmp_path):
    """A folder in which Rollseal alone is installed."""
    source = f"git+{ROOT.as_uri()}"
    if request.param == "wheel":
        run_module("hatchling", "build", "-t", "wheel", "-d", tmp_path)
        source = next(tmp_path.glob("*.whl"))
    elif not (shutil.which("git") and (ROOT / ".git").exists()):
        missing("A git URL needs git, from git-scm.com, and a clone in place of a ZIP file.")
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    run_module("pip", "install", *offline, "--no-compile", "--target", tmp_path / "site", source)
    return tmp_path / "site"


@pytest.mark.slow
async def test_it_serves_the_pages_the_elements_and_the_module_and_makes_a_cut_roll(site, tmp_path):
    assert (site / "rollseal/py.typed").exists()
    assert {path.suffix for path in (site / "rollseal_server/web/client").iterdir()} == {".mjs"}
    script = f"import rollseal_server.cli as cli; assert {str(site)!r} in cli.__file__; cli.main()"
    command, env = [sys.executable, "-c", script], {"PYTHONPATH": str(site)}
    with ServerProcess(tmp_path / "data", command=command, env=env) as server:
        fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        for path in ("", "verify", "foundry/module.json"):
            assert fetch(server.url + path).read()
        patterns = "client/*.mjs", "elements/**/*.mjs", "elements/*.css"
        for file in (each for pattern in patterns for each in WEB.glob(pattern)):
            assert fetch(server.url + file.relative_to(WEB).as_posix()).read(), file
        module = zipfile.ZipFile(io.BytesIO(fetch(f"{server.url}foundry/module.zip").read()))
        assert any(name.endswith("lang/en.json") for name in module.namelist())

        async with rollseal.connect(server.gm) as gm:
            ana = await gm.create_seat("Ana")
            async with cutting(ana.invite, roller=gm) as cutter:
                rolled = await gm.roll("2d6", cut=True)
                assert (await cutter.saw(rolled)).testimony.code == "my_cut"
        assert str(rolled.cut) == "Cut by Ana"
        assert rollseal.verify(rolled.receipt, server.key).roll == rolled.roll
