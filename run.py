"""Run Rollseal from a clone, with nothing installed but Python.

    python3 run.py serve      and any other rollseal command
    python3 run.py test       the tests; further arguments, such as --all, go to pytest

The first run installs what is needed into .venv, beside this file.
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Install the project with these extras, unless this pyproject.toml was installed already."""
    wanted, stamp = (ROOT / "pyproject.toml").read_bytes(), VENV / f"installed{extras}"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Installing into .venv. This takes a minute, and only happens once.", file=sys.stderr)
    make_source_paths_relative()  # What an earlier install left can stop Python from starting.
    for command in (
        [sys.executable, "-m", "venv", str(VENV)],
        [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", f".{extras}"],
    ):
        if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
            sys.exit("The installation failed; the lines above say why.")
    make_source_paths_relative()
    stamp.write_bytes(wanted)


def make_source_paths_relative() -> None:
    """Keep this folder's name, which may not be ASCII, out of the .pth file that points to it.

    pip writes that file in UTF-8, but before 3.12.4 Python reads it in Windows's code page.
    """
    for file in VENV.rglob("_*rollseal.pth"):
        paths = (os.path.relpath(ROOT / folder, file.parent) for folder in ("sdk", "server"))
        file.write_text("\n".join(paths), "ascii")


def uses_postgres(arguments: list[str]) -> bool:
    given = " ".join([*arguments, os.environ.get("ROLLSEAL_DATABASE", "")])
    return "postgresql://" in given or "postgres://" in given


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before anything has checked.
        sys.exit("Rollseal needs Python 3.11 or later, from https://www.python.org/downloads/")
    if arguments[:1] == ["test"]:
        install("[test]")
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", "--numprocesses=2", *arguments[1:]]
    else:
        install("[postgres]" if uses_postgres(arguments) else "")
        command = [str(PYTHON), "-m", "rollseal_server", *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    # Windows has no exec. Ctrl-C reaches the child as well, so just wait for that to stop.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main(sys.argv[1:])
