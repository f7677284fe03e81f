"""`rollseal audit`."""

from typing import Annotated

import typer

from rollseal.ledger.auditor import audit_lines
from rollseal.wording.text import count
from rollseal_server.cli.ledger_files import kept_in, ledger_in
from rollseal_server.cli.options import DataForKey, Json, Key, OptionalInvite
from rollseal_server.cli.output import say, say_json
from rollseal_server.cli.tallies import say_cuts, say_fairness, say_spent
from rollseal_server.cli.trust import trusted_key

_HELD = (
    "Every kept receipt is in it, so nothing up to entry {seq} has been changed since. "
    "The host could have rewritten or dropped any entries after that."
)
_NOT_HELD = (
    "Before an export, the host could have rewritten the ledger or dropped its end. "
    "To test for that, add --holding with the latest receipt that you kept."
)


def audit(
    context: typer.Context,
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="An export or a saved copy; - for standard input.")
    ],
    key: Key = None,
    invite: OptionalInvite = None,
    data: DataForKey = None,
    holding: Annotated[
        list[str] | None,
        typer.Option(
            metavar="RECEIPT|FILE",
            help="Receipts, a proof or a copy that a player kept. Repeat it for each file.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Check a whole ledger for dropped, changed or repeated rolls, and its dice for fairness."""
    trusted = trusted_key(context, key, invite, data)
    kept = (receipt for each in holding or () for receipt in kept_in(each))
    with ledger_in(file, trusted) as lines:
        report = audit_lines(lines, trusted, kept)
    if as_json:
        say_json(report)
    elif report.ok:
        say(f"SOUND: {count(report.entries, 'entry', 'entries')}. {report.message}", "bold green")
        say(_HELD.format(seq=report.kept_through) if report.kept_through else _NOT_HELD)
        if sealed := report.unchecked - sum(report.not_installed.values()):
            rolls = count(sealed, "sealed roll")
            say(f"The dice of {rolls} went unchecked. A GM's export with --open includes them.")
        for kind, number in report.not_installed.items():
            rolls = count(number, "roll")
            say(
                f"The dice of {rolls} of {kind} hold, but the outcomes are unchecked. "
                "To check them, install the server's version of that system."
            )
        say_spent(report.spent)
        say_cuts(report.cuts, report.cutters)
        say_fairness(report.fairness)
    else:
        say(
            f"{'NOT VERIFIED' if report.code == 'unsupported' else 'FAULT'} ({report.code})",
            "bold red",
        )
        say(report.message)
        entries = count(report.entries, "entry", "entries")
        rest = f"Up to there, no fault was found in {entries}." if report.entries else ""
        if report.code == "unsupported":
            rest = f"In all that could be read of the {entries}, there is no fault."
        say(f"{rest} {_advice(report.code)}".lstrip())
    raise typer.Exit(0 if report.ok else 1)


def _advice(code: str | None) -> str:
    match code:
        case "unsupported":
            return "Upgrade Rollseal, and audit again."
        case "wrong_key":
            return "Check that the key or invite is for the server that made this export."
        case "malformed":
            return 'An audit needs a file from "export". For a receipt or a proof, use "verify".'
        case "bad_signature" | "bad_opening" | "gap" | "wrong_table" | "missing":
            return "The file may be at fault: export it again. If that is no better, ask the host."
        case _:
            return "Only the server could have signed this. Keep the file, and ask the host."
