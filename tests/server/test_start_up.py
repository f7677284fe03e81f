"""A command imports what it needs, and no more."""

import subprocess
import sys

from tests.support.processes import environment

_LISTING = """
import atexit, sys
from rollseal_server.cli import main
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
main()
"""


def imported_by(*arguments):
    command = [sys.executable, "-c", _LISTING, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=environment(), check=True)
    return set(done.stderr.split())


def test_a_roll_on_this_machine_imports_no_client_server_or_other_command():
    imported = imported_by("roll", "1d20")
    assert "rollseal_server.cli.roll" in imported
    others = {f"rollseal_server.cli.{name}" for name in ("odds", "hosting", "roll_commands")}
    assert not imported & {*others, "asyncio", "nacl", "rollseal.client", "sqlite3", "websockets"}
    assert "rich.console" not in imported


def test_a_mistyped_command_is_still_told_the_nearest(run):
    assert "Did you mean 'audit'" in run("audti", status=2).err


def test_the_commands_from_another_file_join_their_group(run):
    assert "turn-away" in run("seat", "--help").out
    assert "link" in run("table", "--help").out
