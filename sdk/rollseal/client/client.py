"""The client that programs use. It returns no entry that it has not verified."""

import re
import secrets
from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, get_args, overload

from msgspec import UNSET, Struct, UnsetType, to_builtins
from msgspec.structs import replace

from rollseal.client import calls, exports, proving, reading, rolls
from rollseal.client.alarms import ALARMING, Alarm, alarm_of
from rollseal.client.entries import Entry, Rolled
from rollseal.client.guard import Guard
from rollseal.client.link import Link, Receipted
from rollseal.client.memory import Memory, OwnSource
from rollseal.engine.checks import not_offered, read_check, require_not_secret
from rollseal.engine.kinds import AnyCheck, BaseCheck, BaseChoice, OutcomeT
from rollseal.engine.play import open_choice
from rollseal.errors import InputError, RefusedError
from rollseal.inputs.pasting import unwrap
from rollseal.inputs.validation import show, validate
from rollseal.ledger.declarations import Intent
from rollseal.ledger.encodings import digest
from rollseal.ledger.fates import Fate
from rollseal.ledger.fold import steps_digest
from rollseal.ledger.records import (
    Head,
    Record,
    RevealRecord,
    RollRecord,
    SealedRecord,
    Seat,
    SeatRole,
    Seq,
    Visibility,
)
from rollseal.ledger.signatures import tag_of
from rollseal.ledger.standings import Standings
from rollseal.local import admitted, choice_fields
from rollseal.protocol import replies, requests
from rollseal.protocol.characters import Character, Shortcut
from rollseal.protocol.invites import Invite, JoinLink, new_token
from rollseal.protocol.parts import JoinMode, Newcomer, SeatStatus, Table, TableStatus
from rollseal.protocol.replies import Role
from rollseal.protocol.requests import After, Reference
from rollseal.systems.formula import FormulaOutcome
from rollseal.values import Actor, DialectName, Label, Name

AnyChoice = BaseChoice | Mapping[str, Any] | int

_REFERENCE = re.compile(r"([1-9][0-9]{0,14})/([0-9a-f]{32})")


class About(TypedDict, total=False):
    """The options of `Client.roll`, for its overloads."""

    label: str
    actor: str
    visibility: Visibility
    cut: bool | str | None
    answers: int | None


class Changes(TypedDict, total=False):
    """The options of `Client.save_character`."""

    points: Mapping[str, int | None]
    numbers: Mapping[str, Mapping[str, str] | None]
    skills: Mapping[str, Shortcut | None]
    favourites: Mapping[str, Shortcut | None]
    rename: str
    removed: bool


class Invited(Struct, frozen=True):
    """A seat, with a new invite for it. The invite is a password, and is shown only once."""

    seat: Seat
    role: SeatRole
    invite: str

    def __repr__(self) -> str:
        return f"Invited({self.seat!r}, {self.role!r}, invite hidden)"


class JoinLinkStatus(Struct, frozen=True):
    """A table's join link, and whom it lets in."""

    link: str | None
    """None while it is off."""
    mode: JoinMode

    def __repr__(self) -> str:
        return f"JoinLinkStatus({self.mode!r}, link hidden)"


@asynccontextmanager
async def connect(
    invite: str,
    *,
    timeout: float | None = 30,
    storage: str | Path | None = None,
    own: OwnSource | Literal[False] | None = None,
) -> AsyncIterator["Client"]:
    """Take the seat that an invite is for, trusting only the key in that invite.

    A lost connection is mended and its requests are resent, for up to `timeout` seconds each.

    The folder `storage` keeps the player's own secret, and all that the client remembers. The
    secret is the stored one, or else the link's, or else new. With `own="device"` it is never the
    link's, with `"link"` that replaces the stored one, and with False the client has none.
    With `"stored"`, the folder is used only if it already has this seat.
    """
    require_timeout(timeout)
    if not (own is None or own is False or own in get_args(OwnSource)):
        raise InputError('own must be "device", "link", "stored", False or None.', field="own")
    require_storage(storage)
    link = Link(Invite.parse(invite), timeout)
    try:
        await link.open()
        if own is not False:
            take_seat(link, Path(storage) if storage else None, own)
        yield Client(link)
    finally:
        await link.aclose()


