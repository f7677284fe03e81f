"""Odds are worked out in a process of their own: a thread would share the GIL with every roll."""

import asyncio
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections import defaultdict
from contextlib import AsyncExitStack, suppress
from importlib import import_module

import msgspec
from msgspec import Struct

from rollseal.engine.checks import admit, read_check
from rollseal.engine.odds import choice_odds, likelihood, odds_by
from rollseal.engine.registry import installed
from rollseal.engine.rolls import Roll
from rollseal.errors import (
    InputError,
    RefusedError,
    RollsealError,
    TooComplexError,
    UnavailableError,
    VerificationError,
)
from rollseal.inputs.validation import decoder, validate
from rollseal.local import replay
from rollseal.protocol.replies import MAX_FRAME_OUT, ChoiceOddsReply, ErrorReply, OddsReply
from rollseal.protocol.requests import ChoiceOddsRequest, OddsRequest

_ANSWER_SECONDS = 1.9
_QUEUE_SECONDS = 0.8
_START_SECONDS = 20
_JOBS_PER_WORKER = 500
"""How many jobs a worker does before it is replaced, since icepool's caches only grow."""
_READY = b"ready\n"


class _Likelihood(Struct, tag_field="type"):
    roll: Roll


_Job = OddsRequest | ChoiceOddsRequest | _Likelihood


class OddsWorker:
    def __init__(self) -> None:
        self._worker: Process | None = None
        self._jobs = 0
        self._seconds_starting = 0.0
        self._turn = asyncio.Lock()
        self._seats: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def likelihood(self, seat: str, roll: Roll) -> str:
        """How likely a roll was, or nothing if that can't be told just now."""
        with suppress(RollsealError):
            return str(msgspec.json.decode(await self.reply_to(seat, _Likelihood(roll))))
        return ""

    async def reply_to(self, seat: str, request: _Job) -> bytes:
        """The frame that answers a request."""
        deadline = self._clock() + _ANSWER_SECONDS
        async with AsyncExitStack() as turns:
            try:
                async with asyncio.timeout(_QUEUE_SECONDS):
                    # A seat has one place in the queue, however many requests it sends.
                    await turns.enter_async_context(self._seats[seat])
                    await turns.enter_async_context(self._turn)
            except TimeoutError:
                message = "Other odds are being worked out. Ask again in a moment."
                raise RefusedError(message, code="rate_limited") from None
            try:
                worker = await self._ready_worker()
                async with asyncio.timeout(deadline - self._clock()):
                    return await _ask(worker, request)
            except BaseException as error:
                await self.close()
                if isinstance(error, TimeoutError):
                    raise TooComplexError(
                        "The odds could not be worked out in 2 seconds."
                    ) from None
                if isinstance(error, OSError | EOFError):
                    raise UnavailableError("The odds could not be worked out just now.") from None
                raise

    async def close(self) -> None:
        if worker := self._worker:
            self._worker, self._jobs = None, 0
            with suppress(ProcessLookupError):
                worker.kill()
            await worker.wait()

    def _clock(self) -> float:
        """The time, less what workers took to start, which says nothing about a check."""
        return asyncio.get_running_loop().time() - self._seconds_starting

    async def _ready_worker(self) -> Process:
        if self._jobs == _JOBS_PER_WORKER or (self._worker and self._worker.returncode is not None):
            await self.close()
        self._jobs += 1
        return self._worker or await self._start()

    async def _start(self) -> Process:
        began = self._clock()
        try:
            self._worker = worker = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", __name__),
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                limit=MAX_FRAME_OUT,
            )
            assert worker.stdout
            async with asyncio.timeout(_START_SECONDS):
                await worker.stdout.readuntil(_READY)
        except TimeoutError:
            raise UnavailableError("The odds could not be worked out just now.") from None
        finally:
            self._seconds_starting += self._clock() - began
        return worker


async def _ask(worker: Process, request: _Job) -> bytes:
    assert worker.stdin
    assert worker.stdout
    worker.stdin.write(msgspec.json.encode(request) + b"\n")
    return (await worker.stdout.readuntil()).rstrip()


def _work() -> None:
    """Answer a request a line. The input ends when the server does, however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies, sys.stdout = sys.stdout.buffer, sys.stderr  # A game system may print.
    # These would otherwise be loaded on some request's time.
    installed()
    import_module("icepool")
    replies.write(_READY)
    replies.flush()
    for line in sys.stdin.buffer:
        reply = _reply(decoder(_Job).decode(line))
        replies.write(msgspec.json.encode(reply) + b"\n")
        replies.flush()


def _reply(request: _Job) -> OddsReply | ChoiceOddsReply | ErrorReply | str:
    if isinstance(request, _Likelihood):
        return likelihood(request.roll)
    try:
        if isinstance(request, ChoiceOddsRequest):
            return ChoiceOddsReply.of(request.id, choice_odds(_replayed(request.roll)))
        check = read_check(request.check)
        return OddsReply.of(request.id, odds_by(admit(check), check))
    except RollsealError as error:
        return ErrorReply.of(request.id, error)


def _replayed(fields: object) -> Roll:
    """A system is only ever asked to go on from an outcome that its own rules made."""
    try:
        return replay(validate(fields, Roll, "roll"))
    except VerificationError as error:
        raise InputError(f"roll does not replay. {error}", field="roll") from None


if __name__ == "__main__":
    _work()
