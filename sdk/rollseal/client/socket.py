"""One websocket to a server, from its `hello` until it is lost."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self, TypeVar

import msgspec
from msgspec import Struct
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidStatus, WebSocketException

from rollseal.errors import Reading, RefusedError, UnavailableError
from rollseal.inputs.validation import DECODE_ERRORS, decoder
from rollseal.ledger.records import Head
from rollseal.ledger.tickets import Ticket
from rollseal.protocol.invites import Invite, is_local, socket_url
from rollseal.protocol.parts import SeatName, Table
from rollseal.protocol.replies import MAX_FRAME_OUT, Role
from rollseal.protocol.requests import HelloRequest, Id, Request
from rollseal.wording.text import printable

T = TypeVar("T")

# At its debug level, websockets would log every frame, and with it the token.
_QUIET = logging.getLogger("rollseal.client.frames")
_QUIET.setLevel(logging.WARNING)

_NO_SERVER = (502, 503, 504)
"""What a proxy answers when nothing is behind it."""


class _Envelope(Struct):
    type: str
    id: Id | None = None
    code: str | None = None
    message: str = ""
    plain: str | None = None
    readings: tuple[Reading, ...] = ()
    reason: str | None = None
    field: str | None = None
    column: int | None = None
    seq: int | None = None
    suggestion: str | None = None


class Welcome(Struct, frozen=True):
    """All that this client takes from a welcome. It has manifests of its own."""

    key: str
    role: Role
    table: Table | None
    seat: SeatName | None
    head: Head | None
    tickets: tuple[Ticket, ...]

    @property
    def head_seq(self) -> int:
        """The number of the latest entry, or 0 for the host, who has no table."""
        return self.head.seq if self.head else 0


class Message(Struct, frozen=True):
    """A frame from the server, read just far enough to tell where it goes."""

    envelope: _Envelope
    frame: bytes

    def read(self, shape: type[T]) -> T:
        """Read the frame as `shape`, or raise the refusal that it holds."""
        if (told := self.envelope).type == "error":
            passing = told.code in ("unavailable", "rate_limited")
            raise (UnavailableError if passing else RefusedError)(
                printable(told.message),
                code=told.code,
                plain=printable(told.plain or ""),
                readings=told.readings,
                reason=told.reason,
                field=told.field,
                column=told.column,
                seq=told.seq,
                suggestion=told.suggestion,
            )
        return _decode(self.frame, shape)


class Socket:
    welcome: Welcome

    def __init__(self, connection: ClientConnection, url: str) -> None:
        self._connection, self._url = connection, url

    @classmethod
    async def dial(cls, url: str) -> Self:
        """Connect, and say nothing yet."""
        with _reaching(url):
            connection = await connect(
                socket_url(url),
                compression=None,
                close_timeout=2,
                logger=_QUIET,
                max_size=MAX_FRAME_OUT,
                # A dead connection must be noticed in time to resend, before a request gives up.
                ping_interval=5,
                ping_timeout=8,
                proxy=None if is_local(url) else True,
            )
        return cls(connection, url)

    @classmethod
    async def open(cls, invite: Invite) -> Self:
        socket = await cls.dial(invite.url)
        try:
            socket.welcome = await socket.ask(HelloRequest(0, 1, invite.token), Welcome)
            if socket.welcome.key != invite.key:
                raise wrong_key(invite.url, "invite")
        except BaseException:
            socket.abort()
            raise
        return socket

    async def ask(self, request: Request, shape: type[T]) -> T:
        """Send a request and wait for its reply, while nothing else uses the socket."""
        await self.send(request)
        while True:
            message = await self.receive()
            if message.envelope.id == request.id or message.envelope.type == "error":
                return message.read(shape)

    async def send(self, request: Request) -> None:
        with _reaching(self._url):
            await self._connection.send(msgspec.json.encode(request), text=True)

    async def receive(self) -> Message:
        with _reaching(self._url):
            frame = await self._connection.recv(decode=False)
        return Message(_decode(frame, _Envelope), frame)

    async def close(self) -> None:
        await self._connection.close()

    def abort(self) -> None:
        self._connection.transport.abort()


def wrong_key(url: str, link: str) -> RefusedError:
    return RefusedError(
        f"The server at {url} has another key than the {link}. It was set up afresh, "
        f"or it is not the same server. Ask the GM for a new {link}.",
        code="wrong_key",
    )


@contextmanager
def _reaching(url: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, UnicodeError, WebSocketException, ImportError) as cause:
        # The ImportError is for a SOCKS proxy, which needs a package that it names.
        reason = printable(str(cause)) or "it did not answer"
        message = f"Can't reach a Rollseal server at {url} ({reason}). {_advice(url, cause)}"
        raise UnavailableError(message) from None


def _advice(url: str, cause: Exception) -> str:
    if isinstance(cause, InvalidStatus) and cause.response.status_code not in _NO_SERVER:
        return "A proxy may not be passing websockets. Rollseal's doctor command can tell."
    if is_local(url):
        return "Is it running? That address works only on the server's own computer."
    return "Is it running?"


def _decode(frame: bytes, shape: type[T]) -> T:
    try:
        value: T = decoder(shape).decode(frame)
    except DECODE_ERRORS as cause:
        message = f"The server's reply makes no sense: {printable(str(cause)[:200])}."
        raise RefusedError(message, code="bad_reply") from None
    return value
