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
        return cls(url, fields["token"][0], read_hex(fields["key"][0], "The invite's key").hex())

    @property
    def socket_url(self) -> str:
        return f"ws{self.url.removeprefix('http')}ws"

    def __str__(self) -> str:
        return f"{self.url}#token={quote(self.token, safe='')}&key={self.key}"

    def __repr__(self) -> str:
        return f"Invite({self.url!r}, token hidden)"
