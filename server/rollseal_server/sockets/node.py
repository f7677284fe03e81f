"""All that the connections to one server process share."""

import asyncio
from collections import Counter, defaultdict
from functools import partial

from rollseal.engine.manifest import manifest_of
from rollseal.engine.registry import installed
from rollseal.errors import InputError
from rollseal.ledger.encodings import digest
from rollseal_server.keys import Keys
from rollseal_server.ledger import first_table, tables, upkeep
from rollseal_server.ledger.batches import Batch
from rollseal_server.ledger.epochs import lost_ledger, restore, void_tickets
from rollseal_server.ledger.high_water_marks import HighWaterMark
from rollseal_server.ledger.views import view
from rollseal_server.ledger.writer import Writer
from rollseal_server.metrics import Metrics
from rollseal_server.settings import MARK_FILE, Settings
from rollseal_server.sockets.connections import Connections
from rollseal_server.sockets.home_network import HomeNetwork
from rollseal_server.sockets.odds import OddsWorker
from rollseal_server.sockets.pacing import SEAT_SHARE, TABLE_SHARE, Allowance, Pace
from rollseal_server.sockets.presence import Presence, has_heard_others
from rollseal_server.sockets.reporting import Visitors
from rollseal_server.sockets.rooms import Rooms
from rollseal_server.sockets.strangers import Strangers
from rollseal_server.sockets.waiting import Waiting
from rollseal_server.stores.backups import MOVED
from rollseal_server.stores.base import Store
from rollseal_server.stores.queries import Queries


