"""Write to the terminal. Nothing here reads markup, so users' text stays text."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import msgspec
import typer

import rollseal
from rollseal.wording.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress


def say(line: object = "", style: str | None = None) -> None:
    _write(line, style or "")


def complain(message: str) -> None:
    for line in message.split("\n"):
        warn(line, "red")


def warn(line: str, style: str = "yellow") -> None:
    _write(line, style, err=True)


def _write(line: object, style: str, *, err: bool = False) -> None:
    """A style is "bold" or "dim", a colour, or both. Rich would add a tenth to every start."""
    words = style.split()
    colour = next((word for word in words if word not in ("bold", "dim")), None)
    typer.secho(
        printable(str(line)),
        err=err,
        fg=None if os.environ.get("NO_COLOR") else colour,
        bold="bold" in words or None,
        dim="dim" in words or None,
    )


def say_json(value: object) -> None:
    print(json.dumps(msgspec.to_builtins(value)))


def say_csv(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rollseal_server.reports.spreadsheet import line_from  # It would slow every start.

    for cells in (headings, *rows):
        print(line_from(cells).removesuffix("\r\n"))


def say_entry(entry: rollseal.Entry, as_json: bool) -> None:
    if as_json:
        say_entry_json(entry)
    else:
        say(f"#{entry.seq} {entry}")


def say_entry_json(entry: rollseal.Entry | rollseal.Rolled) -> None:
    told: dict[str, object] = {
        "receipt": entry.receipt,
        "record": entry.record,
        "text": str(entry),
        "cut": entry.cut,
        "mine": entry.mine,
    }
    if isinstance(entry, rollseal.Entry):
        told["testimony"] = entry.testimony and entry.testimony.code
    say_json(told)


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def pick(captions: Sequence[str], otherwise: str) -> int | None:
    """Show a numbered list and, in a terminal, ask for one of it. Gives its index, or None."""
    for number, caption in enumerate(captions, 1):
        say(f"  {number}. {caption}")
    offered = {str(index + 1): index for index in range(len(captions))}
    numbers = f"1 to {len(offered)}" if len(offered) > 1 else "1"
    while is_interactive():
        try:
            typed = typer.prompt(f"Choose {numbers}, or {otherwise}", "", show_default=False)
        except typer.Abort:  # Ctrl-C declines too, since it can't take back a roll that was made.
            say()
            return None
        if (picked := typed.strip(" .")) in offered or not picked:
            return offered.get(picked)
        say("Type just one of the numbers above.")
    return None


def present(roll: rollseal.Roll) -> rollseal.Choice | None:
    """Show a roll and, in a terminal, ask which of its choices to make."""
    breakdown = rollseal.breakdown(roll)
    summary, *details = str(breakdown).split("\n")
    say(summary, "bold")
    for line in details:
        say(line)
    if not breakdown.choices:
        return None
    say("Open choices:")
    index = pick(breakdown.choices, "press Enter to leave it open")
    return None if index is None else roll.outcome.choices[index]


def progress_bar() -> Progress:
    from rich.console import Console
    from rich.progress import Progress

    err = Console(stderr=True)
    return Progress(console=err, transient=True, redirect_stdout=False, disable=not err.is_terminal)


def say_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    Console(markup=False, emoji=False, highlight=False).print(table)
