"""`rollseal call`, `answer`, `close` and `calls`."""

from collections.abc import Sequence
from typing import Annotated

import typer

import rollseal
from rollseal import (
    BlockingClient,
    CallRecord,
    InputError,
    RollRecord,
    Standings,
)
from rollseal.engine.scoring import follow_ups_of
from rollseal.ledger.excerpts import Excerpt
from rollseal.ledger.standings import standings_of
from rollseal.local import admitted
from rollseal.wording.phrases import PHRASES
from rollseal.wording.text import count, decimal, listing, set_apart
from rollseal_server.cli.consulting import consult, entry_at, require_latest
from rollseal_server.cli.ledger_files import excerpt_of
from rollseal_server.cli.options import (
    ActorOption,
    CutOption,
    DataForKey,
    Json,
    Key,
    LabelOption,
    LedgerOption,
    OptionalInvite,
    RequiredInvite,
    VisibilityOption,
)
from rollseal_server.cli.output import say, say_entry, say_json, say_table
from rollseal_server.cli.partial_checks import read_settled, with_flags
from rollseal_server.cli.roll_commands import for_visibility, roll_at_table
from rollseal_server.cli.sitting import playing
from rollseal_server.cli.trust import trusted_key

_Data = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="A value for a formula's @ name. May be repeated."),
]


def call(
    context: typer.Context,
    check: Annotated[
        str, typer.Argument(help="A formula, JSON, or a kind followed by any of its flags.")
    ],
    invite: RequiredInvite,
    seat: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Who is to roll. Repeat it. By default, every player."),
    ] = None,
    label: LabelOption = "",
    target: Annotated[int | None, typer.Option(help="The score to reach.")] = None,
    hidden: Annotated[
        bool, typer.Option("--hidden", help="Keep the target from players until the close.")
    ] = False,
    data: _Data = None,
    as_json: Json = False,
) -> None:
    """Call for a roll, and set the terms that are yours to set. For GMs."""
    settled = with_flags(read_settled(check), context.args, data)
    if hidden and target is None:
        raise InputError("--hidden needs a --target to hide.")
    with rollseal.connect_blocking(invite) as table:
        seats = _seat_ids(table, seat)
        entry = table.call(settled, seats=seats, label=label, target=target, hidden=hidden)
    say_entry(entry, as_json)
    if not as_json:
        say(f"To answer: rollseal answer {entry.seq} --invite ...", "dim")


def answer(
    context: typer.Context,
    seq: Annotated[int, typer.Argument(min=1, help="The call's number, or your latest step's.")],
    invite: RequiredInvite,
    actor: ActorOption = "",
    visibility: VisibilityOption = "public",
    follow_up: Annotated[int, typer.Option(min=1, help="Which, if a roll earned several.")] = 1,
    data: _Data = None,
    cut: CutOption = None,
    as_json: Json = False,
) -> None:
    """Answer a call, or take your roll's follow-up. After SEQ, give the flags that it left open."""
    with playing(invite) as table:
        entry = entry_at(table, seq)
        match entry.record:
            case CallRecord() as called:
                label, settled = called.label, dict(called.check)
            case RollRecord() as source if source.seat == table.seat:
                require_latest(consult(invite, entry.receipt, rollseal.Fate(source)))
                earned = follow_ups_of(source.roll) or ()
                if follow_up > len(earned):
                    raise InputError(f"Entry {seq} earned {count(len(earned), 'follow-up')}.")
                taken = earned[follow_up - 1]
                label, settled, actor = taken.caption, dict(taken.check), actor or source.actor
            case _:
                raise InputError(f"Entry {seq} is not a call, or a roll of yours that you can see.")
        check = admitted(with_flags(settled, context.args, data))[1]
        check = for_visibility(table, check, visibility, settled)
        rolled = table.roll(
            check, label=label, actor=actor, visibility=visibility, cut=cut, answers=seq
        )
        roll_at_table(table, rolled, as_json, cut=cut)


