"""Where others reach this server: as the host says, as a request shows, or at a guess."""

import re
import socket

from websockets.datastructures import Headers

from rollseal.protocol.invites import is_local
from rollseal_server.settings import Settings
from rollseal_server.sockets.own_addresses import own_addresses

_HOST = re.compile(r"([\w.-]{1,253}|\[[0-9a-f:.]{2,45}\])(:\d{1,5})?", re.ASCII | re.IGNORECASE)
_USUAL_PORTS = ("80", "443")


def announced(settings: Settings, port: int) -> str:
    """The address in the links that the server prints."""
    if settings.address:
        return settings.address
    host = _own_host(settings.listens_on) if settings.listens_everywhere else settings.listens_on
    scheme = "https" if settings.tls_cert else "http"
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}/"


def asked(settings: Settings, headers: Headers) -> str | None:
    """--public-url, or else the address that a request was sent to, before any proxy.

    A forged header can only mislead its own sender, since no answer is cached.
    """
    if settings.address:
        return settings.address
    hosts = headers.get_all("Host")
    named = len(hosts) == 1 and _HOST.fullmatch(_forwarded(headers, "Host") or hosts[0])
    if not named:
        return None
    scheme = "https" if settings.tls_cert or _forwarded(headers, "Proto") == "https" else "http"
    host, port = named[0], _forwarded(headers, "Port")
    if not named[2] and port not in _USUAL_PORTS and _HOST.fullmatch(f"{host}:{port}"):
        host += f":{port}"
    return f"{scheme}://{host}/"


def for_invites(
    settings: Settings, headers: Headers, port: int, home_url: str | None = None
) -> str | None:
    """An address that is better for invites than the one that a page is open at, if any is.

    A proxy that sends no `Host` looks like a visitor from this computer, so a guess is only for an
    asker who knows that their own address is local.
    """
    if settings.address:
        return settings.address
    here = asked(settings, headers)
    if not (here and is_local(here)):
        return None
    guess = announced(settings, port)
    return home_url if is_local(guess) else guess


def _forwarded(headers: Headers, what: str) -> str:
    """Each proxy may add to the list, so the first is what the browser used."""
    return ",".join(headers.get_all(f"X-Forwarded-{what}")).partition(",")[0].strip()


def _own_host(listening_on: str) -> str:
    """A guess at how others on the network reach this machine, by the protocol that it serves."""
    if listening_on == "::":
        return next(iter(own_addresses(socket.AF_INET6)), "::1")
    return next(iter(own_addresses(socket.AF_INET)), socket.gethostname())
