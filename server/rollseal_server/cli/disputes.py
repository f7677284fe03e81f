"""`rollseal verify` and `rollseal replay`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

import typer
from msgspec.structs import asdict, replace

import rollseal
from rollseal import (
    Cut,
    Fate,
    InputError,
    Proof,
    Record,
    Roll,
    RollRecord,
    SealedRecord,
    VerificationError,
)
from rollseal.engine.display import likelihood
from rollseal.engine.rolls import bare_dice
from rollseal.inputs.pasting import tidy, unwrap
from rollseal.ledger.cuts import cut_by_itself
from rollseal.ledger.receipts import examine
from rollseal.ledger.records import roll_shown
from rollseal.ledger.signatures import tag_of
from rollseal.protocol.parts import Section
from rollseal.wording.phrases import PHRASES
from rollseal_server.cli.consulting import consult, entry_at
from rollseal_server.cli.inputs import pasted
from rollseal_server.cli.options import Json, Key, OptionalInvite, trusted_key
from rollseal_server.cli.output import say, say_json
from rollseal_server.reports.sections import odds_of, rules_of, sections_of, steering_of

Line = tuple[str, str | None]
"""Text, and its style."""

_SHORT_LINK = re.compile(
    r"#entry=([\w-]+)(?:/|%2[fF])(\d{1,15})(?:/|%2[fF])([0-9a-f]{32})?", re.ASCII
)
_SUPERSEDED = "SUPERSEDED: the server signed this, but a later choice replaced it.", "bold yellow"
_HEADINGS = {
    **dict.fromkeys(("unsupported", "malformed", "wrong_key"), "NOT VERIFIED"),
    "cut_short": "PART OF THIS IS MISSING",
    **dict.fromkeys(("fork", "missing"), "GENUINE, BUT NOT IN THE LEDGER"),
}

_RECEIPT = typer.Argument(
    metavar="RECEIPT|FILE|-",
    help="A receipt or a verify link; a file with one; or - for the input.",
)


def verify(
    context: typer.Context,
    receipt: Annotated[list[str], _RECEIPT],
    key: Key = None,
    invite: OptionalInvite = None,
    as_json: Json = False,
) -> None:
    """Say whether a receipt is genuine. Unless it is a short link, this needs no server."""
    trusted = trusted_key(context, key, invite)
    with _verdict(as_json):
        record = _verified(_given(receipt, invite), trusted)
    if as_json:
        facts = {"record": record, "text": str(record), "cut": _cut_shown(record)}
        say_json({"ok": True, "code": None, **facts})
    else:
        say(*_genuine(record))
        say(f"Entry {record.seq}: {record}")
        if shown := roll_shown(record):
            say(bare_dice(shown.roll))
        if steering := steering_of(Fate(record)):
            say(f"{steering.question} {steering.lines[0]}")
        if has_choices := bool(shown and shown.roll.outcome.choices):
            say("Does it still stand? A later choice may have replaced it. The ledger shows that.")
        if has_choices or (steering and not _cut_shown(record)):
            say("To ask the ledger: rollseal replay, with --invite.", "dim")


def replay(
    context: typer.Context,
    receipt: Annotated[list[str] | None, _RECEIPT] = None,
    seq: Annotated[
        int | None, typer.Option(min=1, help="Fetch this entry from the table, with --invite.")
    ] = None,
    key: Key = None,
    invite: OptionalInvite = None,
    as_json: Json = False,
) -> None:
    """Verify a receipt, then retell its roll step by step. It also takes a local roll's JSON."""
    if bool(receipt) == (seq is not None):
        raise InputError("Give either a receipt, or an entry's number with --seq and --invite.")
    with _verdict(as_json):
        text = _given(receipt, invite) if receipt else _fetch(seq or 0, invite)
        unfenced = text.strip("` \r\n").removeprefix("json").lstrip()
        if unfenced.startswith("{") and '"receipt"' not in text:
            roll = rollseal.replay(rollseal.from_json(unfenced))
            warning = (
                "This roll replays, but nobody signed it: whoever made it could pick the seed."
            )
            rules = _lines([rules_of(roll), *odds_of(likelihood(roll))])
            _print_verdict(
                {"roll": roll}, [(warning, "bold yellow"), *rules, *_provenance(roll)], as_json
            )
            return
        record = _verified(text, trusted_key(context, key, invite))
        fate = consult(invite, unwrap(text), record) if invite else Fate(record)
    shown = roll_shown(fate.record)
    if not fate.message and shown and shown.roll.outcome.choices:
        fate = replace(
            fate, message="A later choice may replace it. Add --invite to ask the ledger."
        )
    is_replaced = fate.superseded and not fate.is_accepted
    lines = [_SUPERSEDED if is_replaced else _genuine(fate.record), *_lines(sections_of(fate))]
    if shown:
        lines += [*_lines(odds_of(likelihood(shown.roll))), *_provenance(shown.roll, shown.proofs)]
    later = {"superseded": fate.superseded, "superseded_by": fate.superseded_by}
    cut = fate.cut or _cut_shown(record)
    _print_verdict({"record": record, **later, "cut": cut}, lines, as_json)


