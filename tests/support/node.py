"""One Node process that runs scripts against the JavaScript client's source."""

import asyncio
import json
import shutil
import subprocess
import threading
from concurrent.futures import Future
from itertools import count
from pathlib import Path

from rollseal_server.http import WEB
from tests.support import missing

PRELUDE = """
  const rollseal = await import("./client/rollseal.mjs");
  const { Dice, parseInvite, sha256, verify } = rollseal;
  globalThis.clients ??= [];
  const connect = async (...given) => clients[clients.push(await rollseal.connect(...given)) - 1];
  const faultOf = async (work) => {
    try { await work(); } catch (error) { return `${error.code}: ${error.message}`; }
  };
  const collect = async (items) => {
    const all = [];
    for await (const each of items) all.push(each);
    return all;
  };
"""
"""What every script has at hand, here and in a browser."""

CLOSE_CLIENTS = "for (const client of clients.splice(0)) client.close();"


class JavaScriptError(Exception):
    """A script threw. The message has its stack."""


class Node:
    """`await node(body, **values)` runs the body of an async function, and gives what it returns.

    Values and results travel as JSON, with null for undefined. Imports start from the `web` folder.
    It belongs to no event loop, so one process serves every test.
    """

    def __init__(self):
        # With the flag, Node 20 has the WebSocket that later versions have, and needs no `ws`.
        command = ["node", "--experimental-websocket", "--no-warnings", "--input-type=module"]
        if not shutil.which("node") or subprocess.run([*command, "--eval", "0"]).returncode:
            missing("The JavaScript client's tests need Node 20.10 or later, from nodejs.org.")
        runner = Path(__file__).with_suffix(".mjs").read_text("utf-8")
        self._process = subprocess.Popen(
            [*command, "--eval", runner],
            cwd=WEB,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        self._ids, self._waiting, self._uncaught = count(), {}, []
        threading.Thread(target=self._read, daemon=True).start()

    async def __call__(self, body, **values):
        script = {"id": next(self._ids), "body": PRELUDE + body, "values": values}
        answered = self._waiting[script["id"]] = Future()
        answered.set_running_or_notify_cancel()  # So that a cancelled test can't cancel it.
        print(json.dumps(script), file=self._process.stdin, flush=True)
        answer = await asyncio.wrap_future(answered)
        if "error" in answer:
            raise JavaScriptError(answer["error"])
        return answer["value"]

    async def tidy(self):
        """Close the clients that scripts connected, and fail if any error went uncaught."""
        await self(f"{CLOSE_CLIENTS} await new Promise(setImmediate);")
        uncaught, self._uncaught = self._uncaught, []
        assert not uncaught, "\n".join(uncaught)

    def close(self):
        self._process.stdin.close()
        self._process.wait()

    def _read(self):
        with self._process.stdout as lines:
            for answer in map(json.loads, lines):
                if "uncaught" in answer:
                    self._uncaught.append(answer["uncaught"])
                else:
                    self._waiting.pop(answer["id"]).set_result(answer)
        for answered in self._waiting.values():
            answered.set_result({"error": "Node has exited."})
