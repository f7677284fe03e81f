"""Change a seat's characters, and show them to that seat and to GMs."""

from collections.abc import Mapping
from typing import TypeVar

import msgspec

from rollseal.errors import InputError, RefusedError
from rollseal.protocol.characters import (
    MAX_CHARACTER_BYTES,
    MAX_CHARACTERS,
    MAX_SORTS_OF_POINT,
    Character,
    Points,
)
from rollseal.protocol.parts import SeatName
from rollseal.protocol.replies import CharactersReply
from rollseal.protocol.requests import SaveCharacterRequest
from rollseal.wording.text import name_key, set_apart
from rollseal_server.ledger.batches import Batch
from rollseal_server.ledger.quotas import over_limit
from rollseal_server.ledger.tables import no_such
from rollseal_server.stores.characters import (
    Balance,
    Roster,
    Sheet,
    count_toward_size,
    roster_of,
    save_roster,
)
from rollseal_server.stores.queries import Queries, Seated

T = TypeVar("T")

_NONCES_KEPT = 64
_FORMER_NAMES_KEPT = 20


def listed(viewer: Seated, seat: str | None, store: Queries) -> CharactersReply:
    owner = _owner(viewer, seat, store)
    roster, version = roster_of(owner.seat.id, store)
    is_own = owner.seat == viewer.seat
    last_holders = {key: sheet for _, key, sheet in roster.renames()}

    def former_names(sheet: Sheet) -> tuple[str, ...]:
        names = dict(sheet.former_names)
        return tuple(name for name in names if last_holders[name_key(name)] is sheet)

    shown = (
        _shown(each, former_names(each), viewer, is_own=is_own)
        for each in roster.sheets
        if not each.is_removed
    )
    return CharactersReply(SeatName(owner.seat.id, owner.seat.name), version, tuple(shown))


def save(who: Seated, request: SaveCharacterRequest, batch: Batch) -> CharactersReply:
    table, store = who.table.id, batch.queries
    owner = _owner(who, request.seat, store).seat
    roster, _ = roster_of(owner.id, store)
    if request.nonce not in roster.nonces:
        size, seq = _size(roster), batch.stamp(table, who.seat)["seq"] - 1
        sheet = _edit(roster, request, seq) if owner == who.seat else _of_another(roster, request)
        _set_points(sheet, request, seq)
        _fit_within_limits(roster)
        if (added := _size(roster) - size) > 0:
            batch.require_room(table)
        if request.nonce:
            roster.nonces = [request.nonce, *roster.nonces][:_NONCES_KEPT]
        save_roster(table, owner.id, roster, store)
        count_toward_size(table, added, store)
        batch.changed.add(table)
    return listed(who, owner.id, store)


def require_vacated(gm: Seated, seat: str, store: Queries) -> None:
    """Refuse to take the characters of a seat that someone else still holds."""
    revoked = (each.id for each in store.seats(gm.table.id) if each.revoked)
    if seat != gm.seat.id and seat not in revoked:
        message = "A new seat can succeed only your own, or a revoked one at this table."
        raise RefusedError(message, code="forbidden", reason="not_own", field="succeeds")


def hand_over(seat: str, successor: Seated, batch: Batch) -> None:
    """Move a seat's characters to a new seat."""
    table, store = successor.table.id, batch.queries
    if sheets := roster_of(seat, store)[0].sheets:
        save_roster(table, successor.seat.id, Roster(sheets), store)
        save_roster(table, seat, Roster(successor=successor.seat.id), store)
        batch.changed.add(table)


def _owner(viewer: Seated, seat: str | None, store: Queries) -> Seated:
    if seat is None or seat == viewer.seat.id:
        return viewer
    if viewer.role != "gm":
        message = "Only a GM can see or set another seat's points."
        raise RefusedError(message, code="forbidden", reason="role", field="seat")
    if (owner := store.seat(seat)) is None or owner.table.id != viewer.table.id:
        raise no_such("seat", seat)
    return owner


def _shown(
    sheet: Sheet, former_names: tuple[str, ...], viewer: Seated, *, is_own: bool
) -> Character:
    """What a blind roll really spent leaves the server only here, and only for a GM."""
    points = {
        name: Points(
            each.left,
            sum(hold.held for hold in each.holds),
            sum(hold.unspent for hold in each.holds) if viewer.role == "gm" else None,
        )
        for name, each in sheet.points.items()
    }
    told = sheet if is_own else Sheet(sheet.name)
    return Character(sheet.name, points, told.numbers, told.skills, told.favourites, former_names)


