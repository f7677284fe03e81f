"""The server side of the stand-in for Foundry."""

import asyncio
import io
import json
import secrets
import time
import urllib.request
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit
from zipfile import ZipFile

import pytest
from websockets.asyncio.server import broadcast, serve
from websockets.datastructures import Headers
from websockets.http11 import Response

from tests.foundry.browsers import PATIENCE, Browser

USERS = [
    {"id": "gm00000000000001", "name": "Gamemaster", "isGM": True},
    {"id": "ana0000000000002", "name": "Ana", "isGM": False},
    {"id": "ben0000000000003", "name": "Ben <i>B</i>", "isGM": False},
    {"id": "ana0000000000004", "name": "ANA", "isGM": False},
    {"id": "gm00000000000005", "name": "host", "isGM": True},
]
GM, ANA, BEN, OTHER_ANA, ASSISTANT = (user["id"] for user in USERS)

both_generations = pytest.mark.parametrize("generation", [13, 14], ids="v{}".format)
"""For a test of what the module does differently in each version of Foundry: the menu of a
message, the text of a chat command, the names of the roll modes, or wrapping with libWrapper."""

LOSE_REPLIES = """globalThis.WebSocket = class extends WebSocket {
  set onmessage(listener) {
    super.onmessage = (event) => {
      if (globalThis.losing && event.data.includes('"rolled"')) globalThis.lost = true;
      else listener(event);
    };
  }
};"""
"""For `before_init`. While `losing` is set, no reply to a roll arrives."""

_TYPES = {".css": "text/css", ".html": "text/html", ".json": "application/json"}


async def download(url, **headers):
    def fetch():
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(urllib.request.Request(url, headers=headers)) as response:
            return response.read()

    return await asyncio.to_thread(fetch)


async def install(server_url):
    """What Foundry's installer does with a manifest's address."""
    manifest = json.loads(await download(f"{server_url}foundry/module.json"))
    zipped = ZipFile(io.BytesIO(await download(manifest["download"])))
    return {name: zipped.read(name) for name in zipped.namelist()}


class Foundry:
    """Serves the stand-in and the installed module, and hosts any number of worlds."""

    def __init__(self, chromium, module):
        self.chromium, self._worlds, self._idle_pages = chromium, {}, []
        self._files = {f"/modules/rollseal/{name}": body for name, body in module.items()} | {
            f"/{path.name}": path.read_bytes()
            for path in (Path(__file__).parent / "stand_in").iterdir()
        }

    @asynccontextmanager
    async def running(self):
        async with serve(self._serve, "127.0.0.1", 0, process_request=self._file) as listener:
            self.port = listener.sockets[0].getsockname()[1]
            yield self

    @asynccontextmanager
    async def world(self, generation=14, *, world_id=None):
        world = World(self, generation, world_id or secrets.token_hex(4))
        self._worlds[world.id] = world
        yield world
        self._idle_pages += await asyncio.gather(*(each.forget() for each in world.browsers))

    async def page(self):
        """One with a profile to itself. They are wiped and reused, since a new one is slow."""
        if self._idle_pages:
            return self._idle_pages.pop()
        page = await self.chromium.new_page(viewport={"width": 900, "height": 760})
        page.set_default_timeout(PATIENCE)
        return page

    def _file(self, connection, request):
        path = urlsplit(request.path).path
        if path == "/socket":
            return None
        if (body := self._files.get(path)) is None:
            return connection.respond(404, "Not found.")
        headers = {
            "Cache-Control": "max-age=3600",
            "Connection": "close",
            "Content-Length": str(len(body)),
            "Content-Type": _TYPES.get(Path(path).suffix, "text/javascript"),
        }
        return Response(200, "OK", Headers(headers), body)

    async def _serve(self, socket):
        query = dict(parse_qsl(urlsplit(socket.request.path).query))
        await self._worlds[query["world"]].serve(socket, query["user"])


