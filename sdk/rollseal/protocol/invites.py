"""Invites and join links: a server's address, a password and the key to pin, in one string."""

import re
import secrets
from typing import Self
from urllib.parse import parse_qs, quote, urlsplit

from msgspec import Struct

from rollseal.errors import InputError
from rollseal.inputs.pasting import ESCAPE, ESCAPED, tidy
from rollseal.inputs.validation import read_hex

_FORM = "An invite looks like http://host:8765/#token=…&key=…; copy the whole of it."
_JOIN_FORM = "A join link looks like http://host:8765/#join=…&key=…; copy the whole of it."
_ADDRESS_FORM = "It should look like https://dice.example.org."
_LOCAL = re.compile(r"(.+\.)?localhost\.?|127(\.\d+){1,3}|0\.0\.0\.0|[0:]+:0*1?")


def is_local(url: str) -> bool:
    """Whether an address means "this computer" to whichever computer opens it."""
    return bool(_LOCAL.fullmatch(urlsplit(url).hostname or ""))


def read_address(pasted: str) -> str:
    """A server's address, ending in "/"."""
    return _split(pasted, "server's address", _ADDRESS_FORM)[0]


def socket_url(url: str) -> str:
    return f"ws{url.removeprefix('http')}ws"


def new_token() -> str:
    """Make the password of an invite."""
    return secrets.token_urlsafe(24)


def digits_of(token_hash: str) -> str:
    """What a newcomer and a GM are both shown, to tell two of one name apart."""
    return token_hash[:4]


class Invite(Struct, frozen=True):
    """A seat's link: where the server is, the seat's password, and the key to trust."""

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
        url, fragment = _split(pasted, "invite", _FORM)
        if "join" in (fields := parse_qs(fragment)) and "token" not in fields:
            raise InputError(
                "This is a join link, which seats nobody by itself. To get an invite with it, "
                "open it in a browser, or give it to Rollseal's join command.",
                reason="join_link",
            )
        token, key = (_field(name, fragment, "invite", _FORM) for name in ("token", "key"))
        if "own=" in token + key:
            raise InputError("The link has lost the & before its own. Copy it again.")
        return cls(url, token, read_hex(key, "The invite's key").hex(), *_own_in(fragment))

    @property
    def socket_url(self) -> str:
        return socket_url(self.url)

    def __str__(self) -> str:
        own = f"&own={self.own}&since={self.since}" if self.own else ""
        return f"{self.url}#token={quote(self.token, safe='')}&key={self.key}{own}"

    def __repr__(self) -> str:
        return f"Invite({self.url!r}, token hidden)"


class JoinLink(Struct, frozen=True):
    url: str
    code: str
    key: str

    @classmethod
    def parse(cls, pasted: str) -> Self:
        url, fragment = _split(pasted, "join link", _JOIN_FORM)
        code, key = (_field(name, fragment, "join link", _JOIN_FORM) for name in ("join", "key"))
        return cls(url, code, read_hex(key, "The join link's key").hex())

    def __str__(self) -> str:
        return f"{self.url}#join={quote(self.code, safe='')}&key={self.key}"

    def __repr__(self) -> str:
        return f"JoinLink({self.url!r}, code hidden)"


def _split(pasted: str, what: str, form: str) -> tuple[str, str]:
    """A pasted link's address, and what follows its #."""
    text = tidy(str(pasted))
    if ESCAPE.search(text):
        raise InputError(f"The {what} was changed: {ESCAPED}.", reason="changed")
    try:
        parts = urlsplit(text)
        addressed = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        addressed = False
    if not addressed:
        raise InputError(f"The {what} doesn't start with an http or https address. {form}")
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}/", parts.fragment


def _field(name: str, fragment: str, what: str, form: str) -> str:
    if name not in (fields := parse_qs(fragment)):
        hint = "On a command line, put it in double quotes, or it is cut at the &."
        raise InputError(f"The {what} has no {name}. {form} {hint}")
    return fields[name][0]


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
