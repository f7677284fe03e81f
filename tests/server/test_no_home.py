"""A user with no HOME and no entry in /etc/passwd, as in a container that is run under any id."""

import subprocess
import sys

import pytest

from tests.support.processes import environment

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Every Windows user has a home.")

_COMMAND = "import pwd; pwd.getpwuid = {}.__getitem__; from rollseal_server.cli import main; main()"


def homeless(*arguments):
    env = {name: value for name, value in environment().items() if not name.endswith("HOME")}
    command = [sys.executable, "-c", _COMMAND, *map(str, arguments)]
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)


def test_only_a_command_that_needs_the_data_folder_asks_for_one(tmp_path):
    asked = homeless("links")
    assert (asked.returncode, "no home folder" in asked.stderr) == (2, True)
    assert "No server has been started" in homeless("links", "--data", tmp_path).stderr


def test_a_roll_is_made_with_a_warning(served):
    rolled = homeless("roll", "1d20", "--invite", served.gm)
    assert (rolled.returncode, "will remember nothing" in rolled.stderr) == (0, True)
