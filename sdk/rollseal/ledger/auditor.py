"""Audit a whole ledger: each receipt, and all that only shows between receipts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping

from msgspec import Struct

from rollseal.engine.kinds import is_third_party
from rollseal.engine.rolls import is_accepted
from rollseal.errors import InputError, VerificationError
from rollseal.inputs.pasting import unwrap
from rollseal.inputs.validation import read_hex
from rollseal.ledger.cuts import NOT_CUT, Cut, CutState
from rollseal.ledger.fairness import Fairness, Tally
from rollseal.ledger.fold import Ledger
from rollseal.ledger.receipts import Examined, examine, examine_signed
from rollseal.ledger.records import (
    NoticeRecord,
    Place,
    RollRecord,
    SealedRecord,
    Seat,
    stake_of,
)
from rollseal.ledger.signatures import Jws, read_signed
from rollseal.ledger.spending import Spending, Spent
from rollseal.wording.phrases import PHRASES


class SeatCuts(Struct, frozen=True, kw_only=True):
    """How many of a seat's rolls are in each state. A choice counts as a roll, `accept` aside."""

    seat: Seat
    cut: int = 0
    overtaken: int = 0
    lapsed: int = 0
    uncut: int = 0
    unrolled: int = 0
    """Declared, and never made."""


class CutterCount(Struct, frozen=True):
    """How many of one roller's cuts one seat made, by the server's word."""

    roller: Seat
    cutter: Seat
    cuts: int


class Report(Struct, frozen=True, kw_only=True):
    """What an audit found. It stops at the first fault, so the counts cover what came before."""

    ok: bool
    code: str | None
    seq: int | None
    """The entry at fault."""
    message: str
    table: str | None
    entries: int
    unchecked: int
    """Rolls that are in their place, but were never opened or whose rules were not replayed."""
    fairness: Fairness
    not_installed: Mapping[str, int] = {}
    """How many of the unchecked rolls are of each third party's kind. Their dice hold."""
    cuts: tuple[SeatCuts, ...] = ()
    spent: tuple[Spent, ...] = ()
    kept_through: int = 0
    """If `ok`, the latest entry in `holding`. The host could have rewritten any after it."""
    cutters: tuple[CutterCount, ...] = ()


def audit(receipts: Iterable[str], key: str | bytes, *, holding: Iterable[str] = ()) -> Report:
    """Audit an export, such as an open file of one receipt a line, without keeping it in memory.

    `holding` is receipts that a player kept, which show up a rewritten or shortened ledger. A bad
    ledger gives a report; a bad kept receipt is the caller's mistake, and raises `InputError`.
    """
    for name, value in {"receipts": receipts, "holding": holding}.items():
        if isinstance(value, str | bytes) or not isinstance(value, Iterable):
            raise InputError(f"{name} is a {type(value).__name__}, but must be a list of receipts.")
    return audit_lines(receipts, read_hex(key, "key"), holding)


def audit_lines(
    lines: Iterable[str | Jws],
    key: bytes,
    holding: Iterable[str],
    *,
    ledger: Ledger | None = None,
    on_entry: Callable[[int, Examined], None] = lambda *_: None,
) -> Report:
    """Audit lines that are receipts, or that have been through `read_signed` already.

    Each sound entry is added to `ledger`, and given to `on_entry` with its number.
    """
    audit = _Audit(_Kept(holding, key), ledger or Ledger(), on_entry)
    try:
        for line in lines:
            if isinstance(line, Jws):
                audit.add(line)
            elif receipt := unwrap(line.strip() if isinstance(line, str) else line):
                audit.add(read_signed(receipt, key))
        audit.finish()
    except VerificationError as fault:
        return audit.report(audit.entries + 1, fault)
    return audit.report(*audit.first_unsupported)


class _Kept:
    """The receipts that players kept."""

    def __init__(self, receipts: Iterable[str], key: bytes) -> None:
        self.hashes: dict[int, set[str]] = {}
        self.tables: set[str] = set()
        self.opened: dict[str, Examined] = {}
        for receipt in receipts:
            try:
                kept = examine(unwrap(receipt), key)
            except VerificationError as fault:
                raise InputError(f"A kept receipt can't be used. {fault}") from None
            if kept.place is None:
                raise InputError(f"A kept receipt can't be used. {kept.unsupported}")
            self.hashes.setdefault(kept.place.seq, set()).add(kept.hash)
            self.tables.add(kept.place.table)
            if kept.shown and isinstance(kept.stored, SealedRecord):
                self.opened[kept.hash] = kept


