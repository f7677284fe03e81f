"""What needs no seat: joining a table by its link, and starting one on a community server."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TypeVar

from msgspec import Struct

from rollseal.client.client import Invited, require_storage, require_timeout
from rollseal.client.socket import Socket, wrong_key
from rollseal.errors import RefusedError, UnavailableError
from rollseal.inputs.validation import read_hex, validate
from rollseal.ledger.encodings import digest
from rollseal.ledger.records import Seat
from rollseal.protocol import replies, requests
from rollseal.protocol.invites import Invite, JoinLink, digits_of, new_token, read_address
from rollseal.protocol.parts import JoinState, Table
from rollseal.protocol.requests import Reference, StrangerRequest
from rollseal.values import Name

T = TypeVar("T")

_RESEND_SECONDS = (0.2, 1)
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 5
_FINAL_REASONS = ("turned_away", "revoked")


class JoinStatus(Struct, frozen=True):
    """How a request for a seat stands."""

    state: JoinState
    table: str
    """The table's name."""
    name: str
    digits: str
    """Four digits that the GM sees beside the name, to tell who is asking."""
    expires: str | None
    invite: str
    """The seat's invite. It is a password, and works once the state is "admitted"."""

    def __repr__(self) -> str:
        return f"JoinStatus({self.state!r}, {self.table!r}, {self.name!r}, invite hidden)"


async def join(
    link: str,
    name: str,
    *,
    storage: str | Path | None = None,
    on_waiting: Callable[[JoinStatus], object] | None = None,
    timeout: float | None = 30,
) -> JoinStatus:
    """Ask for a seat with a join link. Only the hash of the seat's token leaves this device.

    With the folder `storage`, the same link and name later give the same request, or its seat.
    With `on_waiting`, that is called once if a GM must decide, and this waits until one has.
    """
    require_timeout(timeout)
    require_storage(storage)
    given, name = JoinLink.parse(link), validate(name, Name, "name")
    code = validate(given.code, Reference, "The join link's code")
    # The address is in the name, so that a link with another one can't be given this token.
    file = Path(storage, f"join-{digest(f'{given} {name}')[:32]}") if storage else None
    token = _kept_token(file) if file else new_token()
    request = requests.JoinRequest(1, code, name, digest(token))

    async def ask() -> JoinStatus:
        try:
            reply = await _ask(given.url, request, replies.JoinReply, timeout)
        except RefusedError as refusal:
            if file and (refusal.code == "bad_request" or refusal.reason in _FINAL_REASONS):
                file.unlink(missing_ok=True)
            raise
        if reply.key != given.key:
            raise wrong_key(given.url, "join link")
        digits, invite = digits_of(request.token_hash), str(Invite(given.url, token, given.key))
        return JoinStatus(reply.state, reply.table, name, digits, reply.expires, invite)

    status, pause = await ask(), _FIRST_PAUSE
    if on_waiting and status.state == "waiting":
        on_waiting(status)
        while status.state == "waiting":
            await asyncio.sleep(pause)
            pause = min(pause * 1.1, _LONGEST_PAUSE)
            with suppress(UnavailableError):
                status = await ask()
    return status


async def start_table(url: str, name: str, *, timeout: float | None = 30) -> tuple[Table, Invited]:
    """Start a table on a community server, as its GM. The invite pins the key that it gives."""
    require_timeout(timeout)
    address, token = read_address(url), new_token()
    request = requests.StartTableRequest(1, validate(name, Name, "name"), digest(token))
    reply = await _ask(address, request, replies.StartedReply, timeout)
    invite = Invite(address, token, read_hex(reply.key, "The server's key").hex())
    return reply.table, Invited(Seat(reply.seat.id, reply.seat.name), "gm", str(invite))


async def _ask(url: str, request: StrangerRequest, shape: type[T], timeout: float | None) -> T:
    """Resend a few times, since a reply that was lost may have given this token a seat."""

    async def attempt() -> T:
        socket = await Socket.dial(url)
        try:
            return await socket.ask(request, shape)
        finally:
            socket.abort()

    try:
        async with asyncio.timeout(timeout):
            for pause in _RESEND_SECONDS:
                with suppress(UnavailableError):
                    return await attempt()
                await asyncio.sleep(pause)
            return await attempt()
    except TimeoutError:
        raise UnavailableError(f"The server at {url} did not answer.") from None


def _kept_token(file: Path) -> str:
    """The token in a file, which is made first if need be."""
    if not file.exists():
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile("w", encoding="ascii", dir=file.parent, delete=False) as draft:
            draft.write(new_token())
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(file)
    return file.read_text("ascii", errors="replace").strip()
