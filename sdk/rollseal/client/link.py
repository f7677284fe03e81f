"""A connection that mends itself, and sends each request again, unchanged, until it is answered."""

import asyncio
import random
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import count
from typing import Protocol, TypeVar

from msgspec import Struct

from rollseal.client.entries import Entry
from rollseal.client.memory import Memory
from rollseal.client.own import mine_of
from rollseal.client.socket import Message, Socket, Welcome
from rollseal.errors import RollsealError, UnavailableError, VerificationError
from rollseal.ledger.facts import REMEMBERED
from rollseal.ledger.fold import Ledger
from rollseal.ledger.receipts import Examined, examine
from rollseal.ledger.records import Head
from rollseal.ledger.verdicts import Mine
from rollseal.protocol.invites import Invite
from rollseal.protocol.parts import Newcomer, Table
from rollseal.protocol.replies import (
    HistoryReply,
    NewcomersReply,
    OkReply,
    RenamedReply,
    TicketsReply,
)
from rollseal.protocol.requests import (
    HistoryRequest,
    Id,
    Request,
    TicketsRequest,
    WatchNewcomersRequest,
    WatchRequest,
    WatchTableRequest,
)

T = TypeVar("T")


class Receipted(Struct):
    """The receipt in a `rolled` or `entry` message. The other fields are unsigned, so unread."""

    receipt: str
    ticket: str | None = None


class Guarding(Protocol):
    """What a watch tells of its connections, entries and faults."""

    async def renew(self, *, cut: bool) -> str | None:
        """Catch up on a new connection. With `cut`, give the id to offer under."""

    async def on_entry(self, entry: Entry, *, may_cut: bool) -> None: ...

    def on_fault(self, fault: VerificationError) -> None: ...


def _back_off() -> Iterator[float]:
    delay = 0.1
    while True:
        # The jitter keeps a table's clients from all returning at one instant.
        yield delay * random.uniform(0.5, 1)
        delay = min(delay * 2, 5)


def require_reach(head: Head, seen: Head) -> None:
    if head.seq < seen.seq:
        raise VerificationError(
            f"The server's ledger ends at entry {head.seq}, but it had reached {seen.seq}. "
            "Entries were dropped, or it was restored from an older backup. Keep your receipts.",
            code="missing",
            seq=head.seq + 1,
        )


def withheld(seq: int) -> VerificationError:
    return VerificationError(f"The server withholds entry {seq}.", code="gap", seq=seq)


