"""Read a check from the command line: a formula, JSON, or a game system with its flags."""

import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from inspect import Parameter, signature
from typing import Annotated, Any, NamedTuple, cast

import typer
from typer.core import TyperGroup

from rollseal import Check, CheckError, InputError, Visibility
from rollseal.engine.manifest import Manifest, manifest_of
from rollseal.engine.registry import installed, skipped
from rollseal.inputs.validation import decode
from rollseal.local import admitted
from rollseal.systems.dialects import CHECKS
from rollseal.values import DialectName
from rollseal_server.cli.command_lines import program
from rollseal_server.cli.flags import Flags, set_parameters
from rollseal_server.cli.messages import read_message


class Asked(NamedTuple):
    """A check, with what its text said about the roll."""

    check: Check
    label: str = ""
    visibility: Visibility | None = None


Reader = Callable[[DialectName | None], list[Asked]]
"""A function from the table's usual dialect to the checks that were asked for."""

Varied = Callable[[Mapping[str, str]], list[Asked]]
"""Gives what was asked for, with more values for flags or for a formula's names."""

_Vary = Callable[[dict[str, Any], Mapping[str, str]], dict[str, Any]]


def _systems() -> dict[str, Manifest]:
    """The game systems whose checks are given as flags, by kind. A formula needs no flags."""
    known = {kind: manifest_of(latest) for kind, (latest, *_) in installed().items()}
    return {kind: each for kind, each in known.items() if not each.dialect and kind != "external"}


def _formula(
    formula: Annotated[
        list[str], typer.Argument(help="Such as 4d6kh3. Put it in quotes if it has * < > ( ; or #.")
    ],
    data: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUE", help="The number for an @name or a ?{query}. May be repeated."
        ),
    ] = None,
    dialect: Annotated[
        DialectName | None,
        typer.Option(
            case_sensitive=False,
            help="Whose dice notation it is. By default, the table's.",
        ),
    ] = None,
) -> Reader:
    """Dice such as 2d6+3, a macro, or a check as JSON. The word "formula" may be left out."""
    refuse_invite(formula)
    if re.fullmatch(r"[a-z][\w-]+(\.[a-z][\w-]*)+", kind := formula[0].lower()):
        why = "failed to load" if kind in skipped() else "is not installed"
        raise InputError(f'The game system "{kind}" {why}. See: {program()} systems')
    if re.fullmatch(r"[A-Za-z_ -]{6,}", formula[0]) and (
        near := get_close_matches(formula[0].lower(), _systems(), 1, 0.5)
    ):
        raise InputError(f'"{formula[0]}" is no formula or game system. Did you mean {near[0]}?')
    if unknown := [word for word in formula if word.startswith("--") and word[2:4].isalpha()]:
        raise InputError(
            f"{unknown[0].partition('=')[0]} is not an option. See: {program()} roll formula --help"
        )
    if dialect is None and formula[1:] and kind in CHECKS:
        dialect, formula = cast("DialectName", kind), formula[1:]
    text = " ".join(formula)
    if is_json(text):
        if data:
            raise InputError('--data goes with a formula\'s text. In JSON, use the "data" field.')
        if dialect:
            raise InputError('--dialect goes with a formula\'s text. In JSON, it is the "kind".')
        return _just(decode(text, Any, "check", CheckError))
    values = read_data(data)
    return lambda usual: [
        Asked(each.check, each.label, each.visibility)
        for each in read_message(text, values, dialect or usual)
    ]


def _with_data(given: dict[str, Any], values: Mapping[str, str]) -> dict[str, Any]:
    text = " ".join(given["formula"])
    for name in values:
        if is_json(text):
            raise InputError("--vary goes with a formula's text or a kind's flags, and not JSON.")
        if not re.search(rf"[@{{|]{re.escape(name)}(?![\w.])", text):
            raise InputError(f"The formula has no @{name} to vary.")
    pairs = (f"{name}={typed}" for name, typed in values.items())
    return given | {"data": [*(given["data"] or ()), *pairs]}


def _just(fields: Any) -> Reader:
    asked = Asked(admitted(fields)[1])
    return lambda _: [asked]


def refuse_invite(words: list[str]) -> None:
    """Refuse an invite that stands in a check's place, where it would be quoted or recorded."""
    if any("#token=" in word for word in words):
        raise InputError("Put --invite before the invite.")


def is_json(text: str) -> bool:
    """Whether a check is JSON. A formula may start with a brace too, but no quote follows it."""
    return text.lstrip("{ \r\n").startswith('"')


def read_data(data: list[str] | None) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in data or ()]
    if unpaired := [name for name, equals, _ in pairs if not equals]:
        raise InputError(f'--data is "{unpaired[0]}", but must be NAME=VALUE, such as str.mod=3.')
    return {name.strip().removeprefix("@"): value for name, _, value in pairs}


class _ByKind(TyperGroup):
    """Takes the kind of check wherever it stands, and "formula" if none is named."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        args = ["--help" if word == "-h" else word for word in args]
        for index, word in enumerate(args):
            is_text = index > 0 and args[index - 1] in ("--label", "--actor")
            if word.lower() in self.commands and not is_text:
                return super().parse_args(ctx, [word.lower(), *args[:index], *args[index + 1 :]])
        asks_for_help = args in ([], ["--help"])
        return super().parse_args(ctx, args if asks_for_help else ["formula", *args])


def app_by_kind(
    action: Callable[..., None], summary: str, *, may_vary: bool = False
) -> typer.Typer:
    """One subcommand for each kind of check, with its own flags followed by those of `action`.

    That is given a `Reader` first, or if it `may_vary`, a `Varied`.
    """
    app = typer.Typer(
        cls=_ByKind,
        help=summary,
        epilog='For all the options, put --help after "formula" or a game system.',
        no_args_is_help=True,
        subcommand_metavar="FORMULA | GAME-SYSTEM [OPTIONS]",
    )
    shared = list(signature(action).parameters.values())[1:]

    def add(
        kind: str, build: Callable[..., Reader], vary: _Vary, own: list[Parameter], **settings: Any
    ) -> None:
        def command(**given: Any) -> None:
            options = {each.name: given.pop(each.name) for each in shared}
            if may_vary:
                action(lambda values: build(**vary(given, values))(None), **options)
            else:
                action(build(**given), **options)

        set_parameters(command, own + shared)
        app.command(kind, **settings)(command)

    # Unknown options are let through, and there is no -h, so that "-2d4kh" is a formula.
    own = list(signature(_formula).parameters.values())
    add(
        "formula",
        _formula,
        _with_data,
        own,
        help=_formula.__doc__,
        context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
    )
    taken = {"help", "json", *(each.name.removeprefix("as_") for each in shared)} - {"context"}
    for kind, manifest in _systems().items():
        flags = Flags(manifest, taken, may_vary=may_vary)
        add(kind, _from_flags(flags), flags.varied, flags.parameters(), help=manifest.about)
    return app


def _from_flags(flags: Flags) -> Callable[..., Reader]:
    return lambda **given: _just(flags.check(given))
