"""A partial check: a kind and some of its fields, which a call or a follow-up settles."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

import msgspec
from msgspec.structs import asdict

from rollseal.engine.checks import admit, latest_system, read_check, read_field, require_small
from rollseal.engine.kinds import BaseCheck, Fields, Group
from rollseal.engine.manifest import Field, manifest_of
from rollseal.engine.rolls import Bare
from rollseal.engine.system import AnySystem
from rollseal.errors import CheckError
from rollseal.inputs.validation import Fault, alternatives, not_a_field, show
from rollseal.wording.text import listing, printable, set_apart

_MOST_NUMBERS = 20
"""Of an open field's range, how many are tried besides the highest."""


def require_partial(fields: Fields) -> None:
    """Refuse what no whole check could agree with."""
    require_small(fields)
    system = latest_system(fields)
    given = {name: value for name, value in fields.items() if name != "kind"}
    _require_fields(system, given, system._check_type, "check")
    if not system._dialect_name:
        _require_some_answer(system, fields)
    elif "formula" in fields:
        admit(system._with_stand_ins(read_check(fields)))


def disagreement(settled: Mapping[str, Any], check: BaseCheck) -> Fault | None:
    """The first way in which a check departs from a partial one."""
    return next(_departures(settled, _filled(check), "check", isinstance(check, Bare)), None)


def in_words(settled: Mapping[str, Any]) -> str:
    fields = {name: value for name, value in settled.items() if name != "kind"}
    if list(fields) == [settled["kind"]]:  # A formula needs no introduction.
        return _words(*fields.values())
    kind = set_apart(settled["kind"])
    return f"{kind} with {_words(fields)}" if fields else kind


def _require_fields(system: AnySystem, given: Fields, struct: Any, path: str) -> None:
    types = {field.name: field.type for field in msgspec.structs.fields(struct)}
    for name, value in given.items():
        if name not in types:
            raise not_a_field(f"{path}.", name, types).refusal(CheckError)
        classes = (each for each in alternatives(types[name]) if isinstance(each, type))
        group = next((each for each in classes if issubclass(each, Group)), None)
        if group and isinstance(value, dict):
            _require_fields(system, value, group, f"{path}.{name}")
        else:
            read_field(system, value, types[name], f"{path}.{name}")


def _require_some_answer(system: AnySystem, settled: Fields) -> None:
    """Raise if the rules blame a settled field, whichever likely values the open ones are given.

    A refusal that blames anything else might be met by values that were not tried.
    """
    fields = [each for each in manifest_of(system).fields if _is_in_play(settled, each)]
    blamable = {".".join(("check", *each.path)) for each in fields if _is_settled(settled, each)}
    unset = [each for each in fields if each.path[-1] not in _holder(settled, each)]
    refusals = []
    for values in _trials(unset):
        check = deepcopy(settled)
        for field, value in zip(unset, values, strict=True):
            _holder(check, field)[field.path[-1]] = value
        try:
            admit(read_check(check))
        except CheckError as refusal:
            refusals.append(refusal)
            if refusal.field in blamable:
                continue
        return
    refusals[0].plain = f"Nobody could answer this call. {refusals[0].plain}"
    raise refusals[0]


def _trials(fields: list[Field]) -> Iterator[list[Any]]:
    """Values for some fields: the first of each or the last of each, with any one changed."""
    options = [_likely_values(each) for each in fields]
    for base in ([each[0] for each in options], [each[-1] for each in options]):
        yield base
        for index, values in enumerate(options):
            yield from ([*base[:index], value, *base[index + 1 :]] for value in values)


def _likely_values(field: Field) -> list[Any]:
    if field.type == "switch":
        return [False, True]
    if field.type != "value":
        return [field.default or {"text": "text", "data": {}}.get(field.type, [])]
    low, high = field.range or (0, -1)
    numbers = [*range(low, high)[:_MOST_NUMBERS], high] if field.range else []
    return [*([None] if field.null else []), *(each.value for each in field.named), *numbers]


def _holder(check: Fields, field: Field) -> Fields:
    holder: Fields = check[field.path[0]] if field.group else check
    return holder


def _is_in_play(settled: Fields, field: Field) -> bool:
    """Whether the trials set a field. They leave out a group that is not settled at all."""
    return not field.group or isinstance(settled.get(field.path[0]), dict)


def _is_settled(settled: Fields, field: Field) -> bool:
    """Whether a field is fixed. A list never is, since the roller may add to it."""
    return not isinstance(_holder(settled, field).get(field.path[-1], []), list | dict)


def _filled(value: object) -> Any:
    """The JSON form, with the fields that are at their defaults."""
    if not isinstance(value, BaseCheck | Group):
        return msgspec.to_builtins(dict(value) if isinstance(value, Mapping) else value)
    fields = {name: _filled(each) for name, each in asdict(value).items()}
    return {"kind": value.kind, **fields} if isinstance(value, BaseCheck) else fields


def _departures(settled: Any, given: Any, path: str, lacks_defaults: bool) -> Iterator[Fault]:
    if isinstance(settled, Mapping) and isinstance(given, Mapping):
        for name in sorted(settled, key=lambda name: name != "kind"):
            inner = f"{path}.{printable(name[:40])}"
            if name in given:
                yield from _departures(settled[name], given[name], inner, lacks_defaults)
            elif not lacks_defaults:
                yield Fault(inner, f"is missing, but must be {_json(settled[name])}")
    elif isinstance(settled, list | tuple) and isinstance(given, list | tuple):
        if not _is_same(settled, given[: len(settled)]):
            yield Fault(path, f"is {_json(given)}, but must start with {_json(settled)}")
    elif not _is_same(settled, given):
        yield Fault(path, f"is {show(given)}, but must be {_json(settled)}")


def _is_same(a: Any, b: Any) -> bool:
    """Whether two values are equal as JSON, in which true is not 1."""
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(_is_same(a[name], b[name]) for name in a)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(_is_same, a, b))
    return bool(a == b) and isinstance(a, bool) == isinstance(b, bool)


def _json(value: object) -> str:
    return printable(msgspec.json.encode(value).decode()[:200])


def _words(value: object) -> str:
    match value:
        case Mapping():
            names = (set_apart(name.replace("_", " ")) for name in value)
            return ", ".join(map("{} {}".format, names, map(_words, value.values()))) or "none"
        case list() | tuple():
            return listing(map(_words, value)) if value else "none"
        case str():
            return set_apart(value)
        case bool():
            return "yes" if value else "no"
        case _:
            return "none" if value is None else str(value)
