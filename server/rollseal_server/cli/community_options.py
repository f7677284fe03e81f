"""The options of `rollseal serve` for a server on which anyone may start a table."""

from typing import Annotated, Any

import typer

from rollseal.wording.text import count, listing
from rollseal_server.cli.output import say
from rollseal_server.settings import Settings

_LONGEST_LIFETIME = 36_500


def _option(flag: str, about: str, **more: Any) -> Any:
    variable = f"ROLLSEAL_{flag.removeprefix('--').replace('-', '_').upper()}"
    return typer.Option(flag, envvar=variable, help=about, rich_help_panel="Community", **more)


Community = Annotated[bool, _option("--community", "Let anyone start a table, and be its GM.")]
RunBy = Annotated[str | None, _option("--run-by", "Who runs this server, for its front page.")]
TablesPerAddress = Annotated[
    int, _option("--tables-per-address", "New tables a day from one address; 0 for any.", min=0)
]
TablesPerDay = Annotated[
    int, _option("--tables-per-day", "New tables a day from all addresses; 0 for any.", min=0)
]
MaxTables = Annotated[
    int, _option("--max-tables", "How many tables of strangers it keeps; 0 for any.", min=0)
]
ExpireAfter = Annotated[
    int,
    _option(
        "--expire-after",
        "Delete strangers' tables once they are unused for this long; 0 for never.",
        metavar="DAYS",
        min=0,
        max=_LONGEST_LIFETIME,
    ),
]
TrustProxy = Annotated[
    str | None,
    _option("--trust-proxy", "Take visitors' addresses from the proxy at this IP.", metavar="IP"),
]


def say_terms(settings: Settings) -> None:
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
    if settings.expire_after:
        days = count(settings.expire_after, "day")
        say(f"A table that a stranger started is deleted after {days} without an entry.")
