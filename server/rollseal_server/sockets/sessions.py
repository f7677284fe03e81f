"""One connection's life: its hello, and then its requests, served side by side."""

import asyncio
import hmac
import logging
import time
from collections import deque
from collections.abc import Coroutine, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import msgspec
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from rollseal.errors import RefusedError, RollsealError, UnavailableError
from rollseal.ledger.encodings import digest
from rollseal.ledger.records import Head
from rollseal.protocol import replies, requests
from rollseal.protocol.replies import Reply
from rollseal.protocol.requests import Id
from rollseal_server.sockets.callers import Caller
from rollseal_server.sockets.connections import Connection
from rollseal_server.sockets.frames import read_id, read_request
from rollseal_server.sockets.networks import network_of
from rollseal_server.sockets.node import Node
from rollseal_server.sockets.requests import home_network, reply_to, tickets
from rollseal_server.sockets.rooms import Member, Room
from rollseal_server.sockets.seat_requests import seat_name
from rollseal_server.stores.queries import Queries, Seated, StoreError, table_deleted

log = logging.getLogger(__name__)

HELLO_SECONDS = 10
MAX_PER_SEAT = 32
MAX_IN_FLIGHT = 64
MAX_QUEUED_BYTES = 2 * 1024 * 1024
"""The bytes of requests that may be read and not begun. Past it, reading stops for a while."""
_UNCOUNTED_SECONDS = 0.0001
"""What a refusal or a cut is charged, since the limit on requests can't slow those."""
_WELCOME_TICKETS = 8
_MAX_HELLO = 4096

_UNAVAILABLE = "The server can't use its ledger just now. Send the same request again."


