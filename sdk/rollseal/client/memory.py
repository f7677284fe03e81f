"""What a device remembers of its seat, in a file that several programs may have open at once."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock
from msgspec import Struct

from rollseal.client.alarms import Finding
from rollseal.client.own import Own
from rollseal.errors import InputError
from rollseal.inputs.validation import DECODE_ERRORS, decoder
from rollseal.ledger.encodings import digest
from rollseal.protocol.invites import Invite

OwnSource = Literal["device", "link", "stored"]

_MOST_UNANSWERED = 50


class AskedCut(Struct, omit_defaults=True):
    """A declaration that names this seat as its cutter."""

    receipt: str
    ticket: str
    client: str | None = None
    value: str | None = None
    """The cut that this device sent."""
    reply: str | None = None
    """What the server answered: `ok`, or the code of a refusal."""


class SeatState(Struct, omit_defaults=True):
    """What a seat's file holds."""

    seat: str
    own: Own | None = None
    must_list: bool = False
    """Whether this device made `own`, and has yet to list what was done in its name before."""
    heads: dict[str, int] = {}
    """The latest entry that each program verified, by its receipt, until a later one follows it."""
    asked: dict[str, AskedCut] = {}
    """The cuts that were asked of this seat, by their tickets, until their rolls are seen."""
    unanswered: dict[str, str] = {}
    """The nonce that was sent with each ticket, until a sound receipt comes."""
    findings: list[Finding] = []
    cuts: dict[int, AskedCut] = {}
    """Release 1.1 kept every cut, and had seen the ledger hold those before `checked`."""
    checked: int = 0


def is_new_own(invite: str, storage: str | Path) -> bool:
    """Whether a link brings a secret that the folder `storage` doesn't hold.

    Whoever sent the link may know that secret, so ask the user where it came from.
    """
    if (secret := Invite.parse(invite).own) is None:
        return False
    for path in Path(storage).glob("*.json"):
        with suppress(InputError):
            if (own := _read(path).own) and own.secret == secret:
                return False
    return True


class Memory:
    """A seat's state and own secret, kept in a file if it is given one."""

    def __init__(self, seat_id: str = "") -> None:
        self.own: Own | None = None
        self.is_lasting = False
        """Whether the player's other programs, and this one's later runs, can have `own` too."""
        self.stored = SeatState(seat_id)
        """The state as it was last read."""
        self._path: Path | None = None

    def keep_under(self, folder: Path, key: str, *, create: bool) -> None:
        # The server names its seats, so the name is hashed before it becomes a file's.
        path = folder / f"{digest(key + self.stored.seat)[:32]}.json"
        if create or os.access(path, os.W_OK):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.keep_in(path)

    def keep_in(self, path: Path) -> None:
        if self._path not in (None, path):
            raise InputError(f"This client keeps its memory in {self._path}. Leave memory out.")
        if path.exists():
            _read(path, self.stored.seat)
        self._path = path

    def settle_own(self, invite: Invite, head: int, source: OwnSource | None) -> None:
        """Take the stored secret, or else the link's, or else make one."""
        ignores_link = source == "device" or (source == "stored" and self._path)
        offered = None if ignores_link else invite.own
        with self.changing() as stored:
            is_replaced = source == "link" and stored.own and stored.own.secret != offered
            if offered and (is_replaced or not stored.own):
                stored.own, stored.must_list = Own(offered, min(invite.since, head)), False
            elif not stored.own:
                stored.own = Own(secrets.token_hex(32), head)
                stored.must_list = bool(self._path) and not stored.heads
            self.own, self.is_lasting = stored.own, bool(self._path or offered)

    def note_sent(self, ticket: str, nonce: str) -> None:
        with self.changing() as stored:
            stored.unanswered[ticket] = nonce
            stored.unanswered = dict(list(stored.unanswered.items())[-_MOST_UNANSWERED:])

    def note_answered(self, ticket: str) -> None:
        with self.changing() as stored:
            stored.unanswered.pop(ticket, None)

    def recall(self) -> SeatState:
        with self.changing() as stored:
            return stored

    @contextmanager
    def changing(self) -> Iterator[SeatState]:
        """Read the state afresh, and write all changes at once, while other programs wait."""
        if self._path is None:
            yield self.stored
            return
        with FileLock(self._path.with_name(f".{self._path.name}.lock")):
            seat = self.stored.seat
            self.stored = _read(self._path, seat) if self._path.exists() else SeatState(seat)
            if self.is_lasting and self.stored.own:
                self.own = self.stored.own
            before = msgspec.json.encode(self.stored)
            yield self.stored
            if (after := msgspec.json.encode(self.stored)) != before:
                _write(self._path, after)


def _read(path: Path, seat: str | None = None) -> SeatState:
    try:
        stored: SeatState = decoder(SeatState).decode(path.read_bytes())
    except DECODE_ERRORS:
        raise InputError(f"{path} is not a memory of cuts. Move it, or give a new file.") from None
    if seat not in (None, stored.seat):
        raise InputError(f"{path} holds another seat's cuts. Give a new file.")
    for seq, cut in stored.cuts.items():
        if seq >= stored.checked:
            stored.heads[cut.receipt], stored.asked[cut.ticket] = seq, cut
    stored.cuts, stored.checked = {}, 0
    return stored


def _write(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{path.name}.part")
    with open(draft, "wb", opener=partial(os.open, mode=0o600)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())  # A power cut must not leave an empty file in the secret's place.
    draft.replace(path)
