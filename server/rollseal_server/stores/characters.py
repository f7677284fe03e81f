"""A seat's characters as they are stored: one row of JSON, changed only under its table's lock."""

import msgspec
from msgspec import Struct

from rollseal.protocol.characters import Shortcut
from rollseal.wording.text import name_key
from rollseal_server.stores.queries import Queries


class Hold(Struct, array_like=True):
    """The points that one blind roll may have spent in secret."""

    seq: int
    held: int
    unspent: int


class Balance(Struct, omit_defaults=True):
    """The last number that was set, less what rolls have spent or held since."""

    left: int
    seq: int
    """Where the ledger ended when it last changed."""
    holds: list[Hold] = []


class Sheet(Struct, omit_defaults=True):
    """One character, with what its player is not told."""

    name: str
    points: dict[str, Balance] = {}
    numbers: dict[str, dict[str, str]] = {}
    skills: dict[str, Shortcut] = {}
    favourites: dict[str, Shortcut] = {}
    former_names: list[tuple[str, int]] = []
    """Each with where the ledger ended when it was given up. The latest comes last."""
    is_removed: bool = False


class Roster(Struct):
    """All of one seat's characters, the latest used first."""

    sheets: list[Sheet] = []
    nonces: list[str] = []
    """Those of the latest changes, so that one that is resent is not made again."""
    successor: str | None = None
    """The seat that earlier characters were moved to, with what their blind rolls hold."""

    def named(self, name: str) -> Sheet | None:
        key = name_key(name)
        return next((each for each in self.sheets if name_key(each.name) == key), None)

    def renames(self) -> list[tuple[int, str, Sheet]]:
        """When each former name was given up, its key, and whose it was. The earliest first."""
        found = [
            (until, name_key(name), sheet)
            for sheet in self.sheets
            for name, until in sheet.former_names
        ]
        return sorted(found, key=lambda each: each[0])

    def rolling_as(self, name: str, began: int | None = None) -> Sheet | None:
        """Whose roll it is, if it has this name and its first step is entry `began`, or is new.

        Open rolls and calls keep their names through a rename. So a roll is of whoever had the
        name when it began or, if nobody did, of the last to have had it.
        """
        if not self.sheets:  # As for most rolls, which need not pay for comparing names.
            return None
        key, present = name_key(name), self.named(name)
        holders = [(until, sheet) for until, former, sheet in self.renames() if former == key]
        for until, sheet in holders:
            if began is not None and began <= until:
                return sheet
        return holders[-1][1] if holders and (present is None or present.is_removed) else present


def roster_of(seat: str, store: Queries) -> tuple[Roster, int]:
    """With its version, which is 0 if the seat has never kept a character."""
    rows = store.execute("SELECT sheets, version FROM characters WHERE seat_id = ?", (seat,))
    stored, version = rows[0] if rows else ("{}", 0)
    return msgspec.json.decode(stored, type=Roster), version


def roster_versions(table: str, store: Queries) -> dict[str, int]:
    """By seat."""
    sql = "SELECT seat_id, version FROM characters WHERE table_id = ?"
    return dict(store.execute(sql, (table,)))


def save_roster(table: str, seat: str, roster: Roster, store: Queries) -> None:
    store.execute(
        "INSERT INTO characters VALUES (?, ?, 1, ?) ON CONFLICT (seat_id) "
        "DO UPDATE SET sheets = excluded.sheets, version = characters.version + 1",
        (seat, table, msgspec.json.encode(roster).decode()),
    )


def count_toward_size(table: str, added: int, store: Queries) -> None:
    store.execute("UPDATE tables SET bytes = bytes + ? WHERE id = ?", (added, table))