def _verified(receipt: str, key: str) -> Record:
    """As `rollseal.verify`, but a roll whose rules are not installed still has its dice told."""
    found = examine(unwrap(receipt), bytes.fromhex(key))
    record = found.readable()
    if found.unsupported:
        found.unsupported.add_note(f"Entry {record.seq}: {record}")
        raise found.unsupported
    return record


def _cut_shown(record: Record) -> Cut | None:
    roll = roll_shown(record) or record
    return cut_by_itself(roll) if isinstance(roll, RollRecord | SealedRecord) else None


def _lines(sections: Iterable[Section | None]) -> Iterator[Line]:
    for section in filter(None, sections):
        yield "", None
        if section.lines[1:]:
            yield section.question, "bold"
            yield from ((line, None) for line in section.lines)
        else:
            yield f"{section.question} {section.lines[0]}", None


def _provenance(roll: Roll, proofs: Sequence[Proof] = ()) -> Iterator[Line]:
    yield "", None
    if proofs:
        yield f"Why do the dice hold? {PHRASES['holds']}", None
    for index, step in enumerate(roll.steps):
        values = asdict(proofs[index]) if proofs else {}
        yield f"  Step {index + 1}", "dim"
        for name, value in (values | {"seed": step.seed}).items():
            yield f"    {name:8}{value}", "dim"


def _genuine(record: Record) -> Line:
    shown = roll_shown(record)
    if shown and not any(step.dice for step in shown.roll.steps):
        return "GENUINE: the server signed this, but it drew no dice for it.", "bold yellow"
    if shown:
        return "GENUINE: the server signed this, and these are the dice of its seed.", "bold green"
    text = "GENUINE: the server signed this."
    if isinstance(record, SealedRecord):
        text += " The roll is sealed, so its dice were not checked."
    return text, "bold green"


@contextmanager
def _verdict(as_json: bool) -> Iterator[None]:
    """A bad receipt is these commands' answer, and not their failure."""
    try:
        yield
    except VerificationError as fault:
        if as_json:
            say_json({"ok": False, "code": fault.code, "record": None, "text": str(fault)})
        else:
            heading = _HEADINGS.get(fault.reason or "") or _HEADINGS.get(fault.code)
            say(f"{heading or 'DOES NOT HOLD'} ({fault.code})", "bold red")
            for line in (fault, *getattr(fault, "__notes__", ())):
                say(line)
            if fault.code in ("malformed", "bad_signature", "bad_opening"):
                say("To see the table's own copy of entry N: rollseal replay --seq N --invite ...")
        raise typer.Exit(1) from None


def _print_verdict(facts: dict[str, object], lines: list[Line], as_json: bool) -> None:
    if as_json:
        say_json({"ok": True, "code": None, **facts, "story": [text for text, _ in lines]})
    else:
        for line in lines:
            say(*line)


def _given(words: list[str], invite: str | None) -> str:
    """What was pasted or, for a short link, the receipt that it stands for."""
    text = pasted(" ".join(words))
    if "#entry=" not in tidy(text):
        return text
    if not ((link := _SHORT_LINK.search(tidy(text))) and link[3]):
        raise InputError("This link was cut short. Copy the whole of it.")
    if invite is None:
        raise InputError("A short link holds no receipt. Add your --invite, to fetch it.")
    with rollseal.connect_blocking(invite) as table:
        if table.table and table.table.id != link[1]:
            raise InputError(
                "This link is for another table than your invite, perhaps on another server. "
                "Open it there, in a browser."
            )
        receipt = entry_at(table, int(link[2])).receipt
    if tag_of(receipt) != link[3]:
        raise InputError("This link is not for an entry that your invite's table holds.")
    return receipt


def _fetch(seq: int, invite: str | None) -> str:
    if invite is None:
        raise InputError("--seq needs --invite, to fetch the entry from the table.")
    with rollseal.connect_blocking(invite) as table:
        return entry_at(table, seq).receipt
