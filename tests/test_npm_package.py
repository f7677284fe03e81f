"""The client and the elements as an npm package, away from the checkout."""

import json
import os
import re
import shutil
import subprocess
import tarfile
from importlib.metadata import version

import pytest
from playwright.async_api import expect

import rollseal
from rollseal_server.http import WEB
from tests.support import ROOT, missing
from tests.support.browser import chromium
from tests.support.sites import static_site

pytestmark = pytest.mark.slow

TSC = ROOT / "node_modules/typescript/bin/tsc"

# The library reports the values that it was asked for. This reads the paint on its dice instead.
WATCH_THE_TRAY = """
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
      (this.canvas.painted ??= []).push(`${text}`);
      fillText.call(this, text, ...place);
    };
    const scenes = [];
    window.__THREE_DEVTOOLS__ = new EventTarget();
    __THREE_DEVTOOLS__.addEventListener("observe", ({ detail }) => scenes.push(detail));

    function faceOf({ geometry, material, notation: { type }, position, quaternion }) {
      const normals = geometry.getAttribute("normal");
      const height = ({ start }) =>
        position.clone().fromBufferAttribute(normals, start).applyQuaternion(quaternion).z;
      const faces = geometry.groups.filter((each) => each.materialIndex);
      faces.sort((a, b) => height(b) - height(a));
      const paint = (face) => material[face.materialIndex].map.image.painted;
      // A d4 shows the number that its hidden face lacks.
      const hidden = (number) => !paint(faces.at(-1)).includes(number);
      return [type, type === "d4" ? [..."1234"].find(hidden) : paint(faces[0])[0]];
    }
    window.throws = [];
    document.addEventListener("rollComplete", () => {
      const { children } = scenes.find((each) => each.isScene);
      throws.push(children.filter((each) => each.body).map(faceOf));
    });"""


