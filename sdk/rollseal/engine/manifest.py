"""A game system's manifest: all that a form, a flag or a card needs to know of its checks.

It is made from the fields of the check, so the two can't drift apart.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from rollseal.display.breakdowns import Band
from rollseal.engine.kinds import Group
from rollseal.engine.system import AnySystem
from rollseal.inputs.validation import alternatives
from rollseal.values import MAX_INTEGER
from rollseal.wording.text import sentence_case

FieldType = Literal["value", "switch", "text", "list", "modifiers", "data"]
Owner = Literal["character", "task", "roll"]
"""What a field's value belongs to, which tells a form how long to remember it."""


class Named(Struct, frozen=True):
    value: int | str
    caption: str
    help: str = ""
    """A short example of when it applies."""


class Field(Struct, frozen=True, kw_only=True):
    """One field of a check, as people fill it in."""

    path: tuple[str, ...]
    """Its place in the check: its name, after that of its group if it is in one."""
    names: tuple[str, ...]
    """What people type for it, after `--` or before `=`. The first is the full one."""
    type: FieldType
    caption: str
    help: str
    group: str | None
    """The caption of its group."""
    range: tuple[int, int] | None
    named: tuple[Named, ...]
    required: bool
    """In a group, that holds only if the group is given at all."""
    default: Any
    null: str | None
    """What null means, if it is allowed."""
    initial: Any
    """What a form starts with."""
    advanced: bool
    points: str | None = None
    """If it says how many points the roller has to spend, the name under which they are spent."""
    costs: str | None = None
    """The points of which each unit of it costs one, whatever the dice show."""
    belongs_to: Owner = "character"


class Manifest(Struct, frozen=True, kw_only=True):
    """All that a form, a flag or a card needs to know of one kind of check."""

    kind: str
    rev: int
    """The latest revision."""
    title: str
    about: str
    fields: tuple[Field, ...]
    dialect: str | None = None
    """If its check is a formula, the name of the dialect."""
    has_choices: bool = False
    """Whether a roll can leave choices open. A switch named `auto` has them played at once."""
    bands: tuple[Band, ...] = ()
    """Those that its outcomes can fall in, in the order in which odds list them."""


def about(
    caption: str | None = None,
    help: str | None = None,
    *,
    low: int | None = None,
    high: int | None = None,
    initial: object = None,
    named: Mapping[Any, str] | None = None,
    examples: Mapping[Any, str] | None = None,
    null: str | None = None,
    points: str | None = None,
    costs: str | None = None,
    belongs_to: Owner | None = None,
    advanced: bool = False,
) -> Meta:
    """Describe a field of a check, as in `Annotated[int, about("Skill", low=0, high=5)]`.

    `initial` is what a form starts with. `named` has captions for a `Literal`'s values, `examples`
    says when each applies, and `null` what `None` means. A form fills a field that has `points`
    with what the character has left of them, and folds its `advanced` fields away. Each unit of a
    field that `costs` those points spends one. What `belongs_to` the "task" is no part of a
    character's skills or answers, and what belongs to the "roll" is cleared after it.
    """
    notes = {
        "initial": initial,
        "named": named,
        "examples": examples,
        "null": null,
        "points": points,
        "costs": costs,
        "belongs_to": belongs_to,
        "advanced": advanced or None,
    }
    extra = {name: note for name, note in notes.items() if note is not None}
    return Meta(title=caption, description=help, ge=low, le=high, extra=extra or None)


@cache
def manifest_of(system: AnySystem) -> Manifest:
    check, kind = system._check_type, system._kind
    fields = tuple(_fields(check))
    names = [name for field in fields for name in field.names]
    if twice := [name for name in names if names.count(name) > 1]:
        raise TypeError(f'Two fields of {check.__name__} would both be typed as "{twice[0]}".')
    return Manifest(
        kind=kind,
        rev=system.rev,
        title=system.title or sentence_case(kind.rpartition(".")[2].replace("-", " ")),
        about=(check.__doc__ or "").partition("\n")[0],
        fields=fields,
        dialect=system._dialect_name,
        has_choices=bool(system._choice_types),
        bands=system._bands,
    )