class Session:
    """Reads and answers the requests of one connection."""

    _caller: Caller
    _member: Member
    _room: Room

    def __init__(self, node: Node, connection: Connection) -> None:
        self._node, self._connection = node, connection
        self._pending: dict[asyncio.Future[Reply | bytes], Id] = {}
        self._queue: deque[str | bytes] = deque()
        self._queued_bytes = 0
        self._draining: asyncio.Task[None] | None = None
        self._catching_up: asyncio.Task[None] | None = None
        self._eviction: asyncio.Task[None] | None = None

    async def run(self) -> None:
        with ExitStack() as cleanup, suppress(ConnectionClosed):
            try:
                if await self._greet(cleanup):
                    await self._serve()
            finally:
                if self._draining:
                    self._draining.cancel()
                self._stop_watching()
                await (self._eviction or self._hang_up())

    async def _greet(self, cleanup: ExitStack) -> bool:
        frame: str | bytes = ""
        try:
            try:
                async with asyncio.timeout(HELLO_SECONDS):
                    frame = await self._connection.recv()
            except TimeoutError:
                raise _unauthorized(f"No hello came within {HELLO_SECONDS} seconds.") from None
            hello = read_request(frame) if len(frame) <= _MAX_HELLO else None
            if isinstance(hello, requests.StrangerRequest):
                self._send(await self._node.strangers.reply_to(hello, self._network()))
                return False
            if not isinstance(hello, requests.HelloRequest):
                raise _unauthorized('The first request must be a short one of the type "hello".')
            self._send(await self._welcome(hello, cleanup))
        except RollsealError as error:
            self._refuse(read_id(frame), error)
            return False
        self._node.connections.admit(self._connection)
        return True

    def _network(self) -> str:
        assert self._connection.request
        peer, *_ = self._connection.remote_address or ("",)  # It has none once it has hung up.
        forwarded = self._connection.request.headers.get_all("X-Forwarded-For")
        return network_of(peer, forwarded, self._node.settings.proxies)

    async def _welcome(self, hello: requests.HelloRequest, cleanup: ExitStack) -> Reply:
        node, token_hash = self._node, digest(hello.token)
        welcome = partial(
            replies.WelcomeReply,
            hello.id,
            node.keys.public.hex(),
            tuple(each.kind for each in node.systems),
            features=tuple(requests.BY_TYPE),
            systems=node.systems,
        )
        if hmac.compare_digest(token_hash, digest(node.host_token)):
            self._caller = Caller(None, None, node.host_pace)
            cleanup.enter_context(self._counted())
            return welcome("host", None, None, None, ())
        who, head, starter = await self._identify(token_hash)
        self._caller = Caller(who, token_hash, node.pace(who.table.id, who.seat.id, starter))
        cleanup.enter_context(self._counted())
        self._member = Member(who, self._connection, self._caller.pace, self._evict)
        self._room = node.rooms.join(self._member, head.seq)
        node.presence.changed(who.table.id)
        cleanup.callback(node.presence.changed, who.table.id)
        cleanup.callback(node.rooms.leave, self._member)
        if self._room.seq > head.seq:
            # The notice that revokes this seat may be among the entries that have just gone by.
            _, head, _ = await self._identify(token_hash)
        return welcome(
            who.role, who.table, seat_name(who), head, tickets(node, who, _WELCOME_TICKETS)
        )

    async def _identify(self, token_hash: str) -> tuple[Seated, Head, str | None]:
        def look_up(store: Queries) -> tuple[Seated, Head, str | None, str] | None:
            if who := store.holder(token_hash):
                starter, head = store.starter(who.table.id), store.head(who.table.id)
                # Asked again, so that the token is known to be good as of that head.
                if not store.unknown_tokens([token_hash]):
                    return who, head, starter, store.epoch()
            if store.was_deleted(token_hash):
                raise table_deleted()
            return None

        found = await self._node.store.read(look_up)
        if not found and await self._node.invite_first_gm(token_hash):
            found = await self._node.store.read(look_up)
        if not found:
            raise _unauthorized(
                "This invite is unknown or has been revoked. Ask the GM for a new one."
            )
        who, head, starter, epoch = found
        if epoch != self._node.writer.ticket_key.epoch:
            await self._node.writer.probe()  # Another node has begun a new epoch.
        return who, head, starter

    @contextmanager
    def _counted(self) -> Iterator[None]:
        counts, seat = self._node.connections_by_seat, self._caller.name.id
        if counts[seat] >= MAX_PER_SEAT:
            message = f"This seat has {MAX_PER_SEAT} connections open, which is the limit."
            raise RefusedError(message, code="rate_limited")
        counts[seat] += 1
        try:
            yield
        finally:
            counts[seat] -= 1

    async def _serve(self) -> None:
        """Go on reading while requests wait their turn, since pings and pongs are behind them."""
        while True:
            frame = await self._connection.recv()
            if self._eviction:
                return
            if self._queue or self._must_wait():
                await self._enqueue(frame)
                continue
            self._caller.pace.run(self._begin, frame)
            if len(self._pending) > 1:
                # Frames that are already here would otherwise all be served before anyone else's.
                await asyncio.sleep(0)

    def _must_wait(self) -> bool:
        return len(self._pending) >= MAX_IN_FLIGHT or self._caller.pace.is_in_debt()

    async def _enqueue(self, frame: str | bytes) -> None:
        if not self._queue:
            self._draining = asyncio.create_task(self._drain_queue())
        self._queue.append(frame)
        self._queued_bytes += _weight(frame)
        if self._queued_bytes > MAX_QUEUED_BYTES and self._draining:
            await asyncio.wait([self._draining])
        elif len(self._queue) % 64 == 0:
            await asyncio.sleep(0)

    async def _drain_queue(self) -> None:
        while self._queue and not (self._eviction or self._connection.transport.is_closing()):
            if len(self._pending) >= MAX_IN_FLIGHT:
                await asyncio.wait(self._pending, return_when=asyncio.FIRST_COMPLETED)
            async with self._caller.pace.turn():
                self._queued_bytes -= _weight(frame := self._queue.popleft())
                self._caller.pace.run(self._begin, frame)

    def _begin(self, frame: str | bytes) -> None:
        try:
            request = read_request(frame)
            if isinstance(request, requests.CutRequest):  # It is made for another seat's sake.
                self._caller.pace.charge(_UNCOUNTED_SECONDS)
            elif not self._node.allowances[self._caller.name.id].take():
                raise self._too_fast()
            if isinstance(request, requests.WatchRequest):
                self._watch(request)
                return
            if isinstance(request, requests.WatchTableRequest):
                self._watch_table(request)
                return
            if isinstance(request, requests.WatchNewcomersRequest):
                self._watch_newcomers(request)
                return
            if isinstance(request, requests.WatchCharactersRequest):
                self._watch_characters(request)
                return
        except RollsealError as error:
            self._refuse(read_id(frame), error)
            self._caller.pace.charge(_UNCOUNTED_SECONDS)
            return
        pending = asyncio.create_task(self._reply_to(request))
        self._pending[pending] = request.id
        # A commit's rolls are then all laid out before any is sent, which takes a tenth less work.
        pending.add_done_callback(self._finish)

    def _reply_to(self, request: requests.Request) -> Coroutine[None, None, Reply | bytes]:
        if isinstance(request, requests.HomeNetworkRequest):
            return home_network(self._node, self._caller, self._connection, request)
        return reply_to(self._node, self._caller, request)

    def _finish(self, done: "asyncio.Future[Reply | bytes]") -> None:
        request_id = self._pending.pop(done)
        if done.cancelled():
            return
        try:
            self._send(done.result())
        except RollsealError as error:
            self._refuse(request_id, error)
        except Exception:
            log.exception("A request failed.")
            self._refuse(request_id, UnavailableError("The server failed. Its log says why."))

    def _watch(self, request: requests.WatchRequest) -> None:
        async def catch_up() -> None:
            with suppress(ConnectionClosed):
                await self._room.follow(member, request.after)
                self._node.presence.changed(table)

        table, member = self._caller.seat().table.id, self._member
        self._stop_watching()
        member.after, member.client, member.offered_at = None, request.client, time.monotonic()
        self._send(replies.OkReply(request.id))
        self._catching_up = asyncio.create_task(catch_up())

    def _watch_table(self, request: requests.WatchTableRequest) -> None:
        welcomed_to = self._caller.seat().table
        self._member.table = self._member.table or welcomed_to
        self._send(replies.OkReply(request.id))
        self._room.refresh()  # It may have changed since the welcome.

    def _watch_newcomers(self, request: requests.WatchNewcomersRequest) -> None:
        self._caller.gm()
        self._member.watches_newcomers = True
        self._send(replies.OkReply(request.id))
        self._room.refresh()

    def _watch_characters(self, request: requests.WatchCharactersRequest) -> None:
        self._caller.seat()
        self._member.rosters = {}
        self._send(replies.OkReply(request.id))
        self._room.refresh()

    def _stop_watching(self) -> None:
        if self._catching_up:
            self._catching_up.cancel()
            self._member.client = None

    def _evict(self, why: str) -> None:
        self._stop_watching()
        self._eviction = self._eviction or asyncio.create_task(self._hang_up(why))

    async def _hang_up(self, why: str = "") -> None:
        # Requests under way are answered first: a GM may be revoking their own seat.
        if self._pending:
            await asyncio.wait(self._pending)
        await self._connection.hang_up(CloseCode.POLICY_VIOLATION, why)

    def _send(self, reply: Reply | bytes) -> None:
        self._connection.push(reply if isinstance(reply, bytes) else msgspec.json.encode(reply))

    def _refuse(self, request_id: Id | None, error: RollsealError) -> None:
        self._node.metrics.refusals.labels(error.code).inc()
        told = UnavailableError(_UNAVAILABLE) if isinstance(error, StoreError) else error
        self._send(replies.ErrorReply.of(request_id, told))

    def _too_fast(self) -> RefusedError:
        rate = self._node.settings.rate_limit
        return RefusedError(
            f"A seat may send {rate} requests a second, in bursts of {rate * 10}, and each "
            "counts once for every 2 KiB that it stores. Wait, and send the same request again.",
            code="rate_limited",
        )


def _unauthorized(message: str) -> RefusedError:
    return RefusedError(message, code="unauthorized")


def _weight(frame: str | bytes) -> int:
    """The bytes that a waiting frame counts for. Even an empty one takes room."""
    return len(frame) + 64
