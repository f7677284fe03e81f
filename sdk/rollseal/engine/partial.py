"""A partial check: a kind and some of its fields, which a call or a follow-up settles."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec.structs import asdict

from rollseal.engine.checks import admit, latest_system, read_check, read_field, require_small
from rollseal.engine.kinds import BaseCheck, Fields, Group
from rollseal.engine.rolls import Bare
from rollseal.engine.system import AnySystem
from rollseal.errors import CheckError
from rollseal.inputs.validation import Fault, alternatives, not_a_field, show
from rollseal.wording.text import listing, printable, set_apart


def require_partial(fields: Fields) -> None:
    """Refuse what no whole check could agree with, as far as each field shows that by itself."""
    require_small(fields)
    system = latest_system(fields)
    given = {name: value for name, value in fields.items() if name != "kind"}
    _require_fields(system, given, system._check_type, "check")
    formula = fields.get("formula") if system._dialect_name else None
    if formula is not None and not ("@" in formula or "?{" in formula):
        admit(read_check(fields))  # It leaves nothing open, so its text can be read now.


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
    """As JSON, in which true is not 1."""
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
