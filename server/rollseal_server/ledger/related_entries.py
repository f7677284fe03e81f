"""Find the entries that tell what became of a roll or a call, without reading those between."""

from collections.abc import Container, Iterable, Iterator, Sequence

from rollseal.ledger.stakes import LeadUp, Stakes, nearby
from rollseal_server.ledger.views import may_open
from rollseal_server.stores.queries import Queries, Row, Seated


class StoredStakes(Stakes):
    """Asks the store what lies between the few entries that a fold is given."""

    def __init__(self, table: str, store: Queries) -> None:
        super().__init__()
        self._table, self._store = table, store

    def has_seen_all_before(self, seq: int) -> bool:
        """Say yes, since the fold is given every step and declaration of the roll."""
        return True

    def sealed_near(
        self, seat: str, steps: Sequence[int], revealed: Container[int], head: int
    ) -> int:
        """Count the sealed rolls nearby. It follows no hidden link, so all readers agree."""
        near = (self._store.still_sealed(self._table, seat, nearby(step)) for step in steps)
        return len({seq for sealed in near for seq in sealed}.difference(steps))

    def _read_back(self, seat: str, seq: int, ticket: str, previous: str | None) -> LeadUp:
        if (seen := super()._read_back(seat, seq, ticket, previous)).is_whole:
            return seen
        store, table = self._store, self._table
        previous_step = self.spent_by(previous) if previous else None
        after = store.last_roll(table, seat, previous_step or 0, seq, public=True)
        last_declared, unrolled = store.declared_between(table, seat, after, seq)
        latest = max(last_declared or 0, store.last_roll(table, seat, after, seq))
        return LeadUp(after, latest, unrolled, is_whole=True)


def declarations_of(steps: list[Row], store: Queries) -> list[Row]:
    found = store.declarations({each.ticket_id for each in steps if each.ticket_id})
    return [row for each in found if (row := store.find(each.table, "seq", each.seq))]


def in_order(rows: Iterable[Row]) -> list[Row]:
    return sorted({row.seq: row for row in rows}.values(), key=lambda row: row.seq)


def story(viewer: Seated | None, table: str, seq: int, store: Queries) -> list[Row]:
    """An entry, its later steps, reveals and close. It follows no link that a seal hides."""
    related, last_shown = _steps_from(viewer, table, seq, store)
    related += _close(viewer, related, store) if related else []
    # This is there whether or not it continues the roll, so it says only that one might. A
    # visitor could follow it from seal to seal.
    if viewer and last_shown and last_shown.opening and not may_open(viewer, last_shown):
        related += store.next_sealed(last_shown)
    return sorted(related, key=lambda row: row.seq)


def entries_for_standings(viewer: Seated, calls: Iterable[int], store: Queries) -> list[int]:
    """The entries from which a fold ranks these calls' answers as it would from the whole ledger.

    A number that is not a call's is passed over.
    """
    table, found = viewer.table.id, set[int | None]()
    for call in (seq for seq in set(calls) if store.call(table, "seq", seq)):
        answers = store.answers_to(table, call)
        latest_by_seat = {seat: declared for declared, seat, _ in answers}
        found.update([call, store.closed_by(table, [call]), *latest_by_seat.values()])
        for declared, _, rolled in answers:
            if rolled:
                found.update([declared, *_entries_of_answer(viewer, rolled, store)])
    return sorted(filter(None, found))


def _entries_of_answer(viewer: Seated, seq: int, store: Queries) -> Iterator[int | None]:
    """Its steps, all that ended its choices, and any sealed entry that might be a later step."""
    table = viewer.table.id
    related, last_shown = _steps_from(viewer, table, seq, store)
    assert last_shown
    yield from (row.seq for row in related)
    yield store.closed_by(table, [row.seq for row in related])
    for declared, _, rolled in store.answers_to(table, last_shown.seq):
        if rolled:
            # Without its reveal, a sealed follow-up could pass for a step of another answer.
            reveal = store.find(table, "reveals", rolled)
            yield from (declared, rolled, reveal.seq if reveal else None)
    if last_shown.opening and not may_open(viewer, last_shown):
        yield from (row.seq for row in store.next_sealed(last_shown, unrevealed=True))


def _steps_from(
    viewer: Seated | None, table: str, seq: int, store: Queries
) -> tuple[list[Row], Row | None]:
    """An entry with its later steps and their reveals, and the last of the steps."""
    related: list[Row] = []
    hidden: list[Row] = []
    step = store.find(table, "seq", seq)
    if step and step.reveals:
        step = store.find(table, "seq", step.reveals)
    last_shown = step
    while step:
        reveal = store.find(table, "reveals", step.seq) if step.opening else None
        hidden.append(step)
        # A step that can be read names the tickets of all those before it.
        if not related or reveal or not step.opening or may_open(viewer, step):
            related += [*hidden, reveal] if reveal else hidden
            hidden, last_shown = [], step
        step = store.find(table, "parent", step.seq)
    return related, last_shown


def _close(viewer: Seated | None, related: list[Row], store: Queries) -> list[Row]:
    """The entry that closed a call, or a roll by any of its steps or by the call it answers."""
    first, table, closable = related[0], related[0].table, [row.seq for row in related]
    if any(not row.opening or may_open(viewer, row) for row in related):
        while first.parent and (earlier := store.find(table, "seq", first.parent)):
            closable.append((first := earlier).seq)
    closed = store.closed_by(table, closable + store.call_answered(first.ticket_id))
    return [row] if closed and (row := store.find(table, "seq", closed)) else []