def take_seat(link: Link, storage: Path | None = None, source: OwnSource | None = None) -> None:
    """Give an open link its memory and its secret, unless it is the host's."""
    if seat := link.welcome.seat:
        link.memory = Memory(seat.id)
        if storage:
            link.memory.keep_under(storage, link.invite.key, create=source != "stored")
        link.memory.settle_own(link.invite, link.welcome.head_seq, source)


def require_storage(storage: object) -> None:
    if not isinstance(storage, str | PathLike | None) or storage == "":
        raise InputError("storage must be the path of a folder, or None.", field="storage")


def require_timeout(timeout: float | None) -> None:
    if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
        raise InputError(f"timeout is {show(timeout)}, but must be over 0 seconds, or None.")


class Client:
    """A seat at a table, or the host. `connect` makes one."""

    def __init__(self, link: Link) -> None:
        self._link, welcome = link, link.welcome
        self._guard = Guard(link) if link.memory.own else None
        self.key: str = link.invite.key
        self.role: Role = welcome.role
        self.seat: Seat | None = Seat(welcome.seat.id, welcome.seat.name) if welcome.seat else None

    @property
    def table(self) -> Table | None:
        """This seat's table, under its present name."""
        return self._link.table

    @property
    def head(self) -> Head:
        """The latest entry that this client knows of."""
        return self._link.ledger.head

    @property
    def my_link(self) -> str | None:
        """The invite with this player's own secret, for their other devices and for nobody else."""
        own = self._link.memory.own
        return str(replace(self._link.invite, own=own.secret, since=own.since)) if own else None

    @property
    def alarms(self) -> tuple[Alarm, ...]:
        """What a watch or `catch_up` has found wrong, and nobody has dismissed."""
        findings = self._link.memory.recall().findings
        found = (alarm_of(code, findings) for code in ALARMING)
        return tuple(filter(None, found))

    @property
    def earlier(self) -> Alarm | None:
        """What was rolled and cut in this seat's name before this device made its secret."""
        return alarm_of("earlier", self._link.memory.recall().findings)

    def dismiss(self, alarm: Alarm) -> None:
        """Forget the entries that an alarm lists. Any that were found since then stay."""
        if not isinstance(alarm, Alarm):
            raise InputError(f"alarm is a {type(alarm).__name__}, but must be an Alarm.")
        listed = {(alarm.code, seq) for seq in alarm.seqs}
        with self._link.memory.changing() as stored:
            stored.findings = [
                each for each in stored.findings if (each.code, each.seq) not in listed
            ]

    async def catch_up(self) -> None:
        """Read all that is new since this device last looked, for `alarms`. A watch does so too."""
        if self._guard:
            await self._guard.catch_up()

    @overload
    async def roll(
        self,
        check: str,
        *,
        data: Mapping[str, Any] | None = None,
        dialect: DialectName | None = None,
        **about: Unpack[About],
    ) -> Rolled[FormulaOutcome]: ...
    @overload
    async def roll(
        self, check: BaseCheck[OutcomeT], **about: Unpack[About]
    ) -> Rolled[OutcomeT]: ...
    @overload
    async def roll(self, check: Mapping[str, Any], **about: Unpack[About]) -> Rolled: ...
    async def roll(
        self,
        check: AnyCheck,
        *,
        data: Mapping[str, Any] | None = None,
        dialect: DialectName | None = None,
        label: str = "",
        actor: str = "",
        visibility: Visibility = "public",
        cut: bool | str | None = None,
        answers: int | None = None,
    ) -> Rolled:
        """Roll at the table. `actor` is the character, and `label` what the roll is for.

        With `cut`, another seat supplies half of the nonce: any that offers, or the one of that id.
        By default a GM asks for that, once the table has a player.
        `answers` is the number of a call, or of this seat's roll whose follow-up this is.
        """
        system, valid = admitted(check, data, dialect)
        label, actor = validate(label, Label, "label"), validate(actor, Actor, "actor")
        visibility = validate(visibility, Visibility, "visibility")
        if visibility == "public":
            require_not_secret(system, valid)
        cut = validate(cut, bool | Reference | None, "cut")
        answers = validate(answers, Seq | None, "answers")
        request = requests.RollRequest(
            0, to_builtins(valid), "", "", label, actor, visibility, system.rev
        )
        intent = Intent(actor, read_check(request.check), None, label, None, system.rev)
        cut = await self._asks_for_cuts() if cut is None else cut
        pending = rolls.Pending(request, visibility, cut, answers=answers)
        return await rolls.finish(self._link, pending, intent)

    @overload
    async def choose(
        self, rolled: Rolled[OutcomeT], choice: AnyChoice, *, cut: bool | str | None = None
    ) -> Rolled[OutcomeT]: ...
    @overload
    async def choose(
        self, rolled: str | int, choice: AnyChoice, *, cut: bool | str | None = None
    ) -> Rolled: ...
    async def choose(
        self, rolled: Rolled | str | int, choice: AnyChoice, *, cut: bool | str | None = None
    ) -> Rolled:
        """Continue one of this seat's rolls with one of its outcome's choices.

        The roll may be given as its receipt, `reference` or number, and the choice as its index.
        """
        parent = await self._record_of(rolled)
        if not isinstance(parent, RollRecord | SealedRecord):
            raise InputError(
                "rolled must be a roll that this seat made, its receipt or its number."
            )
        if isinstance(parent, SealedRecord):  # The half is bound to what the seal hides.
            opened = await self._record_of(parent.seq)
            parent = opened if isinstance(opened, RollRecord) else parent
        fields = choice_fields(_choice_at(choice, parent) if isinstance(choice, int) else choice)
        cut, before, intent = validate(cut, bool | Reference | None, "cut"), None, None
        if isinstance(parent, RollRecord):
            roll, made = parent.roll, open_choice(parent.roll, fields)
            intent = Intent(parent.actor, roll.check, made, parent.label, parent.seq, roll.rev)
            before = steps_digest(parent, len(parent.proofs)).hex()
        request = requests.ChooseRequest(0, parent.seq, fields, "", "")
        if cut is None:  # Accepting draws no dice.
            cut = fields.get("type") != "accept" and await self._asks_for_cuts()
        pending = rolls.Pending(request, parent.visibility, cut, before)
        return await rolls.finish(self._link, pending, intent)

    async def resume(self, pending: str) -> Rolled:
        """Finish a roll that raised `UnavailableError`, from the latest error's `pending`.

        The roll is made once, whether or not the server had already made it.
        """
        return await rolls.finish(self._link, rolls.Pending.parse(pending))

    def short_link(self, entry: Entry | Rolled) -> str:
        """The address at which anyone can check an entry. It opens no seal, and needs no seat."""
        if not isinstance(entry, Entry | Rolled):
            raise InputError(
                f"entry is a {type(entry).__name__}, but must be an Entry or a Rolled."
            )
        table = entry.record.table if entry.record else self._link.ledger.table
        path = f"{table}/{entry.seq}/{tag_of(entry.receipt)}"
        return f"{self._link.invite.url}verify#entry={path}"

    def watch(
        self, after: int | str | None = None, *, cut: bool = False, memory: str | Path | None = None
    ) -> AsyncIterator[Entry]:
        """Yield each entry once and in order, through any number of lost connections.

        It starts `after` an entry's number (0 for the whole ledger) or a receipt, which the ledger
        must then still hold. By default it starts from when this client connected.

        With `cut`, it cuts other seats' rolls for as long as it is read without delay. For a client
        without `storage`, the file `memory` keeps the same but for the secret.
        """
        if after is None:
            after = self._link.welcome.head_seq
        if cut and self.seat is None:
            raise InputError("Only a seat can cut, and this is the host's link.")
        if memory and self._guard:
            self._link.memory.keep_in(Path(memory))
        return self._completed(self._link.follow(self._start(after), self._guard, cut=cut))

    async def history(self, after: int = 0) -> AsyncIterator[Entry]:
        """Yield the entries after a number, up to the ledger's present end."""
        async for entry in reading.history(self._link, self._start(after)):
            await reading.require_original(self._link, entry.record or entry.unchecked)
            yield entry

    def export(self, *, opened: bool = False) -> AsyncIterator[str]:
        """Yield every receipt of the ledger, unverified, so that an audit can find any fault.

        If `opened`, those of the secret rolls that this seat may see have their openings.
        """
        return exports.receipts(self._link, validate(opened, bool, "opened"))

    def spreadsheet(self, *, opened: bool = False) -> AsyncIterator[str]:
        """Yield the lines of a CSV file of the ledger, with their ends. It is the server's word."""
        return exports.spreadsheet(self._link, validate(opened, bool, "opened"))

    async def fate_of(self, entry: Entry | Rolled | str) -> Fate:
        """Ask what became of an entry, a receipt or a proof, which the ledger must still hold."""
        receipt = entry.receipt if isinstance(entry, Entry | Rolled) else entry
        return await reading.fate_of(self._link, validate(receipt, str, "entry"))

    async def proof(self, seq: int, *, opened: bool = False) -> str:
        """Write the text of a proof of an entry, which `verify_proof` checks with no server.

        If `opened`, it shows its own roll even if that is secret. It never shows another.
        """
        seq, opened = validate(seq, Seq, "seq"), validate(opened, bool, "opened")
        return await proving.proof(self._link, seq, opened)

    async def reveal(self, seq: int) -> Entry:
        """Publish a sealed roll. For GMs."""
        request = requests.RevealRequest(self._id(), validate(seq, Seq, "seq"))
        entry = self._link.witness((await self._link.request(request, Receipted)).receipt)
        rolls.require_match(
            reveal=isinstance(entry.record, RevealRecord) and entry.record.of == seq
        )
        return entry

    async def call(
        self,
        check: AnyCheck,
        *,
        seats: Iterable[str],
        label: str = "",
        target: int | None = None,
        hidden: bool = False,
        characters: Mapping[str, Sequence[str]] | None = None,
    ) -> Entry:
        """Call on seats, by their ids, for a roll. For GMs.

        `check` is a kind, and those of its fields that are the GM's to set. A `hidden` target is
        told only to GMs until the call is closed. A seat whose id is in `characters` answers once
        for each of the names there.
        """
        return await calls.call(self._link, check, seats, label, target, hidden, characters or {})

    async def close_entry(self, seq: int) -> Entry:
        """End a call, or a roll's open choices. For GMs."""
        return await calls.close(self._link, validate(seq, Seq, "seq"))

    async def open_calls(self) -> tuple[int, ...]:
        """The numbers of the calls that the server says are not closed, the oldest first."""
        return tuple(each.seq for each in await calls.open_calls(self._link))

    async def standings(self, seq: int) -> Standings:
        """Read and verify the answers that the server says a call has, and rank them."""
        [found] = await calls.standings(self._link, [validate(seq, Seq, "seq")])
        return found

    async def open_standings(self) -> tuple[Standings, ...]:
        """How each open call stands, the oldest first. It reads many calls in one request."""
        return await calls.standings(self._link, await self.open_calls())

    async def characters(self, seat_id: str | None = None) -> tuple[Character, ...]:
        """List this seat's characters, the latest used first. A GM may ask for another seat's."""
        seat = validate(seat_id, Reference | None, "seat_id")
        request = requests.CharactersRequest(self._id(), seat)
        return (await self._link.request(request, replies.CharactersReply)).characters

    async def save_character(
        self, name: str, seat_id: str | None = None, **changes: Unpack[Changes]
    ) -> tuple[Character, ...]:
        """Make or change a character, and list its seat's. A GM may set another seat's `points`.

        What is left out stays as it is, and None takes one away. `removed=False` undoes a removal.
        """
        seat, nonce = validate(seat_id, Reference | None, "seat_id"), secrets.token_hex(16)
        given = {"type": "save_character", "id": self._id(), "name": name, "seat": seat}
        request = validate({**changes, **given, "nonce": nonce}, requests.SaveCharacterRequest, "")
        return (await self._link.request(request, replies.CharactersReply)).characters

    async def create_seat(self, name: str, role: SeatRole = "player") -> Invited:
        """Add a seat to this table. For GMs."""
        name, role = validate(name, Name, "name"), validate(role, SeatRole, "role")
        return await self._invited(requests.CreateSeatRequest(self._id(), name, role))

    async def invite(self, seat_id: str) -> Invited:
        """Make one more invite for a seat. For GMs and the host."""
        seat = validate(seat_id, Reference, "seat_id")
        return await self._invited(requests.InviteRequest(self._id(), seat))

    async def revoke_seat(self, seat_id: str) -> None:
        """Void all of a seat's invites, and close its connections. For GMs and the host."""
        request = requests.RevokeSeatRequest(self._id(), validate(seat_id, Reference, "seat_id"))
        await self._link.request(request, replies.OkReply)

    async def seats(self, table_id: str | None = None) -> tuple[SeatStatus, ...]:
        """List this table's seats. The host says which table."""
        request = requests.SeatsRequest(
            self._id(), validate(table_id, Reference | None, "table_id")
        )
        return (await self._link.request(request, replies.SeatsReply)).seats

    async def join_link(
        self, mode: JoinMode | None = None, *, replace: bool = False
    ) -> JoinLinkStatus:
        """Give this table's join link, after setting its `mode` if there is one. For GMs.

        With `replace`, the old link stops working, and all who wait are dropped.
        """
        mode, replace = validate(mode, JoinMode | None, "mode"), validate(replace, bool, "replace")
        request = requests.JoinLinkRequest(self._id(), mode, replace)
        reply = await self._link.request(request, replies.JoinLinkReply)
        link = reply.code and str(JoinLink(self._link.invite.url, reply.code, self.key))
        return JoinLinkStatus(link, reply.mode)

    async def newcomers(self) -> tuple[Newcomer, ...]:
        """List those who wait to be let in, the earliest first. For GMs."""
        request = requests.NewcomersRequest(self._id())
        return (await self._link.request(request, replies.NewcomersReply)).newcomers

    def watch_newcomers(self) -> AsyncIterator[tuple[Newcomer, ...]]:
        """Yield that list now, and again whenever it may have changed. For GMs."""
        return self._link.follow_newcomers()

    async def admit(self, newcomer_id: str) -> Seat:
        """Seat a newcomer as a player. Only they hold that seat's invite. For GMs."""
        request = requests.AdmitRequest(self._id(), validate(newcomer_id, Reference, "newcomer_id"))
        seat = (await self._link.request(request, replies.SeatReply)).seat
        return Seat(seat.id, seat.name)

    async def turn_away(self, newcomer_id: str) -> None:
        """Refuse a newcomer, who is told so. For GMs."""
        newcomer = validate(newcomer_id, Reference, "newcomer_id")
        await self._link.request(requests.TurnAwayRequest(self._id(), newcomer), replies.OkReply)

    async def create_table(self, name: str) -> tuple[Table, Invited]:
        """Make a table, with a seat for its first GM. For the host."""
        token = new_token()
        request = requests.CreateTableRequest(
            self._id(), validate(name, Name, "name"), digest(token)
        )
        reply = await self._link.request(request, replies.TableReply)
        return reply.table, Invited(Seat(reply.seat.id, reply.seat.name), "gm", self._invite(token))

    async def rename_table(self, name: str, table_id: str | None = None) -> Table:
        """Give this table a new name. For GMs, and for the host, who says which table."""
        name, table = validate(name, Name, "name"), validate(table_id, Reference | None, "table_id")
        request = requests.RenameTableRequest(self._id(), name, table)
        return (await self._link.request(request, replies.RenamedReply)).table

    async def configure_table(
        self,
        *,
        systems: Sequence[str] | UnsetType | None = UNSET,
        dialect: DialectName | UnsetType | None = UNSET,
        table_id: str | None = None,
    ) -> Table:
        """Set the kinds that this table's forms offer, and its usual dialect.

        A setting that is left out stays as it is, and None clears it. For GMs, and for the host,
        who says which table.
        """
        table = validate(table_id, Reference | None, "table_id")
        given = requests.ConfigureTableRequest(self._id(), systems, dialect, table)  # type: ignore[arg-type]
        request = validate(given, requests.ConfigureTableRequest, "")
        return (await self._link.request(request, replies.RenamedReply)).table

    async def delete_table(self, table_id: str | None = None) -> None:
        """Delete this table and its ledger for good. For GMs, and for the host, who says which."""
        table = validate(table_id, Reference | None, "table_id")
        try:
            await self._link.request(
                requests.DeleteTableRequest(self._id(), table), replies.OkReply
            )
        except RefusedError as refusal:
            if refusal.reason != "deleted":  # That is the answer if the request was resent.
                raise

    async def tables(self) -> tuple[TableStatus, ...]:
        """List every table, with its size and last use. For the host."""
        tables: tuple[TableStatus, ...] = ()
        while True:
            request = requests.TablesRequest(self._id(), tables[-1].id if tables else None)
            page = (await self._link.request(request, replies.TablesReply)).tables
            tables += page
            if len(page) < replies.MAX_TABLES_LISTED:
                return tables

    async def _invited(
        self, request: requests.CreateSeatRequest | requests.InviteRequest
    ) -> Invited:
        # Making the token here is what lets the request be resent without making two.
        token = new_token()
        request = replace(request, token_hash=digest(token))
        reply = await self._link.request(request, replies.SeatReply)
        return Invited(Seat(reply.seat.id, reply.seat.name), reply.role, self._invite(token))

    def _invite(self, token: str) -> str:
        return str(Invite(self._link.invite.url, token, self.key))

    async def _asks_for_cuts(self) -> bool:
        if self.role == "gm" and not self._link.has_player:
            seats = await self.seats()
            self._link.has_player = any(
                each.role == "player" and not each.revoked for each in seats
            )
        return self._link.has_player

    async def _completed(self, entries: AsyncGenerator[Entry, None]) -> AsyncIterator[Entry]:
        async with aclosing(entries):
            async for each in entries:
                await reading.require_original(self._link, each.record or each.unchecked)
                entry = await reading.with_whole_cut(self._link, each)
                yield replace(entry, testimony=self._guard.testify(entry)) if self._guard else entry

    def _start(self, after: int | str) -> int:
        return (
            self._witness(after).seq if isinstance(after, str) else validate(after, After, "after")
        )

    async def _record_of(self, rolled: Rolled | str | int) -> Record | None:
        if isinstance(rolled, str) and (named := _REFERENCE.fullmatch(rolled)):
            entry = await reading.entry_at(self._link, int(named[1]))
            if entry and tag_of(entry.receipt) == named[2]:
                return entry.record
            message = "The ledger no longer has that roll. The host may have restored a backup."
            raise RefusedError(message, code="not_found", field="rolled")
        if not isinstance(rolled, int):
            return (rolled if isinstance(rolled, Rolled) else self._witness(rolled)).record
        if entry := await reading.entry_at(self._link, validate(rolled, Seq, "rolled")):
            return entry.record
        raise RefusedError(f"The ledger has no entry {rolled}.", code="not_found", field="rolled")

    def _witness(self, pasted: str) -> Entry:
        return self._link.witness(unwrap(pasted))

    def _id(self) -> int:
        return next(self._link.ids)


def _choice_at(index: int, parent: RollRecord | SealedRecord) -> BaseChoice:
    choices = parent.roll.outcome.choices if isinstance(parent, RollRecord) else ()
    if isinstance(index, bool) or not 0 <= index < len(choices):
        offered = f"offers 0 to {len(choices) - 1}" if choices else "shows this seat no choices"
        raise not_offered(f"choice is {show(index)}, but entry {parent.seq} {offered}.")
    return choices[index]