class Node:
    """One server process: its store, its writer, and what it knows of who is connected."""

    def __init__(self, settings: Settings, store: Store, keys: Keys) -> None:
        self.settings, self.store, self.keys = settings, store, keys
        self.host_token = settings.host_token or keys.host_token
        self.systems = tuple(manifest_of(latest) for latest, *_ in installed().values())
        self.metrics = Metrics()
        self.connections = Connections(self.metrics)
        self.home_network = HomeNetwork(settings, self.connections)
        self.rooms = Rooms(store)
        self.presence = Presence(store, self.rooms)
        self.waiting = Waiting()
        self._mark = HighWaterMark(settings.data / MARK_FILE)
        self.writer = Writer(store, keys, self._mark, self.metrics, self, settings.table_megabytes)
        self.strangers = Strangers(settings, store, keys, self.writer)
        self.odds = OddsWorker()
        self.choice_odds = OddsWorker()
        """Apart, so that a form's odds never wait behind those of a card's buttons."""
        self.visitors = Visitors(store)
        self.allowances: dict[str, Allowance] = defaultdict(partial(Allowance, settings.rate_limit))
        self.host_pace = Pace(SEAT_SHARE)
        self._paces: dict[str, Pace] = {}
        self._table_paces: dict[str, Pace] = defaultdict(partial(Pace, TABLE_SHARE))
        self.connections_by_seat: Counter[str] = Counter()
        self.first_token: str | None = None
        """The token of the first table's GM at the start, unless that table had been deleted."""
        self.is_new = False
        """Whether this start made the first table."""
        self.was_copy = self.was_behind = False
        """Why this start was a restore, if it was."""
        self._chores: dict[str, asyncio.Task[None]] = {}

    async def start(self, url: str) -> None:
        heartbeats = await self.presence.listen_for_others()
        await self.store.write(partial(self._set_up, url, heartbeats), self._mark.save)
        self.store.listen(self._changed)
        self.store.look_for_damage()
        self._chores["keepalive"] = asyncio.create_task(self.connections.drop_the_silent())
        self._chores["presence"] = asyncio.create_task(self.presence.keep_announcing())
        self._chores["upkeep"] = asyncio.create_task(upkeep.keep_tidying(self.store, self.writer))

    async def stop(self) -> None:
        for chore in self._chores.values():
            chore.cancel()
        await self.writer.drain()
        await self.presence.leave()
        await self.odds.close()
        await self.choice_odds.close()
        await self.visitors.odds.close()
        self._mark.close()

    def pace(self, table: str, seat: str, starter: str | None) -> Pace:
        if seat not in self._paces:
            within = self._table_paces[starter or table]
            # The limit on a seat's requests doesn't hold a stranger, who can make more seats.
            self._paces[seat] = Pace(SEAT_SHARE, within, charges_all=starter is not None)
        return self._paces[seat]

    async def invite_first_gm(self, token_hash: str) -> bool:
        """Let in the invite that `rollseal links` shows. False if the token is not that one's."""
        if gm := await self.store.read(partial(first_table.gm_of, token_hash, self.keys)):
            invite = partial(first_table.invite_gm, token_hash, self.keys)
            await self.writer.submit(invite, gm.table.id)
        return bool(gm)

    # What the writer tells and asks.

    def seen(self, table: str) -> int:
        return self.rooms.seen(table)

    def committing(self, batch: Batch) -> None:
        """Lay out the public entries, which their replies and their watchers will need."""
        for entry in batch.entries:
            pace = self._paces.get(entry.row.seat, self.host_pace)
            if entry.row.visibility == "public" and not pace.is_in_debt():
                pace.run(view, None, entry)

    def committed(self, batch: Batch) -> None:
        for entry in batch.entries:
            self.allowances[entry.row.seat].charge_for(entry.row.size)
            self.rooms.publish(entry, self._paces.get(entry.row.seat, self.host_pace))
        for table in {*batch.cuts_decided, *(entry.row.table for entry in batch.entries)}:
            self.waiting.wake(table)
        for table in batch.changed:
            self.rooms.refresh(table)

    def in_doubt(self, table: str) -> None:
        self.rooms.refresh(table)

    def restored(self) -> None:
        """Drop every client, so that each gets new tickets and finds out what it has lost."""
        self.rooms.forget()
        self.connections.drop_all("restored")

    def _changed(self, table: str | None) -> None:
        self.rooms.refresh(table)
        self.waiting.wake(table)
        if table is None and ("loss" not in self._chores or self._chores["loss"].done()):
            self._chores["loss"] = asyncio.create_task(self.writer.look_for_loss(self.rooms.tables))

    def _set_up(self, url: str, heartbeats: dict[str, int], queries: Queries) -> int:
        queries.lock(None)
        meta, key = queries.meta(), self.keys.public.hex()
        if meta.get("key", key) != key:
            raise InputError(
                f"The secret in {self.settings.data} is not the one that this ledger began with. "
                "Put back the right file from a backup, or from another node."
            )
        if meta.get("copy") == MOVED and not self.settings.restored:
            raise InputError(
                f"The tables in {self.settings.data} were moved to another database. Give that as "
                "--database. To go back to them as they were before the move, add --restored, once."
            )
        if "key" in meta:
            self.was_copy = self.settings.restored or bool(meta.get("copy"))
            self.was_behind = not self.was_copy and self._mark.is_ahead_of(queries)
        elif self._mark.exists and not self.settings.restored:
            raise lost_ledger(self.settings)
        else:
            queries.set_meta("key", key)
        if self.was_copy or self.was_behind:
            restore(queries, self.keys)
        elif not has_heard_others(heartbeats, queries):
            void_tickets(queries)
        queries.tell_presence({})  # Under the lock, so that the next node to start finds this one.
        self.is_new = first_table.set_up(self.keys, queries)
        tables.set_lifetimes(self.settings.expire_after, queries)
        self.first_token = first_table.gm_token(self.keys, queries)
        # For `rollseal links`, which is not given the server's options.
        queries.set_meta("address", url)
        queries.set_meta("host token", digest(self.host_token))
        self.writer.ticket_key = self.keys.ticket_key(queries.epoch())
        return self._mark.count(queries)
