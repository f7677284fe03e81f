"""Read a request from its frame."""

import json
from contextlib import suppress

import msgspec

from rollseal.errors import InputError
from rollseal.inputs.validation import DECODE_ERRORS, decode, decoder
from rollseal.protocol.requests import BY_TYPE, Id, Request


def read_request(frame: str | bytes) -> Request:
    if isinstance(frame, bytes):
        raise InputError("The frame is binary, but requests must be JSON in text frames.")
    try:
        request: Request = decode(frame, Request, "")
    except InputError:
        _blame_field(frame)
        raise
    return request


def read_id(frame: str | bytes) -> Id | None:
    """The id of a request that can't be served, if it has a usable one."""
    # Unlike msgspec, `json` reads past half of a surrogate pair, as in a label that was cut short.
    with suppress(*DECODE_ERRORS, KeyError, TypeError):
        request_id: Id = decoder(Id).decode(json.dumps(json.loads(frame)["id"]))
        return request_id
    return None


def _blame_field(frame: str) -> None:
    """Raise under the field's own code, if the fault is in a check, a choice or a ticket."""
    try:
        given = decoder(dict[str, msgspec.Raw]).decode(frame)
        fields = msgspec.structs.fields(BY_TYPE[decoder(str).decode(given["type"])])
    except (*DECODE_ERRORS, KeyError):
        return
    for field in fields:
        if field.name in ("check", "choice", "ticket") and field.name in given:
            try:
                decode(bytes(given[field.name]), field.type, field.name)
            except InputError as error:
                error.code = f"bad_{field.name}"
                raise
