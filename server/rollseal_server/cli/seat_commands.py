"""`rollseal table` and `rollseal seat`."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import typer
from msgspec import UNSET

import rollseal
from rollseal import BlockingClient, InputError, Invited, SeatStatus, Table
from rollseal.ledger.records import SeatRole
from rollseal.protocol.invites import Invite, is_local
from rollseal.wording.text import listing
from rollseal_server.cli import join_commands
from rollseal_server.cli.command_lines import program
from rollseal_server.cli.exporting import export
from rollseal_server.cli.options import Json, RequiredInvite
from rollseal_server.cli.output import is_interactive, say, say_json, say_table
from rollseal_server.cli.picking import pick
from rollseal_server.cli.sitting import seated

table_app = typer.Typer(
    no_args_is_help=True, help="Make, rename and delete tables, and show a join link."
)
seat_app = typer.Typer(
    no_args_is_help=True, help="Add players, let newcomers in, and take invites back."
)

_Name = Annotated[list[str], typer.Argument(metavar="NAME", help="The name to give it.")]
_SeatName = Annotated[str, typer.Argument(metavar="SEAT", help="The seat's name or id.")]
_WhichTable = Annotated[
    str | None,
    typer.Option(
        "--table",
        metavar="NAME",
        help="For the host: the table's name or id, if there are several.",
    ),
]


@table_app.command("create")
def create_table(name: _Name, invite: RequiredInvite, as_json: Json = False) -> None:
    """Make a table, and print its GM's invite. For the host."""
    with rollseal.connect_blocking(invite) as client:
        table, gm = client.create_table(" ".join(name).strip())
    _say_made(table, gm, as_json)


@table_app.command("start")
def start_table(
    url: Annotated[str, typer.Argument(metavar="SERVER", help="A community server's address.")],
    name: _Name,
    as_json: Json = False,
) -> None:
    """Start a table on a community server, and print its GM's invite. For anyone."""
    _say_made(*rollseal.start_table_blocking(url, " ".join(name).strip()), as_json)


def _say_made(table: Table, gm: Invited, as_json: bool) -> None:
    if as_json:
        say_json({"table": table, "seat": gm.seat, "role": gm.role, "invite": gm.invite})
    else:
        say(f'Made the table "{table.name}" ({table.id}).')
        if table.expires:
            say(f"Unless it is used, it will be deleted after {table.expires}.")
        _say_invite(gm, as_json, "This is its GM's invite. Whoever has it is the GM.")


@table_app.command("list")
def list_tables(invite: RequiredInvite, as_json: Json = False) -> None:
    """List the server's tables, each with its id, size and last use. For the host."""
    with rollseal.connect_blocking(invite) as client:
        tables = client.tables()
    if as_json:
        say_json({"tables": tables})
    else:
        rows = (
            (each.name, each.id, f"{each.size / 1e6:,.1f}", each.last_used[:10], each.expires or "")
            for each in tables
        )
        say_table(["Table", "Id", "MB", "Last used", "Expires"], rows)


@table_app.command("delete")
def delete_table(
    invite: RequiredInvite,
    table: _WhichTable = None,
    copy: Annotated[
        Path | None, typer.Option(metavar="FILE", help="First save its rolls, secret ones too.")
    ] = None,
    no_copy: Annotated[bool, typer.Option("--no-copy", help="Save nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask whether to go ahead.")] = False,
) -> None:
    """Delete a table and all its rolls for good, after offering a copy. For GMs and the host."""
    if copy and no_copy:
        raise InputError("--copy and --no-copy can't go together.")
    if not (is_interactive() or (yes and (copy or no_copy))):
        raise InputError("Nothing was deleted. Add --yes, and either --copy FILE or --no-copy.")
    with rollseal.connect_blocking(invite) as client:
        if client.role == "player":
            raise InputError("Only a GM or the host can delete a table, and this is a player.")
        chosen = _table(client, table)
        say(f'This deletes "{chosen.name}" ({chosen.id}), with its seats and rolls, for everyone.')
        if not (copy or no_copy) and typer.confirm("Save a copy of its ledger first?", True):
            copy = Path(typer.prompt("In which file?", f"rollseal-{chosen.id}.txt"))
            with suppress(RuntimeError):  # As in a shell, a ~ that is nobody's home stays.
                copy = copy.expanduser()
        if not (yes or typer.confirm("Delete it for good?")):
            say("Nothing was deleted.")
            return
        if copy:
            # The host has no seat from which to read a ledger.
            gm = invite if client.seat else client.invite(client.seats(chosen.id)[0].id).invite
            export(gm, opened=True, output=copy)
            say(f"To audit that copy, give --key {client.key}")
        client.delete_table(chosen.id)
    say("The table has been deleted.")


@table_app.command("rename")
def rename_table(
    name: _Name, invite: RequiredInvite, table: _WhichTable = None, as_json: Json = False
) -> None:
    """Give a table a new name. For its GMs and the host."""
    with rollseal.connect_blocking(invite) as client:
        old = _table(client, table)
        new = client.rename_table(" ".join(name).strip(), old.id)
    if as_json:
        say_json({"table": new})
    else:
        say(f'The table "{old.name}" ({old.id}) is now "{new.name}".')