class World:
    """Like Foundry's server, it sends everything to everyone, and stamps who sent it and when."""

    def __init__(self, foundry, generation, world_id):
        self.foundry, self.generation, self.id = foundry, generation, world_id
        self.settings, self.messages = {}, {}
        self.users = {each["id"]: dict(each) for each in USERS}
        self.traffic = []
        """Every frame that a browser sent."""
        self.clock_offset = 0
        self.before_init = ""
        """A script that plays another module, or a Foundry that has changed."""
        self.system = "stand-in"
        """Under any other name, the classes in `stand_in/systems.mjs` are left out."""
        self.browsers = []
        self._active, self._sockets, self._awaited = set(), set(), {}

    async def join(self, user, host="127.0.0.1", storage=None):
        """Log in from a browser that has never been here, or one that has this `localStorage`."""
        # At once, so that those who join together see each other, however slow a new page is.
        self._active.add(user)
        url = f"http://{host}:{self.foundry.port}/index.html?world={self.id}&user={user}"
        self.browsers.append(joined := Browser(await self.foundry.page(), user, url))
        if storage:
            await joined.leave()
            await joined.page.evaluate("(items) => Object.assign(localStorage, items)", storage)
        await joined.load()
        return joined

    async def seat(self, invite, *players, **options):
        """Set the module up as a GM would. Gives the GM's browser, and then each player's."""
        gm, *others = await asyncio.gather(*(self.join(each, **options) for each in (GM, *players)))
        await gm.paste(invite)
        await asyncio.gather(*(each.seated() for each in (gm, *others)))
        async with asyncio.timeout(PATIENCE / 1000):  # Until then, nobody offers to cut.
            while not all(each.requests("watch") for each in others):
                await asyncio.sleep(0.02)
        return gm, *others

    async def tidy(self):
        """Make ready for the next test, and fail this one if a page had an uncaught error."""
        self.clock_offset = 0
        for each in self.browsers:
            await each.tidy()
        errors = [each.errors.pop() for each in self.browsers if each.errors]
        assert not errors

    def set_role(self, user, *, is_gm):
        self.users[user]["isGM"] = is_gm
        broadcast(self._sockets, json.dumps({"type": "role", "id": user, "isGM": is_gm}))

    async def next_emitted(self, user):
        """The next message that a user sends over the module's socket."""
        self._awaited[user] = asyncio.get_running_loop().create_future()
        return await self._awaited[user]

    async def serve(self, socket, user):
        try:
            async for text in socket:
                self.traffic.append(text)
                frame = json.loads(text)
                result = self._apply(socket, user, frame)
                broadcast([socket], json.dumps({"serial": frame["serial"], "result": result}))
        finally:
            self._sockets.discard(socket)

    def _apply(self, socket, user, frame):
        now = round(time.time() * 1000) + self.clock_offset
        push, audience = frame | {"sender": user}, list(self._sockets)
        match frame["type"]:
            case "join":
                self._sockets.add(socket)
                return {
                    "id": self.id,
                    "generation": self.generation,
                    "beforeInit": self.before_init,
                    "system": self.system,
                    "users": [
                        each | {"active": each["id"] in self._active}
                        for each in self.users.values()
                    ],
                    "user": user,
                    "settings": self.settings,
                    "messages": list(self.messages.values()),
                }
            case "setting":
                assert self.users[user]["isGM"], "Only a GM may change a world setting."
                self.settings[frame["key"]] = frame["value"]
            case "emit":
                audience.remove(socket)
                if awaited := self._awaited.pop(user, None):
                    awaited.set_result(frame["data"])
            case "create":
                stats = {"createdTime": now, "modifiedTime": now}
                push["source"] |= {"id": secrets.token_hex(8), "author": user, "_stats": stats}
                self.messages[push["source"]["id"]] = push["source"]
            case "update":
                push["source"] = self.messages[frame["id"]]
                push["source"] |= frame["changes"]
                push["source"]["_stats"]["modifiedTime"] = now
            case "delete":
                del self.messages[frame["id"]]
        broadcast(audience, json.dumps(push))
        return push.get("source", {}).get("id")
