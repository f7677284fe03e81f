"""`rollseal verify` and `rollseal replay`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import asdict

import rollseal
from rollseal import Fate, InputError, Proof, Record, Roll, SealedRecord, VerificationError
from rollseal.engine.odds import likelihood
from rollseal.engine.rolls import bare_dice
from rollseal.inputs.pasting import tidy, unwrap
from rollseal.ledger.excerpts import Excerpt
from rollseal.ledger.fates import fate_of
from rollseal.ledger.proofs import examine_pasted, read_proof
from rollseal.ledger.receipts import Examined
from rollseal.ledger.records import roll_shown
from rollseal.ledger.signatures import tag_of
from rollseal.protocol.parts import Section
from rollseal.wording.phrases import PHRASES
from rollseal_server.cli.command_lines import program
from rollseal_server.cli.consulting import consult, entry_at
from rollseal_server.cli.inputs import open_text, pasted
from rollseal_server.cli.ledger_files import excerpt_of, receipts_in
from rollseal_server.cli.options import (
    DataForKey,
    Json,
    Key,
    LedgerOption,
    OptionalInvite,
)
from rollseal_server.cli.output import say, say_json
from rollseal_server.cli.trust import trusted_key
from rollseal_server.reports.sections import odds_of, rules_of, sections_of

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
    metavar="RECEIPT",
    help="A receipt or a roll's link, in quotes; a file with one, or a proof; or - to paste it.",
)


def verify(
    context: typer.Context,
    receipt: Annotated[list[str], _RECEIPT],
    key: Key = None,
    invite: OptionalInvite = None,
    data: DataForKey = None,
    as_json: Json = False,
) -> None:
    """Check that a roll's receipt or proof is genuine.

    Say which server to trust with --invite, --key or --data. Only a short link needs it to be on.
    """
    trusted = trusted_key(context, key, invite, data)
    with _verdict(as_json):
        entry, excerpt = _verified(_given(receipt, invite, None), trusted)
        record, fate = entry.readable(), fate_of(entry, excerpt)
    if as_json:
        say_json({"ok": True, "code": None, "text": str(record), **_facts(record, fate)})
        return
    say(*_heading(fate))
    say(f"Entry {fate.record.seq}: {fate.record}")
    if shown := roll_shown(fate.record):
        say(bare_dice(shown.roll))
    for section in sections_of(fate):
        if section.name in ("standing", "steering", "limits"):
            say(" ".join((section.question, *section.lines)))
    if excerpt.source == "receipt" and (fate.message or (entry.step() and not fate.cut)):
        say(*_ask_the_ledger())


def replay(
    context: typer.Context,
    receipt: Annotated[list[str] | None, _RECEIPT] = None,
    seq: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="A roll's #number, with --invite or --ledger."),
    ] = None,
    ledger: LedgerOption = None,
    key: Key = None,
    invite: OptionalInvite = None,
    data: DataForKey = None,
    as_json: Json = False,
) -> None:
    """Check a roll's receipt or proof, and then explain the roll step by step.

    It also takes the JSON of a roll that was made with no table.
    """
    if bool(receipt) == (seq is not None):
        raise InputError(
            "Give either a receipt or a proof, or an entry's number with --seq, "
            "and --invite or --ledger."
        )
    with _verdict(as_json):
        text = _given(receipt, invite, ledger) if receipt else None
        if text is not None and (local := _local_roll(text)):
            _replay_local(local, as_json)
            return
        if text is None and ledger is None:
            text = _fetch(seq or 0, invite)
        trusted = trusted_key(context, key, invite, data)
        if ledger:
            entry, excerpt = _in_ledger(ledger, trusted, text, seq)
        else:
            entry, excerpt = _verified(text or "", trusted)
        record, fate = entry.readable(), fate_of(entry, excerpt)
        if text and invite and not ledger:
            fate = consult(invite, text, fate)
    lines = [_heading(fate), *_lines(sections_of(fate))]
    if shown := roll_shown(fate.record):
        lines += [*_lines(odds_of(likelihood(shown.roll))), *_provenance(shown.roll, shown.proofs)]
    if excerpt.source == "receipt" and fate.message and not invite:
        lines += [("", None), _ask_the_ledger()]
    _print_verdict(_facts(record, fate), lines, as_json)


def _ask_the_ledger() -> Line:
    return f"To ask the ledger: {program()} replay, with --invite or --ledger.", "dim"


def _local_roll(text: str) -> Roll | None:
    unfenced = text.strip("` \r\n").removeprefix("json").lstrip()
    is_local = unfenced.startswith("{") and '"receipt"' not in text
    return rollseal.replay(rollseal.from_json(unfenced)) if is_local else None


def _replay_local(roll: Roll, as_json: bool) -> None:
    warning = "This roll replays, but nobody signed it: whoever made it could pick the seed."
    rules = _lines([rules_of(roll), *odds_of(likelihood(roll))])
    _print_verdict({"roll": roll}, [(warning, "bold yellow"), *rules, *_provenance(roll)], as_json)


def _verified(text: str, key: bytes) -> tuple[Examined, Excerpt]:
    entry, excerpt = examine_pasted(text, key)
    return _checked_in_full(entry), excerpt


def _in_ledger(
    path: Path, key: bytes, text: str | None, seq: int | None
) -> tuple[Examined, Excerpt]:
    """An export's entry. If it is given as a proof or a receipt, the export must hold all that."""
    holding: Sequence[str] = ()
    if text is not None:
        seq = _verified(text, key)[0].readable().seq
        holding = proof.receipts if (proof := read_proof(text)) else [text]
    excerpt = excerpt_of(path, key, seq=seq, holding=holding)
    return _checked_in_full(excerpt.entries[seq or 0]), excerpt


