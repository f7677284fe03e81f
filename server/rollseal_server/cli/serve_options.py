"""The options of `rollseal serve`. Each can be given as a variable too, such as ROLLSEAL_PORT."""

from pathlib import Path
from typing import Annotated, Any

import typer

from rollseal_server.settings import COMMUNITY_TABLE_LIMIT, LOOPBACK, TABLE_LIMIT

_LONGEST_LIFETIME = 36_500


def _option(usage: str, about: str, section: str | None = None, **more: Any) -> Any:
    flag, _, value = usage.partition(" ")
    variable = f"ROLLSEAL_{flag.removeprefix('--').replace('-', '_').upper()}"
    return typer.Option(
        flag, metavar=value or None, envvar=variable, help=about, rich_help_panel=section, **more
    )


NoBrowser = Annotated[bool, _option("--no-browser", "Don't open the GM's table in a browser.")]
NoLinks = Annotated[
    bool, _option("--no-links", "Show no private links, as when you are sharing your screen.")
]
Restored = Annotated[
    bool, _option("--restored", "Tell each table that its rolls were put back from a backup.")
]

_REACH = "How players reach it"
Host = Annotated[
    str | None,
    _option(
        "--host ADDRESS",
        "Where to listen. 0.0.0.0 lets other computers connect.",
        _REACH,
        show_default=LOOPBACK,
    ),
]
Port = Annotated[
    int, _option("--port N", "The number after the colon in its address.", _REACH, min=0, max=65535)
]
TlsCert = Annotated[Path | None, _option("--tls-cert FILE", "A certificate, for https.", _REACH)]
TlsKey = Annotated[Path | None, _option("--tls-key FILE", "That certificate's key.", _REACH)]
TrustProxy = Annotated[
    str | None, _option("--trust-proxy IP", "Take visitors' addresses from this proxy.", _REACH)
]

_LOAD = "Limits and monitoring"
RateLimit = Annotated[
    int, _option("--rate-limit N", "Requests a second from one seat; 0 for no limit.", _LOAD, min=0)
]
TableLimit = Annotated[
    int | None,
    _option(
        "--table-limit MB",
        "How many megabytes of rolls a table may hold; 0 for no limit.",
        _LOAD,
        min=0,
        show_default=f"{TABLE_LIMIT}, or {COMMUNITY_TABLE_LIMIT} with --community",
    ),
]
Metrics = Annotated[bool, _option("--metrics", "Show anyone its statistics, at /metrics.", _LOAD)]

_OPEN = "A community server"
Community = Annotated[bool, _option("--community", "Let anyone start a table, as its GM.", _OPEN)]
RunBy = Annotated[str | None, _option("--run-by NAME", "Who runs it, for its front page.", _OPEN)]
TablesPerAddress = Annotated[
    int,
    _option(
        "--tables-per-address N", "New tables a day from one address; 0 for no limit.", _OPEN, min=0
    ),
]
TablesPerDay = Annotated[
    int, _option("--tables-per-day N", "New tables a day in all; 0 for no limit.", _OPEN, min=0)
]
MaxTables = Annotated[
    int,
    _option("--max-tables N", "How many strangers' tables it keeps; 0 for no limit.", _OPEN, min=0),
]
ExpireAfter = Annotated[
    int,
    _option(
        "--expire-after DAYS",
        "Delete strangers' tables once they are unused for this long; 0 for never.",
        _OPEN,
        min=0,
        max=_LONGEST_LIFETIME,
    ),
]
