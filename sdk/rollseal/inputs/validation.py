"""Turn untrusted input into values, or say which field is wrong, what it held and what is allowed.

msgspec decides what is valid. Its messages leave out the value and half of each range, so once it
has refused, this module walks the input to find the same fault and describe it in full.
"""

import re
from collections.abc import Callable, Collection, Mapping
from functools import cache
from itertools import islice
from types import UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

import msgspec

from rollseal.errors import InputError
from rollseal.values import MAX_INTEGER
from rollseal.wording.text import listing, printable

DECODE_ERRORS = (ValueError, RecursionError)
"""What msgspec raises on bad input: its own errors and Unicode's are all `ValueError`s."""

_MAX_WALKED = 200
"""How many items are searched for a fault. That is slow, and a frame can hold 100,000."""

_HALF_A_PAIR = r"\\ud[89ab]\w\w(?!\\ud[c-f])|(?<!\\ud[89ab]\w\w)\\ud[c-f]\w\w"

_ENCODER = msgspec.json.Encoder(
    enc_hook=lambda odd: dict(odd) if isinstance(odd, Mapping) else {"python": type(odd).__name__}
)


decoder: Callable[[Any], msgspec.json.Decoder[Any]] = cache(msgspec.json.Decoder)


class Fault(NamedTuple):
    """What is wrong with one value. `words` follow its path, as in "is 21, but must be…"."""

    path: str
    words: str
    reason: str = "invalid"

    def __str__(self) -> str:
        return f"{self.path or 'The request'} {self.words}"

    def refusal(self, error: type[InputError], plain: str | None = None) -> InputError:
        return error(f"{self}.", plain=plain, reason=self.reason, field=self.path or None)


def decode(
    data: bytes | str, annotation: Any, field: str, error: type[InputError] = InputError
) -> Any:
    """Read JSON as `annotation`. `field` is what messages call the whole of it."""
    try:
        return decoder(annotation).decode(data)
    except DECODE_ERRORS as refusal:
        try:
            plain = msgspec.json.decode(data)
        except DECODE_ERRORS as cause:
            fault = Fault(field, f"can't be read as JSON: {_why_unreadable(data, cause)}")
        else:
            fault = _fault(plain, annotation, field) or Fault(field, f"is refused: {refusal}")
        raise fault.refusal(error) from None


def convert(
    value: object, annotation: Any, field: str, error: type[InputError] = InputError
) -> Any:
    """Read JSON that is already decoded as `annotation`."""
    try:
        return msgspec.convert(value, annotation)
    except DECODE_ERRORS as refusal:
        fault = _fault(value, annotation, field) or Fault(field, f"is refused: {refusal}")
        raise fault.refusal(error) from None


def validate(
    value: object, annotation: Any, field: str, error: type[InputError] = InputError
) -> Any:
    """Send a Python value through JSON, so that it meets the same checks as one from the wire."""
    try:
        data = _ENCODER.encode(value)
    except (*DECODE_ERRORS, TypeError, OverflowError) as cause:
        fault = Fault(field, f"can't be written as JSON: {printable(str(cause))}")
        raise fault.refusal(error) from None
    return decode(data, annotation, field, error)


def read_hex(value: object, field: str) -> bytes:
    """Read a key or a seed: 32 bytes, or their hex in either case and with any spacing."""
    if isinstance(value, bytes) and len(value) == 32:
        return value
    if isinstance(value, str) and re.fullmatch("[0-9a-fA-F]{64}", digits := "".join(value.split())):
        return bytes.fromhex(digits)
    # An invite pasted in the wrong place must not be repeated into a log.
    found = "an invite" if "token=" in str(value) else show(value)
    raise InputError(f"{field} is {found}, but must be 64 hex digits (32 bytes).")


