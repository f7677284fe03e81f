"""An invite or a join link as a QR code, for the table page."""

import segno
from websockets.datastructures import Headers

from rollseal.errors import InputError
from rollseal.protocol.invites import Invite, JoinLink

_LONGEST = 400
"""The most characters in a code. Anyone may ask, and the work grows with the length."""


def draw(headers: Headers) -> str:
    """A `data:` address. The invite comes in `Authorization`, which proxies keep out of logs."""
    text = "".join(headers.get_all("Authorization")).removeprefix("Bearer ")
    if len(text) > _LONGEST or not text.isascii():
        raise InputError(f"The invite must be at most {_LONGEST} ASCII characters.")
    link = JoinLink.parse(text) if "#join=" in text else Invite.parse(text)
    # A token is random, so trying all eight masks would gain nothing for its cost.
    code = segno.make_qr(str(link), error="m", mask=2)
    return code.svg_data_uri(light="white", omitsize=True)
