"""The JavaScript client as an npm package, away from the checkout."""

import json
import shutil
import subprocess
import tarfile
from importlib.metadata import version

import pytest

from rollseal_server.http.pages import WEB
from tests.support import ROOT, missing

TSC = ROOT / "node_modules/typescript/bin/tsc"


def run(program, *arguments, cwd):
    command = [shutil.which(program), *map(str, arguments)]
    result = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def packed(tmp_path):
    if not (shutil.which("npm") and TSC.exists()):
        missing('Packing the client needs Node 20 or later, and "npm install" in the checkout.')
    run("npm", "pack", "--pack-destination", tmp_path, cwd=ROOT)
    return tmp_path / f"rollseal-{version('rollseal')}.tgz"


@pytest.mark.slow
def test_it_installs_type_checks_and_makes_a_verified_roll(packed, served, tmp_path):
    with tarfile.open(packed) as archive:
        for source in (WEB / "client").glob("*.mjs"):
            shipped = archive.extractfile(f"package/dist/client/{source.name}")
            assert shipped.read() == source.read_bytes()
        others = {name for name in archive.getnames() if not name.endswith((".mjs", ".d.mts"))}
    assert others == {"package/LICENSE", "package/README.md", "package/package.json"}

    (project := tmp_path / "project").mkdir()
    (project / "package.json").write_text("{}")
    shutil.copy(ROOT / "tests/typing/module.mts", project)
    # The checkout's copy of `ws` stands in for a registry's.
    ws = "--install-links", (ROOT / "node_modules/ws").resolve()
    run("npm", "install", "--offline", "--no-audit", "--ignore-scripts", packed, *ws, cwd=project)
    strictly = "--strict", "--module", "nodenext", "--target", "es2022", "--skipDefaultLibCheck"
    run("node", TSC, *strictly, "module.mts", cwd=project)

    script = """import { codeOf, play } from "./module.mjs";
        const invite = process.argv[1], unknown = invite.replace("token=", "token=x");
        console.log(JSON.stringify([await play(invite), await play(unknown).catch(codeOf)]));"""
    output = run("node", "--input-type=module", "--eval", script, served.gm, cwd=project)
    check = {"kind": "formula", "formula": "1d1 + @str.mod", "data": {"str.mod": 3}}
    assert json.loads(output) == [["valid", "passed", check, 4, "number"], "unauthorized"]
