"""`rollseal serve`, `backup` and `migrate`."""

import asyncio
import gc
import logging
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rollseal.invites import is_local
from rollseal.text import count
from rollseal_server.cli.options import DEFAULT_DATA, Data
from rollseal_server.cli.output import say
from rollseal_server.cli.restarting import options_in_use, serve_command
from rollseal_server.ledger.restores import BEHIND
from rollseal_server.settings import Settings
from rollseal_server.stores import backups

if TYPE_CHECKING:
    from rollseal_server.server import Running

log = logging.getLogger("rollseal_server")

_YOUNG_OBJECTS = 20_000
"""More than a commit's worth, so that the collector seldom walks objects that are about to go."""

_DATABASE = typer.Option(
    "--database",
    envvar="ROLLSEAL_DATABASE",
    metavar="URL",
    help="postgresql://… or sqlite:///PATH.",
)


def serve(
    context: typer.Context,
    data: Data = DEFAULT_DATA,
    host: Annotated[
        str, typer.Option(envvar="ROLLSEAL_HOST", help="0.0.0.0 lets other machines connect.")
    ] = Settings.host,
    port: Annotated[int, typer.Option(envvar="ROLLSEAL_PORT", min=0, max=65535)] = Settings.port,
    database: Annotated[str | None, _DATABASE] = None,
    public_url: Annotated[
        str | None,
        typer.Option(envvar="ROLLSEAL_PUBLIC_URL", metavar="URL", help="Where players reach it."),
    ] = None,
    rate_limit: Annotated[
        int,
        typer.Option(
            envvar="ROLLSEAL_RATE_LIMIT", min=0, help="Requests a second a seat; 0 for any."
        ),
    ] = Settings.rate_limit,
    tls_cert: Annotated[
        Path | None, typer.Option(envvar="ROLLSEAL_TLS_CERT", help="A certificate, for https.")
    ] = None,
    tls_key: Annotated[
        Path | None, typer.Option(envvar="ROLLSEAL_TLS_KEY", help="The certificate's private key.")
    ] = None,
    restored: Annotated[
        bool,
        typer.Option(
            "--restored", envvar="ROLLSEAL_RESTORED", help="This ledger is an older copy."
        ),
    ] = False,
    no_links: Annotated[
        bool,
        typer.Option(
            "--no-links", envvar="ROLLSEAL_NO_LINKS", help="Keep invites out of a service's log."
        ),
    ] = False,
) -> None:
    """Run the server. The first start sets everything up, and prints the GM's invite."""
    settings = Settings(
        data=data,
        host=host,
        port=port,
        database=database,
        public_url=public_url,
        rate_limit=rate_limit,
        tls_cert=tls_cert,
        tls_key=tls_key,
        restored=restored,
        host_token=os.environ.get("ROLLSEAL_HOST_TOKEN", "").strip(),
    )
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    serving = _serve(settings, not no_links, options_in_use(context))
    if sys.platform == "win32":
        asyncio.run(serving)
    else:
        import resource

        import uvloop

        # Each connection is an open file, and the usual limit is 1,024.
        with suppress(ValueError, OSError):
            most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        uvloop.run(serving)


async def _serve(settings: Settings, links: bool, options: dict[str, object]) -> None:
    from rollseal_server.server import running  # Slow to import, for commands that only roll.

    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        # Not the loop's own handlers, which Windows lacks.
        signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(stop.set))
    async with running(settings) as server:
        if server.node.was_behind:
            log.error(BEHIND)
        if server.node.was_copy:
            log.warning("Restored from a copy: old tickets are void, and each ledger has a notice.")
        # What start-up made lives for ever, so spare the collector from walking it again and again.
        gc.freeze()
        gc.set_threshold(_YOUNG_OBJECTS)
        _greet(server, links)
        if is_local(server.url):
            _advise_on_letting_players_in(settings, options)
        say("Press Ctrl-C to stop.")
        await stop.wait()
    log.info("Stopped. Every roll is saved.")


def _greet(server: "Running", links: bool) -> None:
    node = server.node
    say(f"Rollseal is running at {server.url}", "bold green")
    say(f"Its data is in {node.settings.data.resolve()}")
    if node.first_token:
        say("There was no ledger yet, so this is a new one.")
    say(f"Its public key is {node.keys.public.hex()}")
    if links and node.first_token:
        say()
        say("The GM's invite. Open it in a browser to roll and to invite your players.")
        say("Save it: it is shown only this once, and whoever has it is the GM.")
        say(f"  {server.invite(node.first_token)}", "bold")
    if links:
        say()
        say("The host's link. Keep it private: it makes tables, and invites for any seat.")
        say(f"  {server.invite(node.host_token)}")
    say()


def _advise_on_letting_players_in(settings: Settings, options: dict[str, object]) -> None:
    if settings.public_url or settings.listens_everywhere:
        say("These links work only on this computer. For players, start again with its address:")
        change = {"--public-url": "http://ADDRESS:PORT"}
    else:
        say("Only this computer can connect. To let players in, start again with:")
        change = {"--host": "0.0.0.0"}
    say(f"  {serve_command(options | change)}")


def backup(
    destination: Annotated[Path, typer.Argument(metavar="DEST", help="A new folder.")],
    data: Data = DEFAULT_DATA,
    database: Annotated[str | None, _DATABASE] = None,
) -> None:
    """Copy the ledger and the secret. The server may be running."""
    entries = backups.back_up(Settings(data=data, database=database), destination)
    say(f"Saved {count(entries, 'entry', 'entries')} and the secret. Keep the folder private.")
    say("To restore it, start with your usual options, but this --data:")
    say(f"  {serve_command({'--data': destination})}")


def migrate(
    context: typer.Context, database: Annotated[str, _DATABASE], data: Data = DEFAULT_DATA
) -> None:
    """Copy a stopped server's SQLite ledger into an empty PostgreSQL database."""
    entries = asyncio.run(backups.migrate(data, database))
    say(f"Copied {count(entries, 'entry', 'entries')}. Every node needs the secret in {data}.")
    say("From now on, start with your usual options, and these:")
    say(f"  {serve_command(options_in_use(context))}")
