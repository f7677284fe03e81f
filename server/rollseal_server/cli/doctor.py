"""`rollseal doctor`."""

import shutil
import sys
import textwrap
from typing import Annotated
from urllib.parse import urlsplit

import typer

from rollseal.errors import InputError
from rollseal.protocol.invites import Invite, is_local
from rollseal.wording.text import count
from rollseal_server.cli.command_lines import program
from rollseal_server.cli.diagnosis import Diagnosis, diagnose
from rollseal_server.cli.options import Json, OptionalInvite
from rollseal_server.cli.output import say, say_json

_MARKS = {"ok": ("OK", "green"), "warning": ("NOTE", "yellow"), "problem": ("PROBLEM", "bold red")}
_MARGIN = " " * 9


def doctor(
    link: Annotated[
        str | None, typer.Argument(metavar="INVITE", help="In quotes. Without it, you are asked.")
    ] = None,
    invite: OptionalInvite = None,
    as_json: Json = False,
) -> None:
    """Find out why a player or Foundry can't connect with an invite, and how to fix that."""
    parsed, findings = Invite.parse(link or invite or _ask()), []
    if "@" in urlsplit(parsed.url).netloc:
        raise InputError("The invite's address has a login before an @. Try it without that.")
    if not as_json:
        say(f"Trying {parsed.url} from this computer.")
        say()
    for finding in diagnose(parsed):
        findings.append(finding)
        if not as_json:
            _tell(finding)
    problems = sum(finding.result == "problem" for finding in findings)
    if as_json:
        say_json({"ok": not problems, "findings": findings})
    else:
        say()
        say(_conclusion(problems, parsed.url), "bold")
    raise typer.Exit(3 if problems else 0)


def _ask() -> str:
    """Ask for the invite. A pasted one needs no quotes, which Windows is strict about."""
    read = sys.stdin.buffer.read  # In a file or a pipe, it may be wrapped over lines.
    if sys.stdin.isatty():
        print("Paste an invite, and press Enter: ", end="", file=sys.stderr, flush=True)
        read = sys.stdin.buffer.readline
    if pasted := read(4096).decode("utf-8-sig", "replace").strip():
        return pasted
    raise InputError(f'Give an invite, as in: {program()} doctor "http://host:8765/#token=…&key=…"')


def _tell(finding: Diagnosis) -> None:
    mark, style = _MARKS[finding.result]
    _say_wrapped(mark, finding.message, None if finding.result == "ok" else style)
    if finding.fix:
        _say_wrapped("", f"What to do: {finding.fix}", None)


def _say_wrapped(mark: str, text: str, style: str | None) -> None:
    """Print a wrapped paragraph, in which an address or an option stays whole, to be copied."""
    for line in textwrap.wrap(
        text,
        min(shutil.get_terminal_size().columns, 100) - 1,
        initial_indent=mark.ljust(len(_MARGIN)),
        subsequent_indent=_MARGIN,
        break_long_words=False,
        break_on_hyphens=False,
    ):
        say(line, style)


def _conclusion(problems: int, url: str) -> str:
    if problems:
        return f"Found {count(problems, 'problem')}. Start from the top, and then run this again."
    if is_local(url):
        return "It works, but only on this computer."
    return "It works from this computer. Have a player try too: a firewall may stop them."
