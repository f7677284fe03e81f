"""Read a check in two parts: what a call or a follow-up settles, and the flags that add to it."""

from collections.abc import Mapping
from typing import Any

import typer
from msgspec.structs import replace

from rollseal import (
    CheckError,
    InputError,
)
from rollseal.engine.checks import latest_system
from rollseal.engine.manifest import manifest_of
from rollseal.engine.registry import installed
from rollseal.inputs.validation import decode
from rollseal.systems.dialects import CHECKS
from rollseal_server.cli.checks import is_json, read_data, refuse_invite
from rollseal_server.cli.flags import Flags, set_parameters

_TAKEN = {"help", "json", "invite", "label", "actor", "visibility", "cut", "data"}
_TAKEN |= {"seat", "target", "hidden", "follow-up", "dialect", "character"}


def read_settled(typed: str, dialect: str | None) -> dict[str, Any]:
    if typed.startswith("--"):
        raise InputError(f"Put the formula or the game system before {typed.partition('=')[0]}.")
    refuse_invite([typed])
    if typed.lower() in installed():
        return {"kind": typed.lower()}
    if is_json(typed):
        check: dict[str, Any] = decode(typed, dict[str, Any], "check", CheckError)
        return check
    return {"kind": CHECKS[dialect or "foundry"](typed).kind, "formula": typed}


def with_flags(settled: dict[str, Any], words: list[str], data: list[str] | None) -> dict[str, Any]:
    check: dict[str, Any] = _merged(settled, _read_flags(settled, words, data))
    return check


def _read_flags(
    settled: dict[str, Any], words: list[str], data: list[str] | None
) -> dict[str, Any]:
    """The part of a check that some flags spell. None of them is needed."""
    refuse_invite(words)
    manifest = manifest_of(latest_system(settled))
    fields = tuple(replace(each, required=False) for each in manifest.fields if each.type != "data")
    flags = Flags(replace(manifest, fields=fields), _TAKEN)

    def read(**given: Any) -> dict[str, Any]:
        return flags.check(given)

    set_parameters(read, flags.parameters())
    (parser := typer.Typer(add_completion=False)).command()(read)
    check: dict[str, Any] = parser(words, f"rollseal … {manifest.kind}", standalone_mode=False)
    values = read_data(data)
    return check | {"data": values} if values else check


def _merged(settled: Any, own: Any) -> Any:
    """A value that contradicts what is settled is kept, so that it is refused and not ignored."""
    if isinstance(settled, Mapping) and isinstance(own, Mapping):
        return {**settled, **{name: _merged(settled.get(name), v) for name, v in own.items()}}
    return [*settled, *own] if isinstance(settled, list | tuple) and isinstance(own, list) else own
