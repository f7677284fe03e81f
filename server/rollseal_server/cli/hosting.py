"""`rollseal serve`, `backup` and `migrate`."""

import asyncio
import gc
import logging
import os
import signal
import sys
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rollseal.protocol.invites import is_local
from rollseal.wording.text import count
from rollseal_server.cli import community_options
from rollseal_server.cli.browser import has_desktop, opened_in_browser
from rollseal_server.cli.links import chosen_host_token, say_links
from rollseal_server.cli.options import DATABASE, Data, Database, PublicUrl
from rollseal_server.cli.output import say
from rollseal_server.cli.restarting import command_line, options_in_use
from rollseal_server.ledger.epochs import BEHIND
from rollseal_server.settings import COMMUNITY_TABLE_LIMIT, LOOPBACK, TABLE_LIMIT, Settings
from rollseal_server.stores import backups

if TYPE_CHECKING:
    from rollseal_server.server import Running
    from rollseal_server.sockets.home_network import HomeNetwork

log = logging.getLogger("rollseal_server")

_YOUNG_OBJECTS = 20_000
"""More than a commit's worth, so that the collector seldom walks objects that are about to go."""


def serve(
    context: typer.Context,
    data: Data,
    host: Annotated[
        str | None,
        typer.Option(
            envvar="ROLLSEAL_HOST",
            show_default=LOOPBACK,
            help="0.0.0.0 lets other machines connect.",
        ),
    ] = None,
    port: Annotated[int, typer.Option(envvar="ROLLSEAL_PORT", min=0, max=65535)] = Settings.port,
    database: Database = None,
    public_url: PublicUrl = None,
    rate_limit: Annotated[
        int,
        typer.Option(
            envvar="ROLLSEAL_RATE_LIMIT", min=0, help="Requests a second a seat; 0 for any."
        ),
    ] = Settings.rate_limit,
    table_limit: Annotated[
        int | None,
        typer.Option(
            envvar="ROLLSEAL_TABLE_LIMIT",
            min=0,
            metavar="MB",
            help="A table's size; 0 for any.",
            show_default=f"{TABLE_LIMIT}, or {COMMUNITY_TABLE_LIMIT} with --community",
        ),
    ] = None,
    community: community_options.Community = False,
    run_by: community_options.RunBy = None,
    tables_per_address: community_options.TablesPerAddress = Settings.tables_per_address,
    tables_per_day: community_options.TablesPerDay = Settings.tables_per_day,
    max_tables: community_options.MaxTables = Settings.max_tables,
    expire_after: community_options.ExpireAfter = Settings.expire_after,
    trust_proxy: community_options.TrustProxy = None,
    tls_cert: Annotated[
        Path | None, typer.Option(envvar="ROLLSEAL_TLS_CERT", help="A certificate, for https.")
    ] = None,
    tls_key: Annotated[
        Path | None, typer.Option(envvar="ROLLSEAL_TLS_KEY", help="The certificate's private key.")
    ] = None,
    restored: Annotated[
        bool,
        typer.Option(
            "--restored", envvar="ROLLSEAL_RESTORED", help="Tell each table of a restore."
        ),
    ] = False,
    no_links: Annotated[
        bool,
        typer.Option(
            "--no-links", envvar="ROLLSEAL_NO_LINKS", help="Show no links, even in a terminal."
        ),
    ] = False,
    no_browser: Annotated[
        bool,
        typer.Option(
            "--no-browser", envvar="ROLLSEAL_NO_BROWSER", help="Don't open the GM's table."
        ),
    ] = False,
    metrics: Annotated[
        bool,
        typer.Option("--metrics", envvar="ROLLSEAL_METRICS", help="Serve /metrics to anyone."),
    ] = False,
) -> None:
    """Run the server. The first start sets it up. In a terminal, it opens the GM's table."""
    settings = Settings(
        data=data,
        host=host,
        port=port,
        database=database,
        public_url=public_url,
        rate_limit=rate_limit,
        table_limit=table_limit,
        community=community,
        run_by=run_by,
        tables_per_address=tables_per_address,
        tables_per_day=tables_per_day,
        max_tables=max_tables,
        expire_after=expire_after,
        trust_proxy=trust_proxy,
        tls_cert=tls_cert,
        tls_key=tls_key,
        restored=restored,
        metrics=metrics,
        host_token=chosen_host_token(),
    )
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    # Output that goes anywhere but a terminal ends up in a log.
    shows_links = sys.stdout.isatty() and not no_links
    opens_browser = shows_links and not no_browser and os.isatty(0) and has_desktop()
    serving = _serve(settings, shows_links, opens_browser, options_in_use(context))
    if sys.platform == "win32":
        import winloop

        # asyncio's own loop closes the listener for good if a connection is reset during accept.
        winloop.run(serving)
    else:
        import resource

        import uvloop

        # Each connection is an open file, and the usual limit is 1,024.
        with suppress(ValueError, OSError):
            most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        uvloop.run(serving)


