"""Opening the GM's table at the start. A script stands for the desktop's xdg-open."""

import html
import os
import pty
import re
import signal
import socket
import stat
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import rollseal
from rollseal_server.cli import browser
from tests.support.processes import environment

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It would open a real browser.")

_OUTSIDE_A_CONTAINER = (
    "from rollseal_server.cli import browser, main; browser._CONTAINER_FILES = (); main()"
)
_XDG_OPEN = """#!{python}
import os, socket, sys
desktop = socket.create_connection(("127.0.0.1", {port}))
desktop.sendall("\\n".join([os.environ["BROWSER"], *sys.argv[1:]]).encode())
desktop.recv(1)  # Like a browser, it stays until it is closed.
"""


@pytest.fixture
def desktop(tmp_path):
    """A socket to which xdg-open reports."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        script = _XDG_OPEN.format(python=sys.executable, port=listener.getsockname()[1])
        (tmp_path / "xdg-open").write_text(script)
        (tmp_path / "xdg-open").chmod(0o755)
        listener.settimeout(30)
        yield listener


@contextmanager
def started_in_a_terminal(folder, *options, **streams):
    """Gives the server's banner, and at the end sees that Ctrl-C stops it."""
    ours, theirs = pty.openpty()
    command = [sys.executable, "-c", _OUTSIDE_A_CONTAINER, "serve", "--port", "0", *options]
    env = environment(DISPLAY=":0", BROWSER="lynx", ROLLSEAL_DATA=str(folder / "data"))
    env |= dict.fromkeys(["PATH", "HOME", "TMPDIR"], str(folder))
    env.pop("SSH_CONNECTION", None)
    streams = {"stdin": theirs, "stdout": theirs, "stderr": subprocess.PIPE} | streams
    with subprocess.Popen(command, env=env, **streams) as server:
        os.close(theirs)
        try:
            shown = b""
            while b"Ctrl-C" not in shown:
                shown += os.read(server.stdout.fileno() if server.stdout else ours, 4096)
            yield shown.decode()
            server.send_signal(signal.SIGINT)
            assert b"Traceback" not in server.communicate(timeout=20)[1]
            assert server.returncode == 0
        finally:
            server.kill()
            os.close(ours)


def roll_as_the_gm(banner):
    invite = re.search(r"http\S+#token=[\w-]+&key=\w+", banner)[0]
    with rollseal.connect_blocking(invite) as gm:
        assert (gm.role, gm.roll("3").outcome.total) == ("gm", 3)
    return invite


def test_the_table_opens_with_its_token_on_no_command_line(tmp_path, desktop):
    with started_in_a_terminal(tmp_path) as banner:
        window, _ = desktop.accept()
        fallbacks, page = window.recv(4096).decode().splitlines()
        assert "lynx" not in fallbacks
        assert stat.S_IMODE(Path(page).stat().st_mode) == 0o600
        assert f'url={html.escape(roll_as_the_gm(banner))}"' in Path(page).read_text()
    window.close()
    assert not Path(page).exists()


def test_it_serves_where_nothing_can_open_a_page(tmp_path):
    with started_in_a_terminal(tmp_path) as banner:
        roll_as_the_gm(banner)
        assert not list(tmp_path.glob("*.html"))


@pytest.mark.parametrize(
    ("options", "streams"),
    [
        (["--no-browser"], {}),
        (["--no-links"], {}),
        ([], {"stdout": subprocess.PIPE}),
        ([], {"stdin": subprocess.PIPE}),
    ],
)
def test_nothing_opens_if_asked_not_to_or_outside_a_terminal(options, streams, tmp_path, desktop):
    with started_in_a_terminal(tmp_path, *options, **streams) as banner:
        port = int(re.search(r"running at http://[\d.]+:(\d+)", banner)[1])
        with socket.create_connection(("127.0.0.1", port)) as visitor:
            visitor.sendall(b"GET /healthz HTTP/1.1\r\n\r\n")
            assert visitor.recv(1)  # By now the page for the browser would have been written.
        assert not list(tmp_path.glob("*.html"))


@pytest.mark.parametrize(
    ("variables", "is_container", "has_desktop"),
    [
        ({"WAYLAND_DISPLAY": "wayland-0"}, False, True),
        ({"DISPLAY": ""}, False, False),
        ({"DISPLAY": ":10", "SSH_CONNECTION": "a b c d"}, False, False),
        ({"DISPLAY": ":0"}, True, False),
    ],
)
def test_where_there_is_a_desktop(variables, is_container, has_desktop, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SSH_CONNECTION"):
        monkeypatch.delenv(name, raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(browser, "_CONTAINER_FILES", [__file__] if is_container else [])
    assert browser.has_desktop() == has_desktop
