"""Cut other seats' rolls, and hold the ledger to what was sent."""

import secrets
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rollseal.client import reading
from rollseal.client.entries import Entry, Testimony, TestimonyCode
from rollseal.client.link import Link
from rollseal.errors import InputError, RefusedError, UnavailableError
from rollseal.inputs.validation import DECODE_ERRORS, decoder
from rollseal.ledger.records import DeclaredRecord, RollRecord, SealedRecord, stake_of
from rollseal.ledger.signatures import entry_hash
from rollseal.ledger.tickets import HALF
from rollseal.protocol import CutRequest, OkReply

_MOST_KEPT = 200


class _Kept(Struct):
    receipt: str
    """The receipt of the declaration that was cut."""
    ticket: str
    value: str
    reply: str | None = None
    """What the server answered: `ok`, or the code of a refusal."""


class _Memory(Struct):
    seat: str
    cuts: dict[int, _Kept] = {}
    checked: int = 0
    """The ledger was last seen to hold the cuts up to this entry's."""


class Cutting:
    """One watch's offer. With a `path`, its cuts outlive the program."""

    def __init__(self, link: Link, path: Path | None) -> None:
        if link.welcome.seat is None:
            raise InputError("Only a seat can cut, and this is the host's link.")
        self._link, self._path, self._seat = link, path, link.welcome.seat.id
        self._client = secrets.token_hex(16)
        self._memory = _Memory(self._seat)
        self._recall()

    async def renew(self) -> str:
        """Check that the ledger still holds each cut, and return the id to offer under."""
        memory = self._recall()
        kept = {seq: each.receipt for seq, each in memory.cuts.items() if seq >= memory.checked}
        if kept:
            last = max(kept)
            async for entry in reading.history(self._link, min(kept) - 1, expecting=kept):
                kept.pop(entry.seq, None)
            if kept:  # The ledger ends before these.
                raise reading.fork(min(kept), kept[min(kept)])
            self._recall().checked = last
            self._save()
        return self._client

    async def on_entry(self, entry: Entry, *, is_live: bool) -> Entry:
        record = entry.record or entry.unchecked
        if isinstance(record, DeclaredRecord) and record.cutter:
            named = record.cutter.seat.id, record.cutter.client
            if is_live and named == (self._seat, self._client):
                await self._cut(entry, record.ticket)
        elif isinstance(record, RollRecord | SealedRecord) and (code := self._testify(record)):
            return replace(entry, testimony=Testimony(code, entry.seq))
        return entry

    async def _cut(self, entry: Entry, ticket: str) -> None:
        cuts = self._recall().cuts
        assert self._link.own
        value = self._link.own.cut(entry_hash(entry.receipt))
        kept = cuts.setdefault(entry.seq, _Kept(entry.receipt, ticket, value))
        if entry_hash(kept.receipt) != entry_hash(entry.receipt):
            raise reading.fork(entry.seq, kept.receipt, entry.receipt)
        self._save()
        with suppress(UnavailableError):
            try:
                await self._link.request(
                    CutRequest(next(self._link.ids), entry.seq, kept.value), OkReply
                )
                kept.reply = "ok"
            except RefusedError as refusal:
                kept.reply = refusal.code
            self._recall().cuts[entry.seq] = kept
            self._save()

    def _testify(self, record: RollRecord | SealedRecord) -> TestimonyCode | None:
        stake = stake_of(record)
        if record.seat.id == self._seat:
            return None if self._link.own_stakes.get((stake.ticket, stake.nonce)) else "elsewhere"
        declared = self._link.ledger.stakes.declaration_of(stake.ticket)
        if not (declared and declared.cutter and declared.cutter.seat.id == self._seat):
            return None
        kept, cut = self._recall().cuts.get(declared.seq), stake.nonce[HALF:]
        if kept and kept.ticket != declared.ticket:
            kept = None  # It was for an entry that a restore has lost.
        if kept and not cut:
            if kept.reply is None:
                return "lost_cut"
            return "false_lapse" if kept.reply == "ok" else "late_cut"
        if kept:
            return "my_cut" if cut == kept.value else "forged_cut"
        if not cut:
            return None
        return "forged_cut" if declared.cutter.client == self._client else "other_client"

    def _recall(self) -> _Memory:
        """The cuts made so far, read afresh each time, since two programs may share the file."""
        if self._path and self._path.exists():
            try:
                self._memory = decoder(_Memory).decode(self._path.read_bytes())
            except DECODE_ERRORS:
                raise InputError(
                    f"{self._path} is not a memory of cuts. Give a new file."
                ) from None
            if self._memory.seat != self._seat:
                raise InputError(f"{self._path} holds another seat's cuts. Give a new file.")
        return self._memory

    def _save(self) -> None:
        for seq in sorted(self._memory.cuts)[:-_MOST_KEPT]:
            del self._memory.cuts[seq]
        if self._path:
            draft = self._path.with_name(f"{self._path.name}.{self._client}")
            draft.write_bytes(msgspec.json.encode(self._memory))
            draft.replace(self._path)