async def _serve(
    settings: Settings, shows_links: bool, opens_browser: bool, options: dict[str, object]
) -> None:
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
        _greet(server, shows_links, options)
        if server.node.home_network.is_open:
            _tell_of_home_network(server.node.home_network)
        elif is_local(server.url):
            _advise_on_letting_players_in(settings, options)
        say("Press Ctrl-C to stop.")
        invite = server.invite(server.node.first_token or server.node.host_token)
        with opened_in_browser(invite) if opens_browser else nullcontext():
            await stop.wait()
    log.info("Stopped. Every roll is saved.")


def _greet(server: "Running", shows_links: bool, options: dict[str, object]) -> None:
    node = server.node
    say(f"Rollseal is running at {server.url}", "bold green")
    say(f"Its data is in {node.settings.data.resolve()}")
    if node.is_new:
        say("There was no ledger yet, so this is a new one.")
    say(f"Its public key is {node.keys.public.hex()}")
    community_options.say_terms(node.settings)
    say()
    if shows_links:
        say_links(
            node.first_token and server.invite(node.first_token), server.invite(node.host_token)
        )
    else:
        where = {flag: value for flag, value in options.items() if flag in ("--data", "--database")}
        say("To see the GM's invite and the host's link, which are passwords, run:")
        say(f"  {command_line('links', where)}")
    say()


def _tell_of_home_network(home: "HomeNetwork") -> None:
    if home.url:
        say(f"Your home network is let in, at {home.url}", "bold")
    else:
        say("Your home network is let in, but this computer can't listen on one just now.", "bold")
    say('To undo that, press "Invite players" at your table, and then "Shut it out again".')


def _advise_on_letting_players_in(settings: Settings, options: dict[str, object]) -> None:
    if settings.public_url or settings.listens_everywhere:
        say("These links work only on this computer. For players, start again with its address:")
        change = {"--public-url": "http://ADDRESS:PORT"}
    else:
        say("Only this computer can connect.")
        if settings.may_let_in_home_network:
            say('To let players in, press "Invite players", and then "Let in my home network".')
            return
        say("To let players in, start again with:")
        change = {"--host": "0.0.0.0"}
    say(f"  {command_line('serve', options | change)}")


def backup(
    destination: Annotated[Path, typer.Argument(metavar="DEST", help="A new folder.")],
    data: Data,
    database: Database = None,
) -> None:
    """Copy the ledger and the secret. The server may be running."""
    entries = backups.back_up(Settings(data=data, database=database), destination)
    say(f"Saved {count(entries, 'entry', 'entries')} and the secret. Keep the folder private.")
    say("To restore it, start with your usual options, but this --data:")
    say(f"  {command_line('serve', {'--data': destination})}")


def migrate(context: typer.Context, database: Annotated[str, DATABASE], data: Data) -> None:
    """Copy a stopped server's SQLite ledger into an empty PostgreSQL database."""
    entries = asyncio.run(backups.migrate(data, database))
    say(f"Copied {count(entries, 'entry', 'entries')}. Every node needs the secret in {data}.")
    say("From now on, start with your usual options, and these:")
    say(f"  {command_line('serve', options_in_use(context))}")
