"""examples/deploy, with no container engine.

Compose reads its files. The Dockerfile's commands run here, with its folders under a temporary one.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from string import Template

import pytest

import rollseal
from rollseal_server.cli.commands import load
from rollseal_server.settings import Settings
from rollseal_server.sockets.networks import network_of
from tests.support import ROOT, missing
from tests.support.processes import environment, free_port

DEPLOY = ROOT / "examples/deploy"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
"""Another user may be unable to read the Python that runs the tests."""


def instructions(root=""):
    text = re.sub(r"(?m)^#.*\n|\\\n", "", (DEPLOY / "Dockerfile").read_text("utf-8"))
    found = defaultdict(list)
    for line in filter(None, re.sub(r"(?<=[ =])(?=/(opt|data)\b)", str(root), text).splitlines()):
        name, _, rest = line.partition(" ")
        found[name].append(rest)
    return found


def variables_of(image):
    pairs = (each.split("=", 1) for line in image["ENV"] for each in shlex.split(line))
    return {name: Template(value).substitute(PATH=SYSTEM_PATH) for name, value in pairs}


def build(image):
    (folder := Path(*image["WORKDIR"])).mkdir(parents=True)
    sent = (DEPLOY / "Dockerfile.dockerignore").read_text("utf-8").split()
    for *sources, target in map(str.split, image["COPY"]):
        (folder / target).mkdir(exist_ok=True)
        for source in sources:
            assert f"!{source}" in sent
            if (ROOT / source).is_dir():
                shutil.copytree(ROOT / source, folder / target, dirs_exist_ok=True)
            else:
                shutil.copy(ROOT / source, folder / target)
    env = environment(PATH=SYSTEM_PATH, PYTHONPATH="", PIP_COMPILE="0")
    for command in image["RUN"]:
        subprocess.run(command, shell=True, cwd=folder, env=env, umask=0o022, check=True)


@pytest.fixture
def image():
    if sys.platform != "linux" or os.geteuid() != 0:
        missing("Only root on Linux can run commands as the image's user.")
    with tempfile.TemporaryDirectory() as root:
        Path(root).chmod(0o755)
        build(found := instructions(root))
        yield found


@pytest.fixture
def compose(tmp_path):
    """Gives the configuration that Compose makes of these lines in `.env`, or its complaint."""
    if not (program := shutil.which("docker-compose")):
        missing("docker-compose is not installed. It is on conda-forge.")
    folder = tmp_path / "examples/deploy"
    shutil.copytree(DEPLOY, folder, ignore=shutil.ignore_patterns(".env"))

    def configure(*lines):
        (folder / ".env").write_text("\n".join(lines), "utf-8")
        command, env = [program, "config", "--format", "json"], {"HOME": str(tmp_path)}
        result = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        return result.stderr if result.returncode else json.loads(result.stdout)

    return configure


def documented_variables():
    manual = (ROOT / "docs/hosting/public-server.md").read_text("utf-8")
    return "".join(re.findall(r"^```dotenv\n(.*?)^```", manual, re.S | re.M)).splitlines()


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_the_images_commands_serve_a_roll_as_its_user(image):
    user, group = map(int, image["USER"][-1].split(":"))
    [volume], [health_check], [command] = image["VOLUME"], image["HEALTHCHECK"], image["CMD"]
    env = variables_of(image) | {"ROLLSEAL_HOST": "127.0.0.1", "ROLLSEAL_PORT": str(free_port())}
    inside = {"user": user, "group": group, "extra_groups": [], "env": env, "text": True}
    inside |= {"cwd": image["WORKDIR"][-1], "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}

    def health():
        return subprocess.run(json.loads(health_check.partition(" CMD ")[2]), **inside).returncode

    with subprocess.Popen(json.loads(command), **inside) as server:
        try:
            log = ""
            while "Ctrl-C" not in log:
                line = server.stdout.readline()
                assert line, log
                log += line
            assert health() == 0
            links = json.loads(subprocess.run(["rollseal", "links", "--json"], **inside).stdout)
            with rollseal.connect_blocking(links["gm"]) as gm:
                assert rollseal.verify(gm.roll("1d20").receipt, gm.key)
            subprocess.run(["rollseal", "backup", f"{volume}/saved"], check=True, **inside)
        finally:
            server.terminate()
        log += server.stdout.read()
    assert (server.returncode, health()) == (0, 1)
    assert "#token" not in log
    assert Path(volume, "secret").stat().st_uid == user != 0


def test_one_variable_gives_https_and_only_caddy_is_published(compose, tmp_path):
    assert "Put DOMAIN=" in compose()
    services = compose("DOMAIN=dice.example.org")["services"]
    server, image = services["rollseal"], instructions()
    assert Path(server["build"]["context"]) == tmp_path
    assert (tmp_path / server["build"]["dockerfile"]).is_file()
    assert server["environment"]["ROLLSEAL_PUBLIC_URL"] == "https://dice.example.org"
    trusted = Settings(data=tmp_path, trust_proxy=server["environment"]["ROLLSEAL_TRUST_PROXY"])
    assert network_of("172.18.0.3", ["203.0.113.5"], trusted.proxies) == "203.0.113.5"
    assert [each["target"] for each in server["volumes"]] == image["VOLUME"]
    upstream = f"rollseal:{variables_of(image)['ROLLSEAL_PORT']}"
    assert services["caddy"]["command"][2:] == ["--from", "dice.example.org", "--to", upstream]
    assert [name for name, service in services.items() if "ports" in service] == ["caddy"]


def test_postgresql_is_an_option_that_needs_a_password(compose):
    lines = documented_variables()
    assert "PGPASSWORD" in compose(*(each for each in lines if "PGPASSWORD" not in each))
    services = compose(*lines)["services"]
    server, database = (services[name]["environment"] for name in ("rollseal", "postgres"))
    assert server["PGPASSWORD"] == database["POSTGRES_PASSWORD"]
    assert server["ROLLSEAL_DATABASE"] == "postgresql://{0}@postgres/{0}".format(
        database["POSTGRES_USER"]
    )
    assert "ports" not in services["postgres"]


def test_every_variable_is_one_that_serve_reads(compose):
    given = compose(*documented_variables())["services"]["rollseal"]["environment"]
    names = {name for name in given | variables_of(instructions()) if name.startswith("ROLLSEAL_")}
    assert names <= {each.envvar for each in load(["serve"]).commands["serve"].params}