def run(program, *arguments, cwd):
    command = [shutil.which(program), *map(str, arguments)]
    env = os.environ | {"PATH": f"{ROOT / 'node_modules/.bin'}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    """It is packed in a copy of the checkout, since two workers may be at it at once."""
    if not (shutil.which("npm") and TSC.exists()):
        missing('Packing the client needs Node 20 or later, and "npm install" in the checkout.')
    clone = tmp_path_factory.mktemp("clone")
    shutil.copytree(WEB, clone / "server/rollseal_server/web")
    shutil.copytree(ROOT / ".config", clone / ".config")
    for name in "LICENSE", "README.md", "package.json":
        shutil.copy(ROOT / name, clone)
    run("npm", "pack", cwd=clone)
    return clone / f"rollseal-{version('rollseal')}.tgz"


@pytest.fixture(scope="module")
def project(packed, tmp_path_factory):
    project = tmp_path_factory.mktemp("project")
    (project / "package.json").write_text("{}")
    # The checkout's copy of `ws` stands in for a registry's.
    ws = "--install-links", (ROOT / "node_modules/ws").resolve()
    run("npm", "install", "--offline", "--no-audit", "--ignore-scripts", packed, *ws, cwd=project)
    return project


@pytest.fixture
def tabletop(packed):
    """The example, installed from the registry, checked and built."""
    folder = packed.parent / "examples/tabletop"
    built = shutil.ignore_patterns("node_modules", "dist", "package-lock.json")
    shutil.copytree(ROOT / "examples/tabletop", folder, ignore=built)
    # The dice library has its own copies of its peers built in.
    quickly = "--prefer-offline", "--legacy-peer-deps", "--no-audit", "--ignore-scripts"
    run("npm", "install", *quickly, cwd=folder)
    run("node", TSC, cwd=folder)
    run("npm", "run", "build", cwd=folder)
    return folder


@pytest.fixture
async def page():
    errors = []
    async with chromium() as browser:
        page = await browser.new_page(viewport={"width": 900, "height": 700})
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        yield page
    assert errors == []


def test_it_holds_the_files_that_the_server_serves(packed):
    with tarfile.open(packed) as archive:
        for source in (*WEB.glob("client/*"), *WEB.glob("elements/**/*.*")):
            shipped = archive.extractfile(f"package/dist/{source.relative_to(WEB).as_posix()}")
            assert shipped.read() == source.read_bytes()
        others = {name for name in archive.getnames() if not name.endswith((".mjs", ".d.mts"))}
    expected = "LICENSE", "README.md", "package.json", "dist/elements/rollseal.css"
    assert others == {f"package/{name}" for name in expected}


def test_it_type_checks_and_makes_a_verified_roll(project, served):
    sources = [shutil.copy(each, project) for each in ROOT.glob("tests/typing/*.mts")]
    strictly = "--strict", "--module", "nodenext", "--target", "es2022", "--skipDefaultLibCheck"
    run("node", TSC, *strictly, *sources, cwd=project)

    script = """import { codeOf, play } from "./module.mjs";
        const invite = process.argv[1], unknown = invite.replace("token=", "token=x");
        console.log(JSON.stringify([await play(invite), await play(unknown).catch(codeOf)]));"""
    output = run("node", "--input-type=module", "--eval", script, served.gm, cwd=project)
    check = {"kind": "formula", "formula": "1d1 + @str.mod", "data": {"str.mod": 3}}
    assert json.loads(output) == [["valid", "passed", check, 4, "number"], "unauthorized"]


@pytest.mark.timeout(900)
def test_it_installs_from_a_git_url(served, tmp_path):
    """npm builds the last commit, with tools from the registry."""
    if not (shutil.which("npm") and shutil.which("git") and (ROOT / ".git").exists()):
        missing("A git URL needs Node 20 or later, git, and a clone in place of a ZIP file.")
    (tmp_path / "package.json").write_text("{}")
    run("npm", "install", "--prefer-offline", "--no-audit", f"git+{ROOT.as_uri()}", cwd=tmp_path)
    script = """import { connect } from "rollseal";
        const client = await connect(process.argv[1]);
        console.log((await client.roll("1d1 + 6")).receipt);
        client.close();"""
    receipt = run("node", "--input-type=module", "--eval", script, served.gm, cwd=tmp_path)
    assert rollseal.verify(receipt.strip(), served.key).roll.outcome.total == 7
    package = tmp_path / "node_modules/rollseal"
    for export in json.loads((package / "package.json").read_text("utf-8"))["exports"].values():
        files = export.values() if isinstance(export, dict) else [export]
        assert all((package / file).is_file() for file in files), export


def test_the_sample_for_node_in_the_docs(project, served, monkeypatch):
    page = (ROOT / "docs/programming/javascript.md").read_text("utf-8")
    [sample] = re.findall(r"(?s)```javascript\n(.*?)```", page)
    (project / "roll.mjs").write_text(sample, "utf-8")
    monkeypatch.setenv("INVITE", served.gm)
    printed = run("node", "roll.mjs", cwd=project)
    assert re.fullmatch(r"GM rolled \(Attack\): 1d20 \+ 5 = \d+\n", printed)


async def test_it_can_be_copied_into_a_site_with_no_bundler(project, served, page, tmp_path):
    dist, site = project / "node_modules/rollseal/dist", tmp_path / "site"
    shutil.copytree(dist / "client", site / "only/client")
    shutil.copytree(dist, site / "whole")
    (site / "index.html").write_text('<link rel="icon" href="data:,"><rollseal-log></rollseal-log>')
    with static_site(site) as address:
        await page.goto(address)
        await page.evaluate(
            """async (invite) => {
              const client = await (await import("/only/client/rollseal.mjs")).connect(invite);
              await client.roll("1d1 + 6");
              await import("/whole/client/elements.mjs");
              document.querySelector("rollseal-log").client = client;
            }""",
            served.gm,
        )
        await expect(page.locator(".rs-total")).to_have_text("7")
        await expect(page.locator(".rs-card")).to_have_css("border-radius", "14px")


def painted(sides, face):
    """What the dice that stand for one signed die must show."""
    if sides == 100:
        return [["d100", f"{face % 100 // 10}0"], ["d10", f"{face % 10}"]]
    if sides == 3:
        return [["df", "-0+"[face - 1]]]
    return [[f"d{sides}", f"{face % 10 if sides == 10 else face}"]]


async def test_the_example_lands_its_dice_on_the_signed_faces(tabletop, served, page, dial):
    async def assert_lands_on(dice):
        shown = await page.wait_for_function("throws.pop()", timeout=90_000)
        assert sorted(await shown.json_value()) == sorted(p for die in dice for p in painted(*die))

    await page.add_init_script(WATCH_THE_TRAY)
    with static_site(tabletop) as address:
        await page.goto(address)
    invite, sit_down = page.get_by_label("Your invite"), page.get_by_role("button")
    await invite.fill("no invite")
    await sit_down.click()
    await expect(page.get_by_role("alert")).to_contain_text("invite")
    await invite.fill(served.gm)
    await sit_down.click()
    await page.locator("#tray canvas").wait_for()

    await page.get_by_label("Dice formula").fill("d6 + 4dF + d100 + d4 + d8 + d10 + d12 + d20 + d6")
    button = page.get_by_role("button", name="Roll", exact=True)
    await expect(button).to_have_css("background-color", "rgb(229, 185, 84)")
    await button.click()
    await page.locator("rollseal-log .rs-total").wait_for()
    record = rollseal.verify((await (await dial(served.gm)).ledger())[-1], served.key)
    await assert_lands_on(record.roll.steps[0].dice)

    # The faces that a random roll would seldom try.
    rare = [[100, 100], [100, 5], [100, 10], [10, 10], [3, 1], [3, 2], [3, 3]]
    entry = {"roll": {"steps": [{"dice": rare}]}, "detail": {"terms": [{"dice": [{"name": "dF"}]}]}}
    await page.locator("rollseal-log").evaluate(
        "(log, detail) => log.dispatchEvent(new CustomEvent('rollseal-entry', { detail }))",
        {"entry": entry},
    )
    await assert_lands_on(rare)
