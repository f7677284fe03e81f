"""A game system's flags, made from its manifest."""

from collections.abc import Callable, Collection, Mapping
from inspect import Parameter, Signature
from typing import Annotated, Any

import typer

from rollseal.engine.forms import read_typed
from rollseal.engine.manifest import Field, Manifest
from rollseal.errors import CheckError, InputError
from rollseal.wording.text import listing


def set_parameters(command: Callable[..., object], parameters: list[Parameter]) -> None:
    """Have typer take these for the parameters of a function that accepts any."""
    command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}


class Flags:
    def __init__(
        self, manifest: Manifest, taken: Collection[str], *, may_vary: bool = False
    ) -> None:
        """A field whose name the command has `taken` for itself gets `--check-` in front.

        Where `--vary` can stand in for a flag, the parser can't know that one is missing.
        """
        self._kind, self._may_vary = manifest.kind, may_vary
        self._fields = {f"field_{number}": field for number, field in enumerate(manifest.fields)}
        self._flags = {
            field.path: [
                f"--check-{name}" if name in taken else f"--{name}" for name in field.names
            ]
            for field in manifest.fields
        }

    def parameters(self) -> list[Parameter]:
        return [self._parameter(name, field) for name, field in self._fields.items()]

    def check(self, given: dict[str, Any]) -> dict[str, Any]:
        """The JSON form of the check that the flags' values spell."""
        check: dict[str, Any] = {"kind": self._kind}
        for name, field in self._fields.items():
            if (typed := given[name]) is None and field.required and not field.group:
                raise InputError(f"{self._flags[field.path][0]} is missing. Give it, or vary it.")
            if typed not in (None, []):
                holder = check.setdefault(field.path[0], {}) if field.group else check
                text = ",".join(typed) if isinstance(typed, list) else str(typed)
                holder[field.path[-1]] = read_typed(field, text)
        for group in {field.path[0] for field in self._fields.values() if field.group} & set(check):
            self._require_whole(group, check[group])
        return check

    def varied(self, given: dict[str, Any], values: Mapping[str, str]) -> dict[str, Any]:
        """The flags' values with some more, by the flags' names. A list gains one at its end."""
        known = {each: key for key, field in self._fields.items() for each in field.names}
        more: dict[str, Any] = {}
        for name, typed in values.items():
            if (key := known.get(name.lower().replace("_", "-"))) is None:
                names = listing((field.names[0] for field in self._fields.values()), "or")
                raise InputError(f"{self._kind} has no flag --{name}. Vary {names or 'nothing'}.")
            earlier = more.get(key, given[key])
            if self._fields[key].type in ("list", "modifiers"):
                more[key] = [*(earlier or ()), typed]
            elif earlier is None:
                more[key] = typed
            else:
                raise InputError(f"--{name} is both given and varied. Leave one out.")
        return given | more

    def _require_whole(self, group: str, given: dict[str, Any]) -> None:
        needed = {
            field.path[-1]: self._flags[field.path][-1]
            for field in self._fields.values()
            if field.path[0] == group and field.required
        }
        if absent := [flag for name, flag in needed.items() if name not in given]:
            raise CheckError(
                f"{absent[0]} is missing: the {group} needs {listing(needed.values())}."
            )

    def _parameter(self, name: str, field: Field) -> Parameter:
        flags = self._flags[field.path]
        kind: Any = list[str] if field.type in ("list", "modifiers") else str
        if field.type == "switch":
            kind = bool
            if field.default is not False:
                flags = [f"{flag}/--no-{flag.removeprefix('--')}" for flag in flags]
        option = typer.Option(
            *flags,
            help=_help(field),
            metavar=None if kind is bool else "VALUE",
            rich_help_panel="The check",
        )
        is_needed = field.required and not (field.group or self._may_vary)
        return Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            default=Parameter.empty if is_needed else None,
            annotation=Annotated[kind if is_needed else kind | None, option],
        )


def _help(field: Field) -> str:
    values = [f"a whole number from {field.range[0]} to {field.range[1]}"] if field.range else []
    values += [str(each.value) for each in field.named]
    values += ["none"] if field.null else []
    sentences = [field.help or f"{field.caption}."]
    if field.type == "modifiers":
        sentences.append("Such as -1 or smoke=-1.")
    elif values:
        sentences.append(f"Give {listing(values, 'or')}.")
    if field.type in ("list", "modifiers"):
        sentences.append("May be repeated.")
    elif field.type == "value" and field.default is not None:
        sentences.append(f"By default, {field.default}.")
    return " ".join(sentences)
