"""What `serve` needs of its event loop, which on Windows is another one."""

import asyncio
import socket
import struct
import sys

import pytest

import rollseal
from tests.support.processes import ServerProcess, health, rollseal_command

LINGER_FOR_NO_TIME = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)
"""Closing a socket then resets its connection."""

CTRL_C_WHEN_THE_FILE_APPEARS = """
import os, signal, threading, time
from rollseal_server.cli import main

def press():
    while not os.path.exists(os.environ["PRESSED"]):
        time.sleep(0.05)
    signal.raise_signal(signal.SIGINT)

threading.Thread(target=press, daemon=True).start()
main()
"""
"""Windows delivers Ctrl-C on a thread of its own, and a test has no console to press it in."""


def test_connections_that_are_reset_before_they_are_accepted_do_no_harm(served):
    for _ in range(200):
        with socket.create_connection(("127.0.0.1", served.port)) as connection:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, LINGER_FOR_NO_TIME)
    assert health(served) == 200
    assert "Traceback" not in served.log


@pytest.mark.slow
async def test_more_connections_than_a_selector_can_watch_on_windows(served, dial):
    async with rollseal.connect(served.gm) as gm:
        seats = [await gm.create_seat(f"Player {number}") for number in range(60)]
    wires = [await dial(seat.invite) for seat in seats for _ in range(10)]
    assert [(await wire.roll())["type"] for wire in (wires[0], wires[-1])] == ["rolled"] * 2


def test_a_port_that_is_in_use_is_not_shared(served, tmp_path):
    second = rollseal_command("serve", "--data", tmp_path / "second", "--port", served.port)
    assert f"Port {served.port} is in use" in second.stderr


async def test_ctrl_c_stops_a_server_with_a_player_and_an_odds_worker(tmp_path, dial):
    command, pressed = [sys.executable, "-c", CTRL_C_WHEN_THE_FILE_APPEARS], tmp_path / "pressed"
    with ServerProcess(tmp_path / "data", command=command, env={"PRESSED": str(pressed)}) as server:
        gm = await dial(server.gm)
        assert (await gm.ask("odds", check={"kind": "formula", "formula": "1d1"}))["mean"] == 1
        pressed.touch()
        assert await asyncio.to_thread(server.process.wait, 15) == 0
        assert "Every roll is saved" in server.log
        assert "Traceback" not in server.log
