"""Headless Chromium, from the system and not from Playwright's own download."""

import os
import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright

from tests.support import missing

LAN_HOST = "table.test"
"""Resolves to loopback, but is not a secure context: pages there have no `crypto.subtle`."""

# The shell opens a page for half the work: it builds no window around it.
_PROGRAMS = "chromium-headless-shell", "chromium", "chromium-browser"


@asynccontextmanager
async def chromium():
    found = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if not found:
        missing(
            "Chromium is not installed. "
            "On Debian: apt-get install chromium-headless-shell; or set CHROMIUM."
        )
    flags = [
        "--disable-gpu",
        "--disable-quic",
        "--no-proxy-server",
        f"--host-resolver-rules=MAP {LAN_HOST} 127.0.0.1, MAP * ~NOTFOUND, "
        "EXCLUDE 127.0.0.1, EXCLUDE 127.0.0.2, EXCLUDE localhost",
    ]
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=found, args=flags)
        yield browser
        await browser.close()
