"""Open a link in this computer's browser, if someone is there to see it."""

import asyncio
import html
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

_CONTAINER_FILES = ("/.dockerenv", "/run/.containerenv")
_GRAPHICAL_BROWSERS = "x-www-browser:firefox:chromium:chromium-browser:google-chrome"
"""The browsers that xdg-open tries if the desktop names none. Its own list has text browsers."""
_SECONDS_TO_OPEN = 60


def has_desktop() -> bool:
    """Whether a window would appear before the person who started this process."""
    if "SSH_CONNECTION" in os.environ or any(Path(each).exists() for each in _CONTAINER_FILES):
        return False
    if sys.platform == "win32":
        import ctypes

        # Services are in session 0, and may have a console there.
        session = ctypes.c_ulong()
        ctypes.windll.kernel32.ProcessIdToSessionId(os.getpid(), ctypes.byref(session))
        return session.value != 0
    return sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


@contextmanager
def opened_in_browser(link: str) -> Iterator[None]:
    """Open a link in the background. A failure is silent, since the terminal shows it too."""
    opening = asyncio.create_task(_open(link))
    try:
        yield
    finally:
        opening.cancel()


async def _open(link: str) -> None:
    if sys.platform in ("win32", "darwin"):
        # Here the link reaches no command line that other users can read. The call may block.
        threading.Thread(target=_open_by_the_system, args=[link], daemon=True).start()
    else:
        with suppress(OSError, RuntimeError):  # The second is for a user with no home.
            await _open_through_a_private_file(link)


def _open_by_the_system(link: str) -> None:
    # Not `webbrowser.open`, which prefers $BROWSER, and falls back to text browsers.
    with suppress(OSError):
        if sys.platform == "win32":
            os.startfile(link)
        else:
            script = f"open location {json.dumps(link, ensure_ascii=False)}"
            subprocess.run(["/usr/bin/osascript"], input=script.encode(), capture_output=True)


async def _open_through_a_private_file(link: str) -> None:
    """Give the browser a private page that leads to the link. Anyone can read a command line."""
    # A browser that is a snap can read neither /tmp nor hidden folders.
    folder = Path.home() if Path("/snap").is_dir() else None
    with NamedTemporaryFile(prefix="rollseal-", suffix=".html", dir=folder, buffering=0) as page:
        refresh = f'<meta http-equiv="refresh" content="0; url={html.escape(link)}">'
        page.write(f'<!doctype html><meta charset="utf-8">{refresh}'.encode())
        opener = subprocess.Popen(
            ["xdg-open", page.name],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"BROWSER": _GRAPHICAL_BROWSERS},
            start_new_session=True,  # Or Ctrl-C would close the browser too.
        )
        await asyncio.sleep(_SECONDS_TO_OPEN)
        opener.poll()