def _checked_in_full(entry: Examined) -> Examined:
    """Raise for a roll whose rules are not installed, with a note that still tells its dice."""
    record = entry.readable()
    if entry.unsupported:
        entry.unsupported.add_note(f"Entry {record.seq}: {record}")
        raise entry.unsupported
    return entry


def _facts(record: Record, fate: Fate) -> dict[str, object]:
    names = ("superseded", "superseded_by", "revealed_by", "closed_by", "answers", "cut", "limits")
    return {"record": record} | {name: getattr(fate, name) for name in names}


def _heading(fate: Fate) -> Line:
    return _SUPERSEDED if fate.superseded and not fate.is_accepted else _genuine(fate.record)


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
    """Print a fault as the verdict. A bad receipt is these commands' answer, not their failure."""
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
                say(f"To see the table's copy of entry N: {program()} replay --seq N --invite ...")
            if fault.reason == "cut_short":
                say(f"A chat cuts long messages. Attach a proof: {program()} proof --seq N ...")
        raise typer.Exit(1) from None


def _print_verdict(facts: dict[str, object], lines: list[Line], as_json: bool) -> None:
    if as_json:
        say_json({"ok": True, "code": None, **facts, "story": [text for text, _ in lines]})
    else:
        for line in lines:
            say(*line)


def _given(words: list[str], invite: str | None, ledger: Path | None) -> str:
    """What was pasted or, for a short link, the receipt that it stands for."""
    text = pasted(" ".join(words))
    if "#entry=" not in tidy(text) or read_proof(text):
        return text
    if not ((link := _SHORT_LINK.search(tidy(text))) and link[3]):
        raise InputError("This link was cut short. Copy the whole of it.")
    if ledger:
        return _tagged(link[3], ledger)
    if invite is None:
        raise InputError(
            "A short link holds no receipt. Add your --invite, to fetch it; "
            "or replay it with an export as --ledger."
        )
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


def _tagged(tag: str, ledger: Path) -> str:
    with open_text(str(ledger.absolute())) as file:
        for receipt in map(unwrap, receipts_in(file.lines)):
            if tag_of(receipt) == tag:
                return receipt
    raise InputError(f"This link is not for an entry that {ledger} holds.")


def _fetch(seq: int, invite: str | None) -> str:
    if invite is None:
        raise InputError(
            "--seq needs --invite, to fetch the entry from the table, or an export as --ledger."
        )
    with rollseal.connect_blocking(invite) as table:
        return entry_at(table, seq).receipt
