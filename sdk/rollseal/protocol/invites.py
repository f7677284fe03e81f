"""An invite: a server's address, a seat's token and the key to pin, in one string."""

import re
from typing import Self
from urllib.parse import parse_qs, quote, urlsplit

from msgspec import Struct

from rollseal.errors import InputError
from rollseal.inputs.pasting import ESCAPE, ESCAPED, tidy
from rollseal.inputs.validation import read_hex

_FORM = "An invite looks like http://host:8765/#token=…&key=…; copy the whole of it."
_LOCAL = re.compile(r"(.+\.)?localhost\.?|127(\.\d+){1,3}|0\.0\.0\.0|[0:]+:0*1?")


def is_local(url: str) -> bool:
    """Whether an address means "this computer" to whichever computer opens it."""
    return bool(_LOCAL.fullmatch(urlsplit(url).hostname or ""))


class Invite(Struct, frozen=True):
    url: str
    """The server's address, ending in "/"."""
    token: str
    key: str
    own: str | None = None
    """In My link, the player's own secret. It is never sent to the server."""
    since: int = 0
    """The ledger's latest entry when `own` was made."""

    @classmethod
    def parse(cls, pasted: str) -> Self:
        """Read an invite as people paste it. Messages never repeat it, since it is a password."""
        text = tidy(str(pasted))
        if ESCAPE.search(text):
            raise InputError(f"The invite was changed: {ESCAPED}.", reason="changed")
        try:
            parts = urlsplit(text)
            addressed = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            addressed = False
        if not addressed:
            raise InputError(f"The invite doesn't start with an http or https address. {_FORM}")
        fields = parse_qs(parts.fragment)
        for name in ("token", "key"):
            if name not in fields:
                hint = "On a command line, put it in double quotes, or it is cut at the &."
                raise InputError(f"The invite has no {name}. {_FORM} {hint}")
        url = f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}/"
        [token, *_], [key, *_] = fields["token"], fields["key"]
        if "own=" in token + key:
            raise InputError("The link has lost the & before its own. Copy it again.")
        return cls(url, token, read_hex(key, "The invite's key").hex(), *_own_in(parts.fragment))

    @property
    def socket_url(self) -> str:
        return f"ws{self.url.removeprefix('http')}ws"

    def __str__(self) -> str:
        own = f"&own={self.own}&since={self.since}" if self.own else ""
        return f"{self.url}#token={quote(self.token, safe='')}&key={self.key}{own}"

    def __repr__(self) -> str:
        return f"Invite({self.url!r}, token hidden)"


def _own_in(fragment: str) -> tuple[str | None, int]:
    fields = parse_qs(fragment, keep_blank_values=True)
    if "own" not in fields:
        return None, 0
    own, since = fields["own"][0].lower(), fields.get("since", [""])[0]
    if not (re.fullmatch("[0-9a-f]{64}", own) and re.fullmatch("[0-9]{1,15}", since)):
        message = (
            "My link ends in &own=, 64 hex digits, &since= and a number. Copy the whole of it."
        )
        raise InputError(message, reason="cut_short")
    return own, int(since)
