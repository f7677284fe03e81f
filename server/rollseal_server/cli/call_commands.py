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
    SeatStatus,
    Standings,
)
from rollseal.engine.scoring import follow_ups_of
from rollseal.ledger.excerpts import Excerpt
from rollseal.ledger.standings import standings_of
from rollseal.local import admitted
from rollseal.values import DialectName
from rollseal.wording.phrases import PHRASES
from rollseal.wording.text import count, decimal, listing, name_key, set_apart
from rollseal_server.cli.command_lines import program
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
    typed,
)
from rollseal_server.cli.output import say, say_entry, say_json, say_table
from rollseal_server.cli.partial_checks import read_settled, with_flags
from rollseal_server.cli.picking import pick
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
        str, typer.Argument(help="A formula, JSON, or a game system and any of its options.")
    ],
    invite: RequiredInvite,
    seat: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Who is to roll. Repeat it. By default, every player."),
    ] = None,
    character: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SEAT=NAME", help="A character that a seat is to roll for. May be repeated."
        ),
    ] = None,
    label: LabelOption = "",
    target: Annotated[int | None, typer.Option(metavar="N", help="The score to reach.")] = None,
    hidden: Annotated[
        bool, typer.Option("--hidden", help="Keep the target from players until the close.")
    ] = False,
    data: _Data = None,
    dialect: Annotated[
        DialectName | None,
        typer.Option(
            case_sensitive=False, help="Whose notation a formula is. By default, the table's."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Ask players for a roll. They fill in whatever you leave out. For GMs."""
    if hidden and target is None:
        raise InputError("--hidden needs a --target to hide.")
    with rollseal.connect_blocking(invite) as table:
        usual = table.table.dialect if table.table else None
        settled = with_flags(read_settled(check, dialect or usual), context.args, data)
        roster = table.seats()
        characters = _characters(roster, character or [])
        seats = [*_seat_ids(roster, seat), *characters]
        entry = table.call(
            settled, seats=seats, label=label, target=target, hidden=hidden, characters=characters
        )
    say_entry(entry, as_json)
    if not as_json:
        say(f"To answer: {program()} answer {entry.seq} --invite ...", "dim")


def answer(
    context: typer.Context,
    seq: Annotated[
        int,
        typer.Argument(min=1, metavar="ENTRY", help="The call's number, or your latest step's."),
    ],
    invite: RequiredInvite,
    actor: ActorOption = "",
    visibility: VisibilityOption = "public",
    follow_up: Annotated[
        int, typer.Option(min=1, metavar="N", help="Which, if a roll earned several.")
    ] = 1,
    data: _Data = None,
    cut: CutOption = None,
    as_json: Json = False,
) -> None:
    """Make a roll that the GM called for, or one that your last roll earned, such as damage.

    After ENTRY, give the game system's options that were left to you, such as --skill 2.
    """
    with playing(invite) as table:
        entry = entry_at(table, seq)
        match entry.record:
            case CallRecord() as called:
                label, settled = called.label, dict(called.check)
                actor = _as_called(called, table, actor)
            case RollRecord() as source if (
                source.seat == table.seat or source.visibility == "blind"
            ):
                if source.visibility == "blind" and not typed(context, "visibility"):
                    visibility = "gm"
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
    seq: Annotated[
        int, typer.Argument(min=1, metavar="ENTRY", help="The number of the call or the roll.")
    ],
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
        int | None,
        typer.Argument(
            min=1, metavar="ENTRY", help="A call's number. By default, every open call."
        ),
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
        return [table.standings(seq)] if seq else list(table.open_standings())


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
    if names := [name for seat in standings.waiting for name in _awaited(standings, seat)]:
        say(f"{'Never answered' if standings.closed_by else 'Still to roll'}: {listing(names)}.")
    for declared in standings.stopped:
        say(f"Stopped by the close: #{declared.seq} {declared}")
    if standings.closed_by:
        say(f"Closed by entry {standings.closed_by}.", "dim")


def _awaited(standings: Standings, seat: rollseal.Seat) -> list[str]:
    name, characters = set_apart(seat.name), standings.waiting_as.get(seat.id, ())
    return [f"{set_apart(each)} ({name})" for each in characters] or [name]


def _row(answer: rollseal.Answer) -> list[object]:
    score = "" if answer.score is None else decimal(answer.score)
    return [answer.rank or "", score, answer.verdict or "", f"#{answer.record.seq}", answer.record]


def _as_called(called: CallRecord, table: BlockingClient, actor: str) -> str:
    """A character's name as the call spells it. If that names only one, it goes without saying."""
    names = called.characters.get(table.seat.id, ()) if table.seat else ()
    if not actor and len(names) == 1:
        return names[0]
    return next((name for name in names if name_key(name) == name_key(actor)), actor)


def _characters(roster: Sequence[SeatStatus], pairs: Sequence[str]) -> dict[str, list[str]]:
    characters: dict[str, list[str]] = {}
    for pair in pairs:
        seat, _, name = map(str.strip, pair.partition("="))
        if not name:
            raise InputError(f"--character is {set_apart(pair)}, but must be SEAT=NAME.")
        characters.setdefault(pick("--character's seat", seat, roster).id, []).append(name)
    return characters


def _seat_ids(roster: Sequence[SeatStatus], names: Sequence[str] | None) -> list[str]:
    if names:
        return [pick("--seat", name, roster).id for name in names]
    if players := [each.id for each in roster if each.role == "player" and not each.revoked]:
        return players
    raise InputError("This table has no players. Say who is to roll with --seat.")
