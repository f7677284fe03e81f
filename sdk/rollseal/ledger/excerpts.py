"""Some verified entries of one ledger, wherever they came from."""

from typing import Literal

from rollseal.ledger.fold import Ledger
from rollseal.ledger.receipts import Examined
from rollseal.ledger.records import NoticeRecord, Seat, SeatRole

Source = Literal["seat", "link", "export", "proof", "receipt"]
"""Who chose the entries, and so what the absence of another means.

To a `seat`, or to a visitor with a short `link`, the server says that it gave all that bear on a
roll. An `export` is the ledger up to some point. The maker of a `proof` may have left out any, and
a `receipt` is alone.
"""


class Excerpt:
    """Some entries, their fold, and who picked them."""

    def __init__(self, source: Source, ledger: Ledger | None = None) -> None:
        self.source, self.ledger = source, ledger or Ledger()
        self.entries: dict[int, Examined] = {}
        """The entries that are kept, by number. The fold may have had more."""

    def add(self, entry: Examined) -> None:
        """Check an entry against the others, and keep it."""
        if entry.place is None:
            assert entry.unsupported
            raise entry.unsupported
        self.ledger.require_place(entry.place, None)
        self.ledger.add(entry, entry.place)
        if entry.shown or entry.place.seq not in self.entries:
            self.entries[entry.place.seq] = entry

    def role_of(self, seat: Seat) -> SeatRole | None:
        """A seat's role, as signed in its notices."""
        stored = (each.stored for each in self.entries.values())
        roles = {
            each.role for each in stored if isinstance(each, NoticeRecord) and each.subject == seat
        }
        return roles.pop() if len(roles) == 1 else None