class Link:
    """A client's connection to one table, with all that it has verified of the ledger."""

    welcome: Welcome

    def __init__(
        self, invite: Invite, timeout: float | None, dialling: asyncio.Semaphore | None = None
    ) -> None:
        # Links that share `dialling` take turns to connect.
        self.invite, self._timeout, self._dialling = invite, timeout, dialling or nullcontext()
        self.key = bytes.fromhex(invite.key)
        self.ledger = Ledger(REMEMBERED)
        """What this client has seen, so that the server can't show it two different ledgers."""
        self.table: Table | None = None
        """This seat's table, under the latest name that the server has given."""
        self.memory = Memory()
        self.ids = count(1)
        self.tickets: deque[str] = deque()
        self.tickets_since = 0
        """The latest entry when those tickets came. Only a later notice can have voided them."""
        self.has_player = False
        """Whether the table has been seen to have a player."""
        self.declaring = asyncio.Lock()
        self._socket: Socket | None = None
        self._reader: asyncio.Task[None] | None = None
        self._waiting: dict[Id | None, asyncio.Future[Message | None]] = {}
        self._connecting, self._restocking = asyncio.Lock(), asyncio.Lock()
        self._watching: set[Socket] = set()
        self._closed = False

    async def open(self) -> None:
        """Connect. The first attempt is not repeated, so a wrong address is reported at once."""
        try:
            async with asyncio.timeout(self._timeout):
                self.welcome = (await self._connected()).welcome
        except TimeoutError:
            raise UnavailableError(f"The server at {self.invite.url} did not answer.") from None

    async def aclose(self) -> None:
        self._closed = True
        for socket in self._watching:
            socket.abort()
        if self._socket:
            await self._socket.close()
        if self._reader:
            await self._reader

    async def request(self, request: Request, shape: type[T]) -> T:
        async def attempt() -> T:
            socket = await self._connected()
            reply: asyncio.Future[Message | None] = asyncio.get_running_loop().create_future()
            self._waiting[request.id] = reply
            try:
                await socket.send(request)
                message = await reply
            finally:
                del self._waiting[request.id]
            if message is None:
                raise UnavailableError("The connection was lost before the reply came.")
            return message.read(shape)

        return await self._persist(attempt, " If it was a roll, it may be in the ledger.")

    async def ticket(self) -> str:
        # Connect first: the tickets in hand may not have outlived the last connection.
        await self._persist(self._connected)
        async with self._restocking:
            while not self.tickets:
                reply = await self.request(TicketsRequest(next(self.ids), 64), TicketsReply)
                self.tickets.extend(reply.tickets)
            return self.tickets.popleft()

    def witness(self, receipt: str, *, due: int | None = None, also: Ledger | None = None) -> Entry:
        """Verify a receipt, and that it agrees with all seen before, here and in `also`."""
        found = examine(receipt, self.key)
        seq = self.fold(found, due=due)
        if also and found.place:
            also.add(found, found.place)
        cut, mine = self.ledger.cut_of(found), self.mine_of(found)
        if found.unsupported:
            return Entry(seq, receipt, None, unchecked=found.record, cut=cut, mine=mine)
        return Entry(seq, receipt, found.record, cut=cut, mine=mine)

    def mine_of(self, found: Examined) -> Mine | None:
        own, stored = self.memory.own, self.memory.stored
        return mine_of(own, stored.unanswered, stored.seat, found, self.ledger) if own else None

    def fold(self, found: Examined, *, due: int | None = None) -> int:
        """Add a verified entry to what this client has seen, and return its number."""
        if found.place is None:
            assert found.unsupported
            raise found.unsupported
        if self.ledger.table is None:
            raise VerificationError("The host has no table of its own.", code="wrong_table")
        self.ledger.require_place(found.place, due)
        self.ledger.add(found, found.place)
        return found.place.seq

    async def follow(
        self, after: int, guard: Guarding | None, *, cut: bool
    ) -> AsyncGenerator[Entry, None]:
        """Watch on a socket of its own, so that a slow consumer never holds up a roll."""
        delays = _back_off()
        while not self._closed:
            try:
                with self._watching_on(await self._open_socket()) as socket:
                    client = await guard.renew(cut=cut) if guard else None
                    await socket.ask(WatchRequest(1, after, client), OkReply)
                    past = socket.welcome.head_seq
                    while not self._closed:
                        message = await socket.receive()
                        if message.envelope.type == "entry":
                            entry = self.witness(message.read(Receipted).receipt, due=after + 1)
                            if guard:
                                await guard.on_entry(entry, may_cut=cut and after >= past)
                            yield entry
                            after, delays = after + 1, _back_off()
            except UnavailableError:
                await asyncio.sleep(0 if self._closed else next(delays))
            except VerificationError as fault:
                if guard:
                    guard.on_fault(fault)
                raise

    async def follow_newcomers(self) -> AsyncGenerator[tuple[Newcomer, ...], None]:
        delays = _back_off()
        while not self._closed:
            try:
                with self._watching_on(await self._open_socket()) as socket:
                    await socket.ask(WatchNewcomersRequest(1), OkReply)
                    while not self._closed:
                        if (message := await socket.receive()).envelope.type == "newcomers":
                            yield message.read(NewcomersReply).newcomers
                            delays = _back_off()
            except UnavailableError:
                await asyncio.sleep(0 if self._closed else next(delays))

    @contextmanager
    def _watching_on(self, socket: Socket) -> Iterator[Socket]:
        self._watching.add(socket)
        try:
            yield socket
        finally:
            self._watching.discard(socket)
            socket.abort()

    def _note_table(self, table: Table | None) -> None:
        if table and table.id == self.ledger.table:
            self.table = table

    async def _persist(self, attempt: Callable[[], Awaitable[T]], advice: str = "") -> T:
        delays, last = _back_off(), "The server stayed silent."
        try:
            async with asyncio.timeout(self._timeout):
                while not self._closed:
                    try:
                        return await attempt()
                    except UnavailableError as error:
                        last = str(error)
                        await asyncio.sleep(next(delays))
        except TimeoutError:
            raise UnavailableError(f"No answer in {self._timeout:g} s. {last}{advice}") from None
        raise UnavailableError(f"The client is closed.{advice}")

    async def _connected(self) -> Socket:
        async with self._connecting:
            if self._socket is None:
                self._socket = await self._open_socket()
                self._note_table(self._socket.welcome.table)
                self.tickets = deque(self._socket.welcome.tickets)
                self.tickets_since = self._socket.welcome.head_seq
                self._reader = asyncio.create_task(self._read(self._socket))
            return self._socket

    async def _open_socket(self) -> Socket:
        """Connect, and see that the ledger still holds the latest entry that this client saw."""
        seen = self.ledger.head
        async with self._dialling:
            socket = await Socket.open(self.invite)
        try:
            if self._closed:
                raise UnavailableError("The client is closed.")
            if (table := socket.welcome.table) and (head := socket.welcome.head):
                self.ledger.table = self.ledger.table or table.id
                require_reach(head, seen)
                if 0 < seen.seq < head.seq:
                    page = await socket.ask(HistoryRequest(1, seen.seq - 1, 1), HistoryReply)
                    if not page.receipts:
                        raise withheld(seen.seq)
                    self.witness(page.receipts[0], due=seen.seq)
                self.ledger.agree(head)
        except BaseException:
            socket.abort()
            raise
        return socket

    async def _read(self, socket: Socket) -> None:
        try:
            if socket.welcome.table:
                await socket.send(WatchTableRequest(next(self.ids)))
            while True:
                message = await socket.receive()
                if message.envelope.type == "renamed":
                    self._note_table(message.read(RenamedReply).table)
                reply = self._waiting.get(message.envelope.id)
                if reply and not reply.done():
                    reply.set_result(message)
        except RollsealError:
            socket.abort()
            self._socket = None
            for reply in self._waiting.values():
                if not reply.done():
                    reply.set_result(None)
