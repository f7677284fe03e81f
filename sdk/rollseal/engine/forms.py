"""Read a check's fields as people type them. The browser's `forms/fields.mjs` reads them alike."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from unicodedata import normalize

from rollseal.engine.manifest import Field, Manifest
from rollseal.errors import CheckError
from rollseal.inputs.validation import show

_WHOLE = re.compile(r"[-+]?[0-9]{1,15}")
_ODD_BLANKS = re.compile(r"[\x1c-\x1f\x85\ufeff]")
"""The characters that only one of the two languages takes for a space."""
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_LABELLED = [
    re.compile(r"(?P<amount>[-+][0-9]+) (?P<label>.+)"),
    re.compile(r"(?P<label>[^=]*[^= ]) ?= ?(?P<amount>.+)"),
    re.compile(r"(?P<label>.*?[^: ]):?(?: |(?=[-+]))(?P<amount>[-+]?[0-9]+)"),
    re.compile(r"(?P<amount>[0-9]+) (?P<label>.+)"),
]
"""`-1 smoke`, `smoke=-1`, `smoke -1` and `1 smoke`. The first that fits is meant."""


def read_typed(field: Field, typed: str) -> Any:
    """The JSON for what was typed. Whether it is allowed is for validation to say."""
    typed = _ODD_BLANKS.sub(" ", typed)
    match field.type:
        case "text":
            return typed.strip()
        case "switch":
            return _SWITCHES.get(_spelling(typed), typed.strip())
        case "list":
            return [_value(field, item) for item in _items(field, typed)]
        case "modifiers":
            return [_modifier(field, item) for item in _items(field, typed)]
        case _:
            return _value(field, typed)


def respelt(manifest: Manifest, check: Mapping[str, Any]) -> dict[str, Any]:
    """A check's JSON, with names such as "Child's play" spelt as records spell them."""
    result = {name: dict(v) if isinstance(v, dict) else v for name, v in check.items()}
    for field in manifest.fields:
        holder, name = result.get(field.path[0]) if field.group else result, field.path[-1]
        if isinstance(holder, dict) and name in holder:
            given = holder[name]
            is_list = isinstance(given, list)
            holder[name] = (
                [_name(field, each) for each in given] if is_list else _name(field, given)
            )
    return result


def _value(field: Field, typed: str) -> Any:
    if _WHOLE.fullmatch(text := _tidied(typed)):
        return int(text)
    if field.null is not None and _spelling(text) in ("none", "null", _spelling(field.null)):
        return None
    return _name(field, typed.strip())


def _modifier(field: Field, typed: str) -> Any:
    text = _tidied(typed)
    found = next(filter(None, (form.fullmatch(text) for form in _LABELLED)), None)
    if found is None:
        return _value(field, typed)
    if re.search(r"(^| )[-+][0-9]|^[0-9]+$", found["label"]):
        raise CheckError(
            f"{show(typed.strip())} has more than one modifier in it. Put commas between them."
        )
    return {"value": _value(field, found["amount"]), "label": found["label"]}


def _name(field: Field, given: Any) -> Any:
    return _spellings(field).get(_spelling(given), given) if isinstance(given, str) else given


def _spellings(field: Field) -> dict[str, Any]:
    return {_spelling(str(each.value)): each.value for each in field.named}


def _items(field: Field, typed: str) -> Iterator[str]:
    """A semicolon parts two values, as in "+1; hard", but may be in a label: "smoke;fog=-2"."""
    names = _spellings(field)
    for item in typed.split(","):
        parts = [part for part in item.split(";") if part.strip()]
        are_values = all(re.search("[0-9]", part) or _spelling(part) in names for part in parts)
        yield from parts if are_values or len(parts) < 2 else [item]


def _tidied(typed: str) -> str:
    """The text with single spaces, and each sign as a hyphen or a plus touching its number."""
    plain = re.sub("[\uff01-\uff5e]", lambda wide: normalize("NFKC", wide[0]), typed)
    text = " ".join(re.sub("[\u2010-\u2015\u2212]", "-", plain).split())
    return re.sub(r"([-+]) (?=[0-9])", r"\1", text)


def _spelling(name: str) -> str:
    """What stays the same however a name is spaced, hyphenated or capitalised."""
    return re.sub(r"[\s_'’]|(?<=\w)-", "", name.lower())
