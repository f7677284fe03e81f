"""Follow the ledger from the entry last verified, judge what is done in a seat's name, and cut."""

import asyncio
import secrets
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from rollseal.client import reading
from rollseal.client.alarms import AlarmCode, Finding, alarm_of
from rollseal.client.entries import Entry, Testimony, TestimonyCode
from rollseal.client.link import Link
from rollseal.client.memory import AskedCut, SeatState
from rollseal.client.own import Own, made_step
from rollseal.errors import RefusedError, UnavailableError, VerificationError
from rollseal.ledger.facts import REMEMBERED, Facts
from rollseal.ledger.receipts import examine
from rollseal.ledger.records import (
    DeclaredRecord,
    RevealRecord,
    RollRecord,
    SealedRecord,
    stake_of,
    stakes_of,
)
from rollseal.ledger.signatures import entry_hash, without_opening
from rollseal.ledger.tickets import HALF
from rollseal.protocol.replies import OkReply
from rollseal.protocol.requests import MAX_HISTORY, CutRequest

_NOT_THEIRS = ("elsewhere", "other_client")


class Guard:
    """Watches over one seat, and makes its cuts. The client must have a secret of its own."""

    def __init__(self, link: Link) -> None:
        self._link, self._memory, self._seat = link, link.memory, link.memory.stored.seat
        self.client = secrets.token_hex(16)
        """The id to offer cuts under."""
        self._last_judged: int | None = None
        """The latest entry that has been judged."""
        self._asked: dict[str, AskedCut] = {}
        """The cuts asked of this seat. Another program may clear the stored copy first."""
        self._cut_codes: Facts[int, TestimonyCode] = Facts(REMEMBERED)
        self._turn = asyncio.Lock()

    @property
    def _own(self) -> Own:
        assert self._memory.own
        return self._memory.own

    @property
    def _has_the_only_secret(self) -> bool:
        """Whether all that is done in this seat's name should be made with this one secret."""
        return self._memory.is_lasting and self._link.welcome.role == "player"

    async def catch_up(self) -> None:
        async with self._turn:
            while not await self._reach_end():
                pass

    async def renew(self, *, cut: bool) -> str | None:
        await self.catch_up()
        if not cut:
            return None
        self._require_no_fork()
        return self.client

    async def on_entry(self, entry: Entry, *, may_cut: bool) -> None:
        if self._last_judged is None or entry.seq > self._last_judged:
            await reading.require_original(self._link, entry.record or entry.unchecked)
            is_next = entry.seq - 1 == self._last_judged and not self._turn.locked()
            if not (is_next and self._judge_page([entry])):
                await self.catch_up()
        if may_cut and isinstance(record := entry.record, DeclaredRecord):
            asked = self._asked.get(record.ticket)
            if asked and (asked.client, asked.receipt) == (self.client, entry.receipt):
                await self._cut(entry.seq, asked)

    def on_fault(self, fault: VerificationError) -> None:
        """Keep a fork that the link found, or a host could hide it again by the next start."""
        if fault.code in ("fork", "missing") and not fault.receipts:
            with self._memory.changing() as stored:
                for receipt, seq in stored.heads.items():
                    _add_finding(stored, "fork", seq, receipt)

    def testify(self, entry: Entry) -> Testimony | None:
        kept = (each.code for each in self._memory.stored.findings if each.seq == entry.seq)
        cheat = next((code for code in kept if code in ("forged_cut", "false_lapse")), None)
        code = cheat or self._cut_codes.get(entry.seq) or self._judge_roll(entry)
        code = code or self._judge_old_cut(entry)
        if code is None or (code in _NOT_THEIRS and entry.seq <= self._own.since):
            return None
        return Testimony(code, entry.seq, self._alarm_for(code) is not None)

    async def _reach_end(self) -> bool:
        """Judge entries up to the latest. Returns False at a fork, when it must start again."""
        stored = self._memory.recall()
        heads, self._asked = dict(stored.heads), stored.asked | self._asked
        self._last_judged = await self._start(stored)
        page: list[Entry] = []
        async for entry in reading.history(self._link, self._last_judged):
            await reading.require_original(self._link, entry.record or entry.unchecked)
            page.append(entry)
            if len(page) == MAX_HISTORY:
                if not self._judge_page(page):
                    return False
                page = []
        if page and not self._judge_page(page):
            return False
        for receipt, seq in heads.items():
            if seq > self._link.ledger.head.seq:
                with self._memory.changing() as stored:
                    self._note_fork(stored, seq, receipt)
                return False
        return True

    async def _start(self, stored: SeatState) -> int:
        """The entry to read on from. Each head is read again, to see that the ledger holds it."""
        starts = [seq - 1 for seq in stored.heads.values()]
        if self._last_judged is not None:
            starts.append(self._last_judged)
        if not starts and self._has_the_only_secret and stored.must_list:
            return await reading.seating_of(self._link, self._seat, self._own.since) - 1
        first = self._own.since if self._has_the_only_secret else self._link.ledger.head.seq
        return min(starts, default=max(first - 1, 0))

    def _judge_page(self, entries: Sequence[Entry]) -> bool:
        """Judge the next entries, and store what is found together with the new head."""
        last, hash_of = entries[-1], self._link.ledger.hash_of
        with self._memory.changing() as stored:
            judged = max(stored.heads.values(), default=0)
            for receipt, seq in list(stored.heads.items()):
                if seq > last.seq or hash_of(seq) is None:
                    continue
                if hash_of(seq) != entry_hash(receipt):
                    held = (each.receipt for each in entries if each.seq == seq)
                    self._note_fork(stored, seq, receipt, *held)
                    return False
                del stored.heads[receipt]
            for entry in entries:
                self._judge(entry, stored, is_new=entry.seq > judged)
            stored.heads[without_opening(last.receipt)] = self._last_judged = last.seq
            stored.must_list = stored.must_list and last.seq < self._own.since
        return True

    def _note_fork(self, stored: SeatState, seq: int, *receipts: str) -> None:
        _add_finding(stored, "fork", seq, *receipts)
        stored.heads, self._last_judged = {}, None
        if self._own.since > (end := self._link.ledger.head.seq):
            self._memory.own = replace(self._own, since=end)
            stored.own = stored.own and replace(stored.own, since=end)

    def _judge(self, entry: Entry, stored: SeatState, *, is_new: bool) -> None:
        record, proof = entry.record or entry.unchecked, [entry.receipt]
        if isinstance(record, DeclaredRecord):
            if record.cutter and record.cutter.seat.id == self._seat:
                asked = stored.asked.get(record.ticket)
                if asked is None or entry_hash(asked.receipt) != entry_hash(entry.receipt):
                    asked = AskedCut(entry.receipt, record.ticket, record.cutter.client)
                stored.asked[record.ticket] = self._asked[record.ticket] = asked
            return
        code = self._judge_roll(entry)
        if isinstance(record, RollRecord | SealedRecord):
            stake = stake_of(record)
            here, shared = self._asked.pop(stake.ticket, None), stored.asked.pop(stake.ticket, None)
            if asked := here if here and here.value else shared or here:
                proof.insert(0, asked.receipt)
                if code := self._judge_cut(asked, stake.nonce[HALF:]):
                    self._cut_codes.agree(entry.seq, code)
        alarm = self._alarm_for(code)
        if alarm != "not_yours":
            if alarm:
                _add_finding(stored, alarm, entry.seq, *proof)
        elif is_new and entry.seq > self._own.since:
            _add_finding(stored, alarm, entry.seq, *proof)
        elif is_new and stored.must_list:
            stored.findings.append(Finding("earlier", entry.seq, ()))

    def _judge_roll(self, entry: Entry) -> TestimonyCode | None:
        """Judge whether a seat's roll is its player's. Earlier steps have their own entries."""
        record = entry.record or entry.unchecked
        roll = record.revealed if isinstance(record, RevealRecord) else record
        if not (isinstance(roll, RollRecord | SealedRecord) and roll.seat.id == self._seat):
            return None
        if entry.mine and entry.mine.rolled:
            return None
        stake, found = stake_of(roll), examine(entry.receipt, self._link.key)
        passed_sealed = self._own.made(stake.ticket, stake.nonce, roll.visibility, None)
        if isinstance(record, RevealRecord) and not passed_sealed:
            return None  # It was reported under its seal.
        unanswered, step = self._memory.stored.unanswered, len(stakes_of(roll)) - 1
        is_theirs = made_step(self._own, unanswered, found, step, self._link.ledger)
        return None if is_theirs else "elsewhere"

    def _judge_cut(self, asked: AskedCut, cut: str) -> TestimonyCode | None:
        if cut:
            if cut == (asked.value or self._own.cut(entry_hash(asked.receipt))):
                return "my_cut"
            return "forged_cut" if asked.value or asked.client == self.client else "other_client"
        if asked.reply:
            return "false_lapse" if asked.reply == "ok" else "late_cut"
        return "lost_cut" if asked.value else None

    def _judge_old_cut(self, entry: Entry) -> TestimonyCode | None:
        """Judge the cut of a roll that was made before this program began to follow."""
        if not isinstance(record := entry.record or entry.unchecked, RollRecord | SealedRecord):
            return None
        stake = stake_of(record)
        declared = self._link.ledger.stakes.declaration_of(stake.ticket)
        if not (declared and declared.cutter and declared.cutter.seat.id == self._seat):
            return None
        if entry.mine and len(stakes_of(record)) in entry.mine.cut_steps:
            return "my_cut"
        return "other_client" if stake.nonce[HALF:] else None

    def _alarm_for(self, code: TestimonyCode | None) -> AlarmCode | None:
        if code == "forged_cut" or code == "false_lapse":
            return code
        return "not_yours" if code in _NOT_THEIRS and self._has_the_only_secret else None

    async def _cut(self, seq: int, asked: AskedCut) -> None:
        self._require_no_fork()
        asked.value = self._own.cut(entry_hash(asked.receipt))
        self._store(asked)
        with suppress(UnavailableError):
            request = CutRequest(next(self._link.ids), seq, asked.value)
            try:
                await self._link.request(request, OkReply)
                asked.reply = "ok"
            except RefusedError as refusal:
                asked.reply = refusal.code
            self._store(asked)

    def _store(self, asked: AskedCut) -> None:
        with self._memory.changing() as stored:
            if asked.ticket in self._asked:
                stored.asked[asked.ticket] = asked

    def _require_no_fork(self) -> None:
        findings = self._memory.recall().findings
        if alarm := alarm_of("fork", findings):
            has_rival = any(each.code == "fork" and each.receipts[1:] for each in findings)
            code = "fork" if has_rival else "missing"
            fault = VerificationError(str(alarm), code=code, seq=alarm.seqs[0])
            fault.receipts = alarm.receipts
            raise fault


def _add_finding(stored: SeatState, code: AlarmCode, seq: int, *receipts: str) -> None:
    finding = Finding(code, seq, tuple(map(without_opening, receipts)))
    if finding not in stored.findings:
        stored.findings.append(finding)
