"""What a player's browser and Foundry would meet at an invite's address, and what to do about it.

Only that address is ever asked, and the token goes only to a server that doesn't show another key.
"""

import json
import re
import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http.client import HTTPException, InvalidURL
from ipaddress import ip_address
from typing import Literal
from urllib.parse import urljoin, urlsplit

from msgspec import Struct

import rollseal
from rollseal.errors import RollsealError
from rollseal.ledger.signatures import thumbprint
from rollseal.protocol.invites import Invite, is_local
from rollseal.wording.text import count, quoted
from rollseal_server.cli.command_lines import program
from rollseal_server.cli.fetching import TIMEOUT_SECONDS, Fetched, fetch

Topic = Literal["address", "page", "key", "websocket", "manifest", "https", "clock"]

_NO_ANSWER = (OSError, HTTPException, ValueError)
_CLOCK_SLACK_MINUTES = 5
_RESTART = "Stop the server, and start it with the same command as before"
_GUIDE = "docs/hosting/at-home.md"
_TABLE_SCRIPT = re.compile(rb"page/table[.\w]{0,40}\.mjs")
"""The table page's script, whose name has a hash in it."""


class Diagnosis(Struct, frozen=True):
    """The result of one test, and what to do if it failed."""

    topic: Topic
    result: Literal["ok", "warning", "problem"]
    message: str
    fix: str | None = None


def diagnose(invite: Invite) -> Iterator[Diagnosis]:
    url = invite.url
    try:
        page = fetch(url)
    except _NO_ANSWER as error:
        yield _no_answer(url, error)
        return
    yield (opened := _page(url, page))
    if opened.result == "problem":
        return
    public = _public_address(url)
    yield _address(url, public)
    yield (key := _key(invite))
    if key.result != "problem":
        yield _websocket(invite)
    yield _manifest(url, public)
    if not is_local(url):
        yield _https(url)
    yield from _clock(page)


def _no_answer(url: str, error: Exception) -> Diagnosis:
    host = urlsplit(url).hostname
    match error:
        case ssl.SSLCertVerificationError():
            fault = f"This computer doesn't trust the https certificate: {error.verify_message}."
            fix = (
                f"Check this computer's date. If that is right, get a certificate for {host} from "
                f'a public authority. See "https at home" in {_GUIDE}.'
            )
        case ssl.SSLError():
            fault = "The invite starts with https, but what answers has no https for that name."
            fix = "Set up https in the proxy, or correct the server's --public-url."
        case socket.gaierror() | ValueError() | InvalidURL():
            fault = f"No computer can be found by the name {host}."
            fix = "Check the spelling of the address, and that this computer is online."
        case HTTPException() | ConnectionResetError():
            fault = "Something is at this address, but it gives no web page."
            fix = "Check the number after the colon, and whether it should start with https."
        case _ if is_local(url):
            fault = 'Nothing answers. This address means "this computer" wherever it is opened.'
            fix = (
                "If the server belongs on this computer, start it and leave its window open. "
                "If not, ask the GM for an invite with an address that others can use."
            )
        case _:
            fault = f"Nothing answers at {url}"
            fix = (
                "See that the server is running, and that this is still the address that it "
                'prints. At home, its GM must press "Let in my home network", and the firewall '
                'must let it through: on Windows, search for "Allow an app through Windows '
                'Firewall", and tick Python. From outside, the router must also forward its port.'
            )
    return Diagnosis("page", "problem", fault, fix)


def _page(url: str, page: Fetched) -> Diagnosis:
    if 300 <= page.status < 400:
        target = page.headers.get("Location", "")
        with suppress(ValueError):
            target = urljoin(url, target)
        fault = f"This address sends visitors on to {target} and Foundry can't follow that."
        fix = "If Rollseal is there, make that the server's --public-url, and send new invites."
    elif page.status in (401, 403):
        fault = f"A proxy asks for a login, or keeps visitors out (error {page.status})."
        fix = "Turn that off for this address. Rollseal's invites are its own login."
    elif page.status >= 500:
        fault = f"A proxy or a tunnel answers, but can't reach Rollseal (error {page.status})."
        fix = "Start the server, and see that the proxy names its port, which is usually 8765."
    elif not (script := _TABLE_SCRIPT.search(page.body)):
        fault = "Something answers at this address, but not with Rollseal's table page."
        fix = (
            "Check the address. If it is right, the proxy must pass it on to Rollseal, and it "
            "must be the server's --public-url."
        )
    elif not _is_script(url + script[0].decode()):
        fault = "The table page opens, but its scripts don't load, so it stays empty."
        fix = f"Have the proxy pass on everything that starts with {url}"
    else:
        return Diagnosis("page", "ok", "The table page opens.")
    return Diagnosis("page", "problem", fault, fix)


def _public_address(url: str) -> str:
    """The address that the table page puts in its invites."""
    match _json(f"{url}page/address"):
        case {"is_guess": True} if not is_local(url):
            return url
        case {"url": str(public)} if public:
            return public
    return url


def _address(url: str, public: str) -> Diagnosis:
    if not _is_same_place(url, public):
        fault = f"This invite is for {url} but the server gives its address as {public}"
        fix = (
            "Open the invite, and make new ones there for your players. They get the server's "
            "address, so if that is the wrong one, correct --public-url first."
        )
    elif is_local(url):
        fault = "This invite works only on the server's own computer."
        fix = (
            'For players in your home, open the table on that computer, and press "Invite players" '
            'and then "Let in my home network". For players elsewhere, see "https at home" in '
            f"{_GUIDE}. Then share the new link."
        )
    elif _is_private(url):
        fault = "This invite works only on the server's own network, such as your home's Wi-Fi."
        fix = f'Nothing, if everyone plays there. Otherwise see "https at home" in {_GUIDE}.'
    else:
        return Diagnosis("address", "ok", "The address is not one that only this computer can use.")
    return Diagnosis("address", "warning", fault, fix)