def show(value: object) -> str:
    """Quote a value in a message, briefly and harmlessly."""
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else f"a list of {len(value)}"
    if isinstance(value, str):
        text = f'"{value[:40]}…" ({len(value):,} characters)' if len(value) > 50 else f'"{value}"'
    else:
        text = "null" if value is None else repr(value)[:50].lower()
    return printable(text.replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t"))


def not_a_field(prefix: str, name: str, fields: Collection[str]) -> Fault:
    known = f"The fields are {listing(fields)}" if fields else "There are no other fields"
    return Fault(prefix + printable(name[:40]), f"is not a field. {known}", "unknown")


def wrong_tag(given: Mapping[str, Any], prefix: str, name: str, wanted: str) -> Fault:
    """The fault for a field such as `kind`, when it names no known sort of object."""
    found, reason = (show(given[name]), "invalid") if name in given else ("missing", "missing")
    return Fault(prefix + name, f"is {found}, but {wanted}", reason)


def _why_unreadable(data: bytes | str, cause: Exception) -> str:
    if isinstance(cause, RecursionError):
        return "it is nested too deeply"
    # msgspec calls this "truncated", and JavaScript's `slice` makes it out of ordinary labels.
    text = data if isinstance(data, str) else data.decode(errors="replace")
    if half := re.search(_HALF_A_PAIR, text, re.IGNORECASE):
        ending = show(text[: half.start()][-20:].rpartition('"')[2] + half[0])
        return f"the text {ending} has half of a character, as when an emoji is cut in two"
    return str(cause)


def _fault(value: Any, annotation: Any, path: str) -> Fault | None:
    try:
        msgspec.convert(value, annotation)
    except DECODE_ERRORS as refusal:
        inner = _inner_fault(value, alternatives(annotation), path)
        if not inner and refusal.__cause__:  # Each field is right, but the class objects.
            return Fault(path, f"is refused: {printable(str(refusal.__cause__)[:200])}", "refused")
        found = "not as expected" if path == "token" else show(value)
        return inner or Fault(path, f"is {found}, but must be {allowed(annotation)}")
    return None


def _inner_fault(value: Any, types: list[Any], path: str) -> Fault | None:
    structs = [each for each in types if hasattr(each, "__struct_config__")]
    if isinstance(value, dict) and structs:
        return _struct_fault(value, structs, f"{path}." if path else "")
    for each in types:
        origin, arguments = get_origin(each), get_args(each)
        items = islice(value, _MAX_WALKED) if isinstance(value, list | dict) else ()
        if isinstance(value, list) and origin is tuple and arguments[-1] is ...:
            faults = (_fault(item, arguments[0], f"{path}[{i}]") for i, item in enumerate(items))
        elif isinstance(value, dict) and origin is Mapping:
            faults = (_fault(value[key], arguments[1], f"{path}[{show(key)}]") for key in items)
        else:
            continue
        return next(filter(None, faults), None)
    return None


def _struct_fault(value: dict[str, Any], structs: list[Any], prefix: str) -> Fault | None:
    struct = structs[0]
    if tag_field := struct.__struct_config__.tag_field:
        tags = [each.__struct_config__.tag for each in structs]
        if value.get(tag_field) not in tags:
            return wrong_tag(value, prefix, tag_field, f"must be {listing(map(show, tags), 'or')}")
        struct = structs[tags.index(value[tag_field])]
    fields = {field.name: field for field in msgspec.structs.fields(struct)}
    for name in value:
        if (
            name != tag_field
            and name not in fields
            and struct.__struct_config__.forbid_unknown_fields
        ):
            return not_a_field(prefix, name, fields)
    for name, field in fields.items():
        if name in value:
            if fault := _fault(value[name], field.type, prefix + name):
                return fault
        elif field.required:
            return Fault(prefix + name, f"is missing. It must be {allowed(field.type)}", "missing")
    return None


def alternatives(annotation: Any) -> list[Any]:
    """The members of a union, or the one type, without their constraints."""
    origin = get_origin(annotation)
    if origin is Annotated:
        return alternatives(get_args(annotation)[0])
    if origin in (Union, UnionType):
        return [each for member in get_args(annotation) for each in alternatives(member)]
    return [annotation]


@cache
def allowed(annotation: Any) -> str:
    """Describe a type's values, to follow "must be"."""
    from msgspec import inspect  # Slow to import, and only refusals need it.

    def words(info: inspect.Type) -> list[str]:
        match info:
            case inspect.Metadata(extra={"meaning": text}):
                return [text]
            case inspect.Metadata():
                return words(info.type)
            case inspect.UnionType():
                return list(dict.fromkeys(word for each in info.types for word in words(each)))
            case inspect.LiteralType():
                return [show(each) for each in info.values]
            case inspect.IntType(ge=int(low)) if low == -MAX_INTEGER:
                return ["a whole number within ±2^53"]
            case inspect.IntType(ge=int(low), le=int(high)):
                return [f"a whole number from {low} to {high}"]
            case inspect.StrType(max_length=int(longest)):
                return [f"text of at most {longest:,} characters"]
            case inspect.VarTupleType(max_length=int(longest)):
                return [f"a list of at most {longest} items"]
            case inspect.StructType():
                names = [info.tag_field] if info.tag_field else [f.name for f in info.fields]
                return [f"an object with {listing(names)}"]
            case inspect.StrType():
                return ["text"]
            case inspect.BoolType():
                return ["true", "false"]
            case inspect.NoneType():
                return ["null"]
            case inspect.FloatType(le=int(high)) if high == MAX_INTEGER:
                return ["a decimal within ±2^53"]
            case inspect.FloatType():
                return ["a number"]
            case inspect.DictType():
                return ["an object"]
            case _:
                return ["a list"]

    return listing(words(inspect.type_info(annotation)), "or")
