"""`rollseal systems`."""

from typing import Annotated

import msgspec
import typer

from rollseal.engine.checks import latest_system
from rollseal.engine.manifest import manifest_of
from rollseal.engine.registry import installed, skipped
from rollseal_server.cli.options import Json
from rollseal_server.cli.output import say_json, say_table


def systems(
    schema: Annotated[
        str | None, typer.Option(metavar="KIND", help="For programs: print one's JSON Schema.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the game systems that are installed here."""
    manifests = [manifest_of(latest) for latest, *_ in installed().values()]
    if schema is not None:
        check = latest_system({"kind": schema.strip().lower()})._check_type
        say_json(msgspec.json.schema(check))
    elif as_json:
        say_json({"systems": manifests, "skipped": skipped()})
    else:
        rows = [(each.kind, str(each.rev), each.about) for each in manifests]
        rows += [(kind, "skipped", why) for kind, why in skipped().items()]
        say_table(["Kind", "Revision", ""], rows)
