"""The samples in the README and the docs, the examples, and the schemas are what they claim.

A `python` block is run, and must print its `# >` lines. A `console` block is run, and must print
the lines that it shows, with … for anything. A `json` block must fit its schema.
"""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rollseal
from tests.support import ROOT, missing
from tests.support.processes import ServerProcess, environment, rollseal_command
from tests.support.wire import schema

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def host_link(tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("data")) as server:
        yield server.host


@pytest.fixture
async def invite(host_link):
    async with rollseal.connect(host_link) as host:
        return (await host.create_table("Docs"))[1].invite


@pytest.fixture
def output_of(invite, host_link, tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = environment(INVITE=invite, HOST_LINK=host_link, BOT_SECRET="s" * 32, PATH=path)
    options = {"cwd": tmp_path, "env": env, "timeout": 90}

    def run(*command):
        if not shutil.which(command[0]):
            missing(f"These samples need {command[0]}. Windows gets it with git, from git-scm.com.")
        result = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run


def assert_shows(output, lines):
    pattern = "(?s:.*)".join(
        f"^{re.escape(line).replace('…', '.*')} *$" for line in lines if line != "…"
    )
    assert re.search(pattern, output, re.M), output


@pages_with("python")
def test_python_samples(page, output_of):
    for code in blocks(page, "python"):
        assert_shows(output_of(sys.executable, "-c", code), re.findall(r"^# > (.*)", code, re.M))


@pages_with("console")
@pytest.mark.slow
def test_console_samples(page, output_of):
    samples = "".join(blocks(page, "console"))
    # `run.py` would install a second copy, only to pass its arguments on.
    _, *sessions = re.split(r"^\$ (?:rollseal|python3 run\.py) ", samples, flags=re.M)
    assert sessions
    for session in sessions:
        command, *shown = session.splitlines()
        assert_shows(output_of("bash", "-c", f"rollseal {command}"), shown)


@pages_with("json")
def test_json_samples(page):
    for sample in map(json.loads, blocks(page, "json")):
        if "kind" in sample:
            assert rollseal.roll(sample).check.kind == sample["kind"]
        elif "rev" in sample:
            assert rollseal.replay(rollseal.from_json(json.dumps(sample))).rev == 1
        else:
            side = "reply" if sample["type"] == "error" else "request"
            schema(f"{side}/{sample['type']}").validate(sample)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
            ]


def test_the_sdk_tour(output_of):
    assert "of the time" in output_of(sys.executable, ROOT / "examples/sdk_tour.py")


@pytest.mark.slow
def test_the_balance_study(output_of, tmp_path):
    output_of(sys.executable, ROOT / "examples/balance.py")
    assert (tmp_path / "balance.png").read_bytes().startswith(b"\x89PNG")


def test_the_bare_client(output_of, invite):
    receipt = output_of(sys.executable, ROOT / "examples/bare_client.py", invite).split()[-1]
    assert "Step 3" in rollseal_command("replay", receipt, "--invite", invite).stdout


def test_the_dispute(output_of):
    lines = ["DOES NOT HOLD (bad_signature)", "GENUINE: …", "Result: 1d20 + 5 = …"]
    assert_shows(output_of(sys.executable, ROOT / "examples/dispute.py"), lines)


def test_the_schemas_are_not_stale():
    folder = ROOT / "schemas"
    written = {
        p.relative_to(folder).as_posix(): p.read_text("utf-8") for p in folder.rglob("*.json")
    }
    made = runpy.run_path(folder / "generate.py")
    assert written == made["schemas"](), "Run schemas/generate.py"
    for name, text in made["for_the_client"]().items():
        assert (made["CLIENT"] / name).read_text("utf-8") == text, "Run schemas/generate.py"


def test_the_excerpts_of_the_example_are_the_example():
    page, example = ROOT / "docs/programming/systems.md", ROOT / "examples/year-zero"
    files = [path.read_text("utf-8") for path in example.iterdir() if path.is_file()]
    for excerpt in blocks(page, "py") + blocks(page, "toml"):
        assert any(excerpt in file for file in files), excerpt
