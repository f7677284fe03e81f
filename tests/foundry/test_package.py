"""The manifest and the zip, as Foundry's installer fetches them."""

import json
import posixpath
import re
from importlib.metadata import version
from urllib.error import HTTPError

import pytest

from rollseal_server.server import running
from rollseal_server.settings import Settings
from tests.foundry.world import download, install
from tests.support import ROOT

WEB = ROOT / "server/rollseal_server/web"
IMPORT = re.compile(r"""(?:\bfrom|\bimport)\s*\(?\s*"(\.[^"]+)\"""")
MENU = re.compile(r'registerMenu\("([A-Z]\w+)"')


async def test_the_zip_holds_every_file_that_the_manifest_and_the_imports_name(server):
    files = await install(server.url)
    manifest = json.loads(files["module.json"])
    named = [*manifest["styles"], *(language["path"] for language in manifest["languages"])]
    reached, waiting = set(), list(manifest["esmodules"])
    while waiting:
        reached.add(name := waiting.pop())
        for path in IMPORT.findall(files[name].decode()):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(name), path))
            waiting += {target} - reached
    assert "client/rollseal.mjs" in reached
    assert {name for name in files if name.startswith("foundry/")} <= {*reached, *named}
    assert set(named) <= set(files)


async def test_the_code_and_the_language_file_have_the_same_keys(server):
    files = await install(server.url)
    groups = json.loads(files["lang/en.json"])["ROLLSEAL"]
    defined = {f"{group}.{name}" for group, names in groups.items() for name in names}
    sources = [path for path in WEB.rglob("*.mjs") if path.name != "english.mjs"]
    code = "".join(path.read_text("utf-8") for path in sources)
    whole = set(re.findall(rf'["`](?:ROLLSEAL\.)?((?:{"|".join(groups)})\.\w+)["`]', code))
    computed = set(re.findall(r"`(\w+)\.\$\{", code))
    whole |= {f"{menu}.{part}" for menu in MENU.findall(code) for part in ("open", "hint")}
    assert whole <= defined
    unused = {key for key in defined if key.removesuffix("_one") not in whole}
    assert {key for key in unused if key.partition(".")[0] not in computed} == set()


async def test_the_manifest_claims_no_run_in_foundry_and_is_the_one_in_the_zip(server):
    served = await download(f"{server.url}foundry/module.json")
    assert served == (await install(server.url))["module.json"]
    assert json.loads(served)["compatibility"] == {"minimum": "13"}
    assert json.loads(served)["version"] == version("rollseal")


@pytest.mark.parametrize("path", ["/dice/foundry/module.json", "/foundry/module.json"])
async def test_the_addresses_follow_the_public_url_and_not_the_request(tmp_path, path):
    settings = Settings(data=tmp_path, port=0, public_url="https://example.org/dice/")
    async with running(settings) as server:
        manifest = json.loads(await download(f"http://127.0.0.1:{server.port}{path}", Host="other"))
    assert manifest["manifest"] == "https://example.org/dice/foundry/module.json"
    assert manifest["download"] == "https://example.org/dice/foundry/module.zip"


@pytest.mark.parametrize(
    ("headers", "address"),
    [
        ({"Host": "attic.lan:8765"}, "http://attic.lan:8765"),
        ({"Host": "[::1]:8765"}, "http://[::1]:8765"),
        ({"Host": "example.org", "X-Forwarded-Proto": "https"}, "https://example.org"),
    ],
)
async def test_without_a_public_url_the_addresses_are_the_one_asked(server, headers, address):
    manifest = json.loads(await download(f"{server.url}foundry/module.json", **headers))
    assert manifest["download"] == f"{address}/foundry/module.zip"


@pytest.mark.parametrize("host", ["", "example.org/path", "user@example.org", 'a"b'])
async def test_a_host_header_that_is_no_address_is_refused(server, host):
    with pytest.raises(HTTPError, match="400"):
        await download(f"{server.url}foundry/module.zip", Host=host)
