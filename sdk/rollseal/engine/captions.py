"""Word the refusal of a check's field for a player, who knows its caption and not its path."""

import re

from rollseal.engine.manifest import Field, Manifest
from rollseal.errors import CheckError
from rollseal.wording.text import listing


def in_form_words(refusal: CheckError, manifest: Manifest) -> str:
    path = refusal.field or ""
    names = tuple(re.split(r"[.\[]", path)[1:])
    # The path may end at a field's group, or go on to one of its items.
    fields = (
        each for each in manifest.fields if each.path[: len(names)] == names[: len(each.path)]
    )
    if not (names and (field := next(fields, None))):
        return refusal.plain
    caption = f"{field.group} {field.caption.lower()}" if field.group else field.caption
    is_item = len(names) > len(field.path)
    if refusal.reason == "missing" and not is_item:
        otherwise = f", or leave all of {field.group} blank" if field.group and names[1:] else ""
        return f'Fill in "{field.caption}"{otherwise}.'
    if len(names) < len(field.path):
        return refusal.plain
    if field.type == "data":
        return "Each name in the formula must stand for a number or for text."
    if field.type == "switch":
        return f"{caption} must be yes or no."
    if field.type == "value":
        return f"{caption} must be {_values_of(field)}."
    if not is_item:
        return str(refusal).replace(path, caption, 1)
    if names[-1] == "label":
        return f"One of the {caption.lower()} has a reason that is too long, or can't be shown."
    return f"Each of the {caption.lower()} must be {_values_of(field)}."


def _values_of(field: Field) -> str:
    numbers = ["a whole number from {} to {}".format(*field.range)] if field.range else []
    return listing([*numbers, *(f'"{each.value}"' for each in field.named)], "or")
