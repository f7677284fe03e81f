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
from rollseal.wording.text import count, listing
from rollseal_server.cli import serve_options
from rollseal_server.cli.browser import has_desktop, opened_in_browser
from rollseal_server.cli.command_lines import command_line, options_in_use
from rollseal_server.cli.links import chosen_host_token, say_links
from rollseal_server.cli.options import DATABASE, Data, Database, PublicUrl, folder
from rollseal_server.cli.output import say
from rollseal_server.ledger.epochs import BEHIND
from rollseal_server.settings import Settings
from rollseal_server.stores import backups

if TYPE_CHECKING:
    from rollseal_server.server import Running
    from rollseal_server.sockets.home_network import HomeNetwork

log = logging.getLogger("rollseal_server")

_YOUNG_OBJECTS = 20_000
"""The collector's threshold. Over a commit's worth, so it seldom walks what is about to go."""

_ONLY_FOR_A_COMMUNITY = "--run-by", "--tables-per-address", "--tables-per-day", "--max-tables"


def serve(
    context: typer.Context,
    data: Data,
    database: Database = None,
    public_url: PublicUrl = None,
    no_browser: serve_options.NoBrowser = False,
    no_links: serve_options.NoLinks = False,
    restored: serve_options.Restored = False,
    host: serve_options.Host = None,
    port: serve_options.Port = Settings.port,
    tls_cert: serve_options.TlsCert = None,
    tls_key: serve_options.TlsKey = None,
    trust_proxy: serve_options.TrustProxy = None,
    rate_limit: serve_options.RateLimit = Settings.rate_limit,
    table_limit: serve_options.TableLimit = None,
    metrics: serve_options.Metrics = False,
    community: serve_options.Community = False,
    run_by: serve_options.RunBy = None,
    tables_per_address: serve_options.TablesPerAddress = Settings.tables_per_address,
    tables_per_day: serve_options.TablesPerDay = Settings.tables_per_day,
    max_tables: serve_options.MaxTables = Settings.max_tables,
    expire_after: serve_options.ExpireAfter = Settings.expire_after,
) -> None:
    """Start the server, and open the GM's table in your browser.

    A game at home needs none of the options. Leave the window open while you play.
    """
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
            log.warning(
                "Restored from a copy. Any later rolls are gone, and each table has been told. "
                "If a seat was revoked or a join link replaced since, do that again."
            )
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
    _say_community_limits(node.settings, options)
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


def _say_community_limits(settings: Settings, options: dict[str, object]) -> None:
    if settings.community:
        limits = {
            "a day from one address": settings.tables_per_address,
            "a day in all": settings.tables_per_day,
            "at a time": settings.max_tables,
            "MB each": settings.table_megabytes,
        }
        stated = [f"{most:,} {what}" for what, most in limits.items() if most]
        say(f"Anyone may start a table: {f'up to {listing(stated)}' if stated else 'no limits'}.")
        if not settings.run_by:
            say("To tell them who runs this server, add --run-by.")
        if not (settings.trust_proxy or settings.tls_cert):
            say("Behind a proxy, add --trust-proxy, or all visitors count as one address.")
    elif idle := [flag for flag in _ONLY_FOR_A_COMMUNITY if flag in options]:
        say(f"Without --community, only you make tables. So it ignores {listing(idle)}.")
    if settings.expire_after:
        days = count(settings.expire_after, "day")
        say(f"A table that a stranger started is deleted after {days} without use.")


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
    destination: Annotated[
        Path, typer.Argument(metavar="FOLDER", callback=folder, help="A new folder, for the copy.")
    ],
    data: Data,
    database: Database = None,
) -> None:
    """Save a copy of every table, and of the server's secret. The server may be running.

    To restore it, stop the server, copy its files into the data folder, and start again.
    """
    entries = backups.back_up(Settings(data=data, database=database), destination)
    say(f"Saved {count(entries, 'entry', 'entries')} and the secret. Keep the folder private.")
    how = "without --database" if database else "as usual"
    say(f"To restore it, stop the server, copy its files into {data}, and start {how}.")


def migrate(context: typer.Context, database: Annotated[str, DATABASE], data: Data) -> None:
    """Copy a stopped server's tables into an empty PostgreSQL database, for a large server."""
    entries = asyncio.run(backups.migrate(data, database))
    say(f"Copied {count(entries, 'entry', 'entries')}. Keep {data}: the secret is still there.")
    say("From now on, start with your usual options, and these:")
    say(f"  {command_line('serve', options_in_use(context))}")