def _fields(check: type[Struct]) -> Iterator[Field]:
    """A group's first field goes by the group's name, and the first group's others by their own."""
    taken, is_first_group = set(check.__struct_fields__), True
    for outer in msgspec.structs.fields(check):
        group = next((each for each in alternatives(outer.type) if _is(each, Group)), None)
        if group is None:
            is_plural = outer.name == "modifiers" and "modifier" not in taken
            yield _field(outer, [outer.name, "modifier"] if is_plural else [outer.name])
            continue
        if not outer.required and outer.default is not None:
            raise TypeError(f"The group {outer.name} must have no default, or None.")
        first, *others = msgspec.structs.fields(group)
        yield _field(first, [outer.name], outer)
        for inner in others:
            short = [inner.name] if is_first_group and inner.name not in taken else []
            yield _field(inner, [f"{outer.name}-{inner.name}", *short], outer)
        is_first_group = False


def _field(
    field: msgspec.structs.FieldInfo,
    names: list[str],
    group: msgspec.structs.FieldInfo | None = None,
) -> Field:
    if field.encode_name != field.name:
        raise TypeError(f"The field {field.name} must not be renamed.")
    notes, around = _notes(field.type), _notes(group.type) if group else {}
    types = [each for each in alternatives(field.type) if each is not NoneType]
    kind, values = _type_of(field.name, types)
    if int in values and max(abs(notes.get(end, 2**64)) for end in ("ge", "le")) > MAX_INTEGER:
        raise TypeError(f"The number {field.name} needs a range: about(low=..., high=...).")
    literals = [name for each in values if get_origin(each) is Literal for name in get_args(each)]
    captions, examples = notes.get("named", {}), notes.get("examples", {})
    default = field.default_factory() if callable(field.default_factory) else field.default
    nullable = NoneType in alternatives(field.type)
    is_spent = "points" in notes or "costs" in notes
    return Field(
        path=(group.name, field.name) if group else (field.name,),
        names=tuple(name.replace("_", "-") for name in names),
        type=kind,
        caption=notes.get("title") or _caption(field.name),
        help=notes.get("description", ""),
        group=(around.get("title") or _caption(group.name)) if group else None,
        range=(notes["ge"], notes["le"]) if int in values else None,
        named=tuple(
            Named(each, captions.get(each) or _caption(each), examples.get(each, ""))
            for each in literals
        ),
        required=field.required,
        default=None if field.required else msgspec.to_builtins(default),
        null=notes.get("null", "None") if nullable else None,
        initial=around.get("initial", {}).get(field.name, notes.get("initial")),
        advanced=notes.get("advanced", around.get("advanced", False)),
        points=notes.get("points"),
        costs=notes.get("costs"),
        belongs_to="roll" if is_spent else notes.get("belongs_to", "character"),
    )


def _type_of(name: str, types: list[Any]) -> tuple[FieldType, list[Any]]:
    """How a field is asked for, and the types that its value or its items may have."""
    if types == [bool] or types == [str]:
        return "switch" if types == [bool] else "text", []
    if all(map(_is_value, types)):
        return "value", types
    if len(types) == 1 and get_origin(types[0]) is Mapping:
        return "data", []
    if len(types) == 1 and get_origin(types[0]) is tuple and get_args(types[0])[-1] is ...:
        items = alternatives(get_args(types[0])[0])
        others = [getattr(each, "__struct_fields__", ()) for each in items if not _is_value(each)]
        if others in ([], [("value", "label")]):
            return "modifiers" if others else "list", items
    raise TypeError(
        f"No form can ask for the field {name}. Make it an int, a bool, a str, a Literal, "
        "a tuple[..., ...] of ints or Literals, Modifiers or a Group."
    )


def _notes(annotation: Any) -> dict[str, Any]:
    """What `about` says anywhere in a type. The outermost has the last word."""
    if get_origin(annotation) is Literal:
        return {}
    notes = {name: note for each in get_args(annotation) for name, note in _notes(each).items()}
    for meta in get_args(annotation)[1:] if get_origin(annotation) is Annotated else ():
        said = {name: getattr(meta, name, None) for name in ("title", "description", "ge", "le")}
        notes |= {name: note for name, note in said.items() if note is not None}
        notes |= getattr(meta, "extra", None) or {}
    return notes


def _is(annotation: Any, base: type) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, base)


def _is_value(annotation: Any) -> bool:
    return annotation is int or get_origin(annotation) is Literal


def _caption(name: object) -> str:
    return sentence_case(
        name.replace("_", " ").replace("-", " ") if isinstance(name, str) else str(name)
    )
