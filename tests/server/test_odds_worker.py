"""The process that works out odds, on a machine that is slow to start it."""

import asyncio
import json

import pytest

from rollseal import UnavailableError
from rollseal.inputs.validation import decoder
from rollseal.protocol.requests import OddsRequest
from rollseal_server.sockets import odds

REQUEST = decoder(OddsRequest).decode(
    '{"type": "odds", "id": 1, "check": {"kind": "formula", "formula": "2d6kh"}}'
)


@pytest.fixture
async def slow_worker(tmp_path, monkeypatch):
    delay = f"import time; time.sleep({odds._ANSWER_SECONDS})"
    (tmp_path / "sitecustomize.py").write_text(delay)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    yield (worker := odds.OddsWorker())
    await worker.close()


async def test_starting_counts_against_no_request(slow_worker, monkeypatch):
    monkeypatch.setattr(odds, "_QUEUE_SECONDS", 60)
    replies = await asyncio.gather(*(slow_worker.reply_to(seat, REQUEST) for seat in "ab"))
    assert [json.loads(each)["mean"] for each in replies] == [pytest.approx(161 / 36)] * 2


async def test_a_worker_that_never_starts_is_not_blamed_on_the_check(slow_worker, monkeypatch):
    monkeypatch.setattr(odds, "_START_SECONDS", 0.1)
    with pytest.raises(UnavailableError):
        await slow_worker.reply_to("a", REQUEST)
