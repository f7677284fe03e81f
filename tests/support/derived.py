"""All that Python works out from a run of receipts, in the form of `vectors/derived.json`."""

import pytest
from msgspec import to_builtins

from rollseal import CallRecord, DeclaredRecord, RollRecord, SealedRecord
from rollseal.ledger.fold import Ledger
from rollseal.ledger.receipts import examine
from rollseal.ledger.standings import standings_of
from tests.support import vectors

KNOWN = vectors("derived")


def receipts_for(reading):
    receipts = KNOWN["receipts"][reading["first"] - 1 : reading["last"]]
    return receipts if reading["opened"] else [each.partition("~")[0] for each in receipts]


def approximately(known):
    if isinstance(known, dict):
        return {name: approximately(each) for name, each in known.items()}
    if isinstance(known, list):
        return list(map(approximately, known))
    return pytest.approx(known, abs=1e-9) if isinstance(known, float) else known


def derived(receipts, key):
    """By each entry's number. What is null or false is left out."""
    ledger, entries = Ledger(), [examine(each, bytes.fromhex(key)) for each in receipts]
    for entry in entries:
        ledger.add(entry, entry.place)
    found = {str(entry.place.seq): dict(_facts(entry, ledger)) for entry in entries}
    return {
        seq: told
        for seq, facts in found.items()
        if (told := {name: fact for name, fact in facts.items() if fact})
    }


def _facts(entry, ledger):
    seq, record = entry.place.seq, entry.shown or entry.record
    yield "replaced_by", ledger.replaced_by(seq)
    yield "revealed_by", ledger.revealed_by(seq)
    if isinstance(record, DeclaredRecord):
        yield "rolled_by", ledger.stakes.spent_by(record.ticket)
    if isinstance(record, RollRecord):
        yield from to_builtins(ledger.calls.links_of(record)).items()
        yield "may_go_on_unseen", ledger.calls.may_go_on_unseen(record)
    if isinstance(record, RollRecord | SealedRecord):
        if cut := ledger.cut_of(entry):
            yield "cut", to_builtins(cut) | {"cutters": [each.id for each in cut.cutters]}
            yield "mark", str(cut)
            yield "needs_mark", cut.needs_mark
        yield "steps", [each and each.state for each in ledger.cuts_by_step(entry)]
        yield "has_read_back", ledger.has_read_back(entry)
    if isinstance(record, CallRecord):
        yield "standings", _standings(standings_of(record, ledger))


def _standings(standings):
    return {
        "target": standings.target,
        "closed_by": standings.closed_by,
        "answers": [[a.record.seq, a.score, a.rank, a.reached] for a in standings.answers],
        "waiting": [each.id for each in standings.waiting],
        "stopped": [each.seq for each in standings.stopped],
    }