def _edit(roster: Roster, request: SaveCharacterRequest, head: int) -> Sheet:
    """Make the changes that only a character's own seat may, and put it first."""
    found = roster.named(request.name)
    if found and not (found.is_removed and request.removed is None):
        sheet = found
    elif request.rename or request.removed is not None:
        raise _unknown(request.name)
    else:
        sheet = Sheet(request.name.strip())
    roster.sheets = [each for each in roster.sheets if each is not found]
    if request.rename:
        _rename(sheet, request.rename.strip(), roster, head)
    for kind, typed in request.numbers.items():
        before = sheet.numbers.pop(kind, {})
        if typed is not None:
            sheet.numbers[kind] = {**before, **typed}
    sheet.skills = _merged(sheet.skills, request.skills)
    sheet.favourites = _merged(sheet.favourites, request.favourites)
    sheet.is_removed = bool(request.removed)
    roster.sheets.insert(0, sheet)
    return sheet


def _rename(sheet: Sheet, name: str, others: Roster, head: int) -> None:
    if not name_key(name):
        raise InputError("A character's new name can't be blank.", reason="missing", field="rename")
    if namesake := others.named(name):
        if not namesake.is_removed:
            message = f"You already have a character called {set_apart(namesake.name)}."
            raise InputError(message, reason="taken", field="rename")
        others.sheets.remove(namesake)
    given_up = name_key(sheet.name)
    # If another gave this name up since the last entry, no roll can have been this one's under it.
    was_borrowed = any(each[:2] == (head, given_up) for each in others.renames())
    if given_up != name_key(name) and not was_borrowed:
        sheet.former_names = [*sheet.former_names, (sheet.name, head)][-_FORMER_NAMES_KEPT:]
    sheet.name = name


def _of_another(roster: Roster, request: SaveCharacterRequest) -> Sheet:
    is_edited = request.numbers or request.skills or request.favourites or request.rename
    if is_edited or request.removed is not None:
        message = "Of another seat's character, a GM can set only the points."
        raise RefusedError(message, code="forbidden", reason="not_own")
    if (sheet := roster.named(request.name)) is None or sheet.is_removed:
        raise _unknown(request.name)
    return sheet


def _set_points(sheet: Sheet, request: SaveCharacterRequest, head: int) -> None:
    seq = head if request.as_of is None else min(request.as_of, head)
    for name, left in request.points.items():
        kept = sheet.points.get(name)
        if kept and request.as_of is not None and kept.seq >= request.as_of:
            continue
        sheet.points = _merged(sheet.points, {name: None if left is None else Balance(left, seq)})
        if len(sheet.points) > MAX_SORTS_OF_POINT:
            message = f"A character can have {MAX_SORTS_OF_POINT} sorts of point."
            raise over_limit("characters", message)


def _merged(kept: Mapping[str, T], changes: Mapping[str, T | None]) -> dict[str, T]:
    return {name: each for name, each in {**kept, **changes}.items() if each is not None}


def _size(roster: Roster) -> int:
    """In bytes. Only the names of points count, since the rest would tell of blind rolls."""
    kept = (
        (
            each.name,
            each.former_names,
            list(each.points),
            each.numbers,
            each.skills,
            each.favourites,
        )
        for each in roster.sheets
    )
    return sum(len(msgspec.json.encode(each)) for each in kept)


def _fit_within_limits(roster: Roster) -> None:
    """A removal can be undone until its room is needed."""

    def is_too_big() -> bool:
        return len(roster.sheets) > MAX_CHARACTERS or _size(roster) > MAX_CHARACTER_BYTES

    if not is_too_big():
        return
    roster.sheets = [each for each in roster.sheets if not each.is_removed]
    if is_too_big():
        raise over_limit(
            "characters",
            f"A seat can keep {MAX_CHARACTERS} characters, of {MAX_CHARACTER_BYTES // 1000} KB in "
            "all. Remove a character or a favourite to make room.",
        )


def _unknown(name: str) -> RefusedError:
    message = f"There is no character called {set_apart(name)}. It may have been renamed."
    return RefusedError(message, code="not_found", field="name")
