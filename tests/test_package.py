"""The wheel, away from the checkout."""

import io
import subprocess
import sys
import urllib.request
import zipfile

import rollseal
from tests.support import ROOT
from tests.support.processes import ServerProcess


def test_the_wheel_serves_the_pages_and_the_module_and_rolls(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    assert (site / "rollseal/py.typed").exists()
    assert {path.suffix for path in (site / "rollseal_server/web/client").iterdir()} == {".mjs"}
    script = f"import rollseal_server.cli as cli; assert {str(site)!r} in cli.__file__; cli.main()"
    command, env = [sys.executable, "-c", script], {"PYTHONPATH": str(site)}
    with ServerProcess(tmp_path / "data", command=command, env=env) as server:
        fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        for path in ("", "verify", "client/rollseal.mjs", "foundry/module.json"):
            assert fetch(server.url + path).read()
        module = zipfile.ZipFile(io.BytesIO(fetch(f"{server.url}foundry/module.zip").read()))
        assert any(name.endswith("lang/en.json") for name in module.namelist())
        with rollseal.connect_blocking(server.gm) as table:
            assert rollseal.verify(table.roll("2d6").receipt, server.key).seq == 2
