"""Release 1.0 itself, from its commit."""

import subprocess
import tempfile
from functools import cache

import pytest

from tests.support import ROOT
from tests.support.processes import ServerProcess

_FOLDER = tempfile.TemporaryDirectory()


@cache
def variables():
    """Those under which a process imports release 1.0."""
    command = ["git", "archive", "3b55754", "sdk", "server"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("This copy has no git history, and so no release 1.0.")
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=_FOLDER.name, check=True)
    return {"PYTHONPATH": f"{_FOLDER.name}/sdk:{_FOLDER.name}/server"}


def server(data, *options):
    return ServerProcess(data, "--rate-limit", 0, *options, env=variables())