class _Audit:
    def __init__(
        self, kept: _Kept, ledger: Ledger, on_entry: Callable[[int, Examined], None]
    ) -> None:
        self._kept, self._ledger, self._on_entry, self._tally = kept, ledger, on_entry, Tally()
        self.entries = 0
        self.first_unsupported: tuple[int | None, VerificationError | None] = None, None
        self._restored_at: int | None = None
        self._still_sealed: dict[str, CutState] = {}
        """The cut of each step whose dice have not been shown, by its ticket."""
        self._not_installed: Counter[str] = Counter()
        self._cuts: dict[Seat, Counter[str]] = defaultdict(Counter)
        self._cutters: Counter[tuple[Seat, Seat]] = Counter()
        self._spending = Spending()

    def add(self, jws: Jws) -> None:
        entry, seq = examine_signed(jws, alone=False), self.entries + 1
        entry = self._kept.opened.get(entry.hash, entry)
        # One that can't even say where it stands is held in place by the entry after it.
        place = entry.place or Place(self._ledger.table or "", seq, self._ledger.head.hash)
        self._require_next(place)
        self._ledger.add(entry, place)
        cuts = self._ledger.cuts_by_step(entry)
        if isinstance(entry.stored, NoticeRecord) and entry.stored.event == "restored":
            self._restored_at = seq
        if self._kept.hashes.get(seq, {entry.hash}) != {entry.hash}:
            raise VerificationError(
                "The server signed another entry with this number, and a player holds the "
                "receipt. The ledger was rewritten, or restored from an older backup.",
                code="fork",
            )
        self.entries = seq
        self._count(entry, cuts[-1] if cuts and cuts[-1] else Cut("uncut"))
        self._on_entry(seq, entry)

    def finish(self) -> None:
        if not self.entries:
            raise InputError("The export is empty. Even a new table has one entry.")
        if (last := max(self._kept.hashes, default=0)) > self.entries:
            raise VerificationError(
                f"The export ends here, but a player holds the receipt of entry {last}. "
                "Either the export is old, or the server no longer has the later entries.",
                code="missing",
            )

    def report(self, seq: int | None, fault: VerificationError | None) -> Report:
        message = f"Entry {seq}: {fault}" if fault else "Every entry is genuine and in its place."
        if self._restored_at and (not fault or fault.code in ("fork", "missing")):
            message += f" {PHRASES['restored'].format(seq=self._restored_at)}"
        for declared in self._ledger.stakes.unrolled():
            self._cuts[declared.seat]["unrolled"] += 1
        return Report(
            ok=fault is None,
            code=fault.code if fault else None,
            seq=seq,
            message=message,
            table=self._ledger.table or None,
            entries=self.entries,
            unchecked=len(self._still_sealed) + self._not_installed.total(),
            fairness=self._tally.fairness(),
            not_installed=dict(self._not_installed),
            cuts=tuple(SeatCuts(seat=seat, **counts) for seat, counts in self._cuts.items()),
            spent=self._spending.totals(),
            kept_through=0 if fault else max(self._kept.hashes, default=0),
            cutters=tuple(CutterCount(*seats, cuts) for seats, cuts in self._cutters.items()),
        )

    def _require_next(self, place: Place) -> None:
        if not self._ledger.table and place.table and self._kept.tables - {place.table}:
            raise InputError("A kept receipt is from another table than the export.")
        self._ledger.require_place(place, self.entries + 1)
        if place.prev != self._ledger.head.hash:
            message = "It was written after another entry than the one before it here. "
            raise VerificationError(message + "One of the two was replaced.", code="broken_chain")

    def _count(self, entry: Examined, step_cut: Cut) -> None:
        stored, shown = entry.stored, entry.shown
        is_plug_in = bool(shown and is_third_party(shown.roll.check.kind))
        if entry.unsupported and not is_plug_in and not self.first_unsupported[1]:
            self.first_unsupported = self.entries, entry.unsupported
        if isinstance(stored, RollRecord | SealedRecord):
            self._still_sealed[stake_of(stored).ticket] = step_cut.state
            if not (shown and is_accepted(shown.roll)):
                self._cuts[stored.seat][step_cut.state] += 1
                if step_cut.state not in NOT_CUT:
                    self._cutters[stored.seat, step_cut.cutters[0]] += 1
        if shown is None:
            return
        # A step shows all those before it, which may have been counted already.
        for step, proof in zip(shown.roll.steps, shown.proofs, strict=True):
            if step_state := self._still_sealed.pop(proof.ticket, None):
                self._tally.add(shown.seat, step.dice, step_state)
                if entry.unsupported and is_plug_in:
                    self._not_installed[shown.roll.check.kind] += 1
        self._spending.add(shown)