def close(
    seq: Annotated[int, typer.Argument(min=1, help="The number of the call or the roll.")],
    invite: RequiredInvite,
    as_json: Json = False,
) -> None:
    """End a call and show its hidden target, or end a roll's choices. For GMs."""
    with rollseal.connect_blocking(invite) as table:
        say_entry(table.close_entry(seq), as_json)
        if not as_json and isinstance(entry_at(table, seq).record, CallRecord):
            _say_standings(table.standings(seq))


def calls(
    context: typer.Context,
    seq: Annotated[
        int | None, typer.Argument(min=1, help="A call's number. By default, every open call.")
    ] = None,
    invite: OptionalInvite = None,
    ledger: LedgerOption = None,
    key: Key = None,
    data: DataForKey = None,
    as_json: Json = False,
) -> None:
    """Rank the answers to calls, and show who is still to roll."""
    excerpt = ledger and excerpt_of(ledger, trusted_key(context, key, invite, data), seq=seq)
    if excerpt:
        found = _standings_in(excerpt, seq)
    elif invite:
        found = _standings_at(invite, seq)
    else:
        raise InputError("Give your invite with --invite, or an export with --ledger.")
    if as_json:
        say_json(found)
        return
    for standings in found:
        _say_standings(standings)
    if not found:
        say("No call is open.")
    if excerpt:
        say(rollseal.Limit("end", excerpt.ledger.head.seq), "dim")


def _standings_at(invite: str, seq: int | None) -> list[Standings]:
    with rollseal.connect_blocking(invite) as table:
        if seq and not isinstance(entry_at(table, seq).record, CallRecord):
            raise _not_a_call(seq)
        return [table.standings(each) for each in ([seq] if seq else table.open_calls())]


def _standings_in(excerpt: Excerpt, seq: int | None) -> list[Standings]:
    known = excerpt.ledger.calls
    if seq and not known.call_at(seq):
        raise _not_a_call(seq)
    seqs = [seq] if seq else [each for each in excerpt.entries if not known.close_of(each)]
    return [standings_of(call, excerpt.ledger) for call in map(known.call_at, seqs) if call]


def _not_a_call(seq: int) -> InputError:
    return InputError(f"Entry {seq} is not a call. Leave it out, to see the open calls.")


def _say_standings(standings: Standings) -> None:
    say(f"#{standings.call.seq} {standings.call}", "bold")
    if standings.call.digest and standings.target is not None:
        unmoved = PHRASES["unmoved"].format(seq=standings.call.seq)
        proof = unmoved if standings.closed_by else "Only GMs are told that."
        say(f"The hidden target is {standings.target}. {proof}")
    if standings.answers:
        say_table(["Rank", "Score", "Target", "Entry", "Roll"], map(_row, standings.answers))
    if names := [set_apart(seat.name) for seat in standings.waiting]:
        say(f"{'Never answered' if standings.closed_by else 'Still to roll'}: {listing(names)}.")
    for declared in standings.stopped:
        say(f"Stopped by the close: #{declared.seq} {declared}")
    if standings.closed_by:
        say(f"Closed by entry {standings.closed_by}.", "dim")


def _row(answer: rollseal.Answer) -> list[object]:
    verdict = {True: "reached", False: "missed", None: ""}[answer.reached]
    score = "" if answer.score is None else decimal(answer.score)
    return [answer.rank or "", score, verdict, f"#{answer.record.seq}", answer.record]


def _seat_ids(table: BlockingClient, names: Sequence[str] | None) -> list[str]:
    seats = table.seats()
    if not names:
        if players := [each.id for each in seats if each.role == "player" and not each.revoked]:
            return players
        raise InputError("This table has no players. Say who is to roll with --seat.")
    ids = {key.casefold(): each.id for each in seats for key in (each.name, each.id)}
    if unknown := [name for name in names if name.casefold() not in ids]:
        known = listing((set_apart(each.name) for each in seats), "or")
        raise InputError(f"--seat is {set_apart(unknown[0])}, but must be {known}.")
    return [ids[name.casefold()] for name in names]