def _key(invite: Invite) -> Diagnosis:
    match _json(f"{invite.url}.well-known/jwks.json"):
        case {"keys": [{"kid": str(shown)}, *_]}:
            if shown != thumbprint(bytes.fromhex(invite.key)):
                return _different_server("key")
            return Diagnosis("key", "ok", "It is the server that made this invite.")
    fault = "The server's key can't be fetched, so links to rolls can't be checked."
    fix = f"Have the proxy pass on {invite.url}.well-known/jwks.json too."
    return Diagnosis("key", "warning", fault, fix)


def _websocket(invite: Invite) -> Diagnosis:
    try:
        with rollseal.connect_blocking(str(invite), timeout=TIMEOUT_SECONDS) as client:
            seat, table = client.seat, client.table
    except RollsealError as error:
        if error.code == "wrong_key":
            return _different_server("websocket")
        if error.code == "unavailable":
            return _no_websocket(invite.url)
        if error.code != "unauthorized":
            return Diagnosis("websocket", "problem", str(error), "Try again in a minute.")
        fault = "The live connection works, but this invite was revoked, or was copied wrongly."
        fix = (
            "A player gets a new one from the GM. A GM makes one with the host's link, which the "
            f'command "{program()} links" shows.'
        )
        return Diagnosis("websocket", "problem", fault, fix)
    who = "the host"
    if seat and table:
        who = f"{quoted(seat.name)} at {quoted(table.name)}"
    return Diagnosis("websocket", "ok", f"The live connection works, and lets in {who}.")


def _no_websocket(url: str) -> Diagnosis:
    with suppress(*_NO_ANSWER):
        if fetch(f"{url}healthz").status == 503:
            fault = "The server can't use its ledger, so nobody can roll."
            fix = "Read the server's window or log, which says why. Its disk may be full."
            return Diagnosis("websocket", "problem", fault, fix)
    fault = "The live connection (a websocket) doesn't get through, so nobody can roll."
    fix = (
        "Turn on websockets in the proxy that is in front of Rollseal. For nginx, copy the lines "
        'under "Behind a proxy" in docs/hosting/public-server.md. '
        "With no proxy, suspect an antivirus or a VPN."
    )
    return Diagnosis("websocket", "problem", fault, fix)


def _different_server(topic: Topic) -> Diagnosis:
    fault = "This is a different server from the one that made the invite."
    fix = (
        "It was probably started with another --data folder, or without the usual one. Start it "
        "the way it was before, and the invite will work again."
    )
    return Diagnosis(topic, "problem", fault, fix)


def _manifest(url: str, public: str) -> Diagnosis:
    match _json(f"{url}foundry/module.json"):
        case {"download": str(download)}:
            pass
        case _:
            download = ""
    if download and not any(
        _is_same_place(download, f"{each}foundry/module.zip") for each in (url, public)
    ):
        fault = f"Foundry would look for its module at {download} which is the wrong place."
        return Diagnosis("manifest", "problem", fault, f"{_RESTART}, plus --public-url {url}")
    archive = download and _found(f"{url}foundry/module.zip")
    if not archive or not archive.body.startswith(b"PK"):
        fix = f"Have the proxy pass on everything that starts with {url}"
        return Diagnosis("manifest", "problem", "Foundry's module can't be downloaded.", fix)
    message = f"Foundry can install its module from {url}foundry/module.json"
    return Diagnosis("manifest", "ok", message)


def _https(url: str) -> Diagnosis:
    if url.startswith("https:"):
        return Diagnosis(
            "https", "ok", "It has https, with a certificate that this computer trusts."
        )
    fault = (
        "It has no https. Others on the network could read the invites, and a Foundry that is on "
        "https can't connect."
    )
    fix = f'At home, you can play as it is. Over the internet, see "https at home" in {_GUIDE}.'
    return Diagnosis("https", "warning", fault, fix)


def _clock(page: Fetched) -> Iterator[Diagnosis]:
    try:
        ahead = parsedate_to_datetime(page.headers.get("Date", "")).timestamp() - time.time()
    except (ValueError, OverflowError):
        return
    if (minutes := round(abs(ahead) / 60)) <= _CLOCK_SLACK_MINUTES:
        yield Diagnosis("clock", "ok", "The server's clock agrees with this computer's.")
        return
    fault = (
        f"The server's clock is {count(minutes, 'minute')} {'ahead of' if ahead > 0 else 'behind'} "
        "this computer's. Every roll is signed with the server's time."
    )
    fix = 'Correct the one that is wrong. On Windows, turn on "Set time automatically" in Settings.'
    yield Diagnosis("clock", "warning", fault, fix)


def _found(url: str) -> Fetched | None:
    with suppress(*_NO_ANSWER):
        if (fetched := fetch(url)).status == 200:
            return fetched
    return None


def _is_script(url: str) -> bool:
    fetched = _found(url)
    return fetched is not None and "javascript" in fetched.headers.get_content_type()


def _json(url: str) -> object:
    if fetched := _found(url):
        with suppress(ValueError, RecursionError):
            return json.loads(fetched.body)
    return None


def _is_same_place(one: str, other: str) -> bool:
    def place(url: str) -> tuple[object, ...]:
        parts = urlsplit(url)
        usual_port = 443 if parts.scheme == "https" else 80
        return parts.scheme, parts.hostname, parts.port or usual_port, parts.path

    try:
        return place(one) == place(other)
    except ValueError:
        return False


def _is_private(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".local", ".lan", ".internal", ".home.arpa"))