@table_app.command("configure")
def configure_table(
    invite: RequiredInvite,
    system: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND", help='A game system for forms to offer, or "all". Repeat it.'),
    ] = None,
    dialect: Annotated[
        Literal["foundry", "avrae", "roll20", "none"] | None,
        typer.Option(case_sensitive=False, help="Whose way of writing dice its players use."),
    ] = None,
    table: _WhichTable = None,
    as_json: Json = False,
) -> None:
    """Set or show the game systems that a table offers, and its dialect. For GMs and the host."""
    kinds = [each.strip().lower() for each in system or ()]
    if "all" in kinds and len(set(kinds)) > 1:
        raise InputError("--system all can't go with another --system.")
    with rollseal.connect_blocking(invite) as client:
        new = client.configure_table(
            systems=None if "all" in kinds else kinds or UNSET,
            dialect=None if dialect == "none" else dialect or UNSET,
            table_id=_table(client, table).id,
        )
    if as_json:
        say_json({"table": new})
    else:
        offered = listing(new.systems) if new.systems else "every game system"
        say(f'The table "{new.name}" ({new.id}) offers {offered}.')
        say(f"Its usual dialect is {new.dialect}." if new.dialect else "It has no usual dialect.")


@seat_app.command("create")
def create_seat(
    name: _Name,
    invite: RequiredInvite,
    role: Annotated[
        SeatRole, typer.Option(case_sensitive=False, help="Whom it is for.")
    ] = "player",
    as_json: Json = False,
) -> None:
    """Add a player or another GM to your table, and print their invite. For GMs."""
    with rollseal.connect_blocking(invite) as client:
        invited = client.create_seat(" ".join(name).strip(), role)
    _say_invite(invited, as_json)


@seat_app.command("list")
def list_seats(invite: RequiredInvite, table: _WhichTable = None, as_json: Json = False) -> None:
    """List a table's seats."""
    with rollseal.connect_blocking(invite) as client:
        seats = _seats(client, table)
    if as_json:
        say_json({"seats": seats})
    else:
        rows = ((seat.name, seat.role, seat.id, _state(seat)) for seat in seats)
        say_table(["Seat", "Role", "Id", ""], rows)


@seat_app.command("invite")
def invite_seat(
    seat: _SeatName, invite: RequiredInvite, table: _WhichTable = None, as_json: Json = False
) -> None:
    """Print one more invite for a seat, such as when one is lost. Older ones keep working."""
    with rollseal.connect_blocking(invite) as client:
        invited = client.invite(pick("seat", seat, _seats(client, table)).id)
    _say_invite(invited, as_json)


@seat_app.command("revoke")
def revoke_seat(seat: _SeatName, invite: RequiredInvite, table: _WhichTable = None) -> None:
    """Stop all of a seat's invites from working. Its rolls are kept."""
    with rollseal.connect_blocking(invite) as client:
        found = pick("seat", seat, _seats(client, table))
        client.revoke_seat(found.id)
    say(f'No invite of {found.name} works now. "{program()} seat invite" makes a new one.')


@seat_app.command("link")
def my_link(
    invite: RequiredInvite,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Take this link's secret in place of this computer's."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Print "My link". Open it on your other devices, so that they know your rolls as yours."""
    if replace and Invite.parse(invite).own is None:
        raise InputError("--replace takes My link from another device, but this is a plain invite.")
    with seated(invite, replace_own=replace) as client:
        link = client.my_link
    if link is None:
        raise InputError("Only a seat has My link, and this is the host's link.")
    if as_json:
        say_json({"link": link})
    else:
        say("Open this on your own devices. Show it to nobody, not even the GM.")
        say(link, "bold")


def _state(seat: SeatStatus) -> str:
    return "revoked" if seat.revoked else "connected" if seat.connected else ""


table_app.command("link")(join_commands.join_link)
seat_app.command("waiting")(join_commands.list_newcomers)
seat_app.command("admit")(join_commands.admit)
seat_app.command("turn-away")(join_commands.turn_away)


def _table(client: BlockingClient, wanted: str | None) -> Table:
    tables: Sequence[Table] = [client.table] if client.table else client.tables()
    return tables[0] if wanted is None and len(tables) == 1 else pick("--table", wanted, tables)


def _seats(client: BlockingClient, table: str | None) -> Sequence[SeatStatus]:
    return client.seats(_table(client, table).id)


def _say_invite(invited: Invited, as_json: bool, advice: str = "") -> None:
    if as_json:
        say_json(invited)
    else:
        if is_local(invited.invite):
            say("This invite's address works only on the server's own computer.", "yellow")
        name = invited.seat.name
        say(advice or f"Send this invite to {name} only. Whoever has it can roll from that seat.")
        say(invited.invite, "bold")
