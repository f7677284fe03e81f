"""This computer's addresses on its networks."""

import socket
from contextlib import suppress
from ipaddress import ip_address, ip_network

_HOME_NETWORKS = tuple(map(ip_network, ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12")))
_ELSEWHERE = "192.0.2.1"
"""An address that is reserved for examples, so only the default route leads to it."""


def own_addresses(family: socket.AddressFamily) -> list[str]:
    """The addresses that another computer's browser might open, the likeliest first."""
    found = []
    if family == socket.AF_INET:
        # On many systems, the computer's name stands only for a loopback address.
        with suppress(OSError):
            found.append(_source_for(_ELSEWHERE))
    with suppress(OSError, UnicodeError):
        named = socket.getaddrinfo(socket.gethostname(), None, family)
        found += (str(address) for *_, (address, *_) in named)
    return list(filter(_is_for_others, found))


def home_address() -> str | None:
    """The address on a private network, which the internet doesn't lead to."""
    for address in own_addresses(socket.AF_INET):
        if any(ip_address(address) in network for network in _HOME_NETWORKS):
            return address
    return None


def _source_for(destination: str) -> str:
    """This computer's address on the route to another. Connecting a UDP socket sends nothing."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect((destination, 9))
        return str(probe.getsockname()[0])


def _is_for_others(text: str) -> bool:
    address = ip_address(text)
    # No browser opens an IPv6 address that needs its interface named.
    needs_interface = address.version == 6 and address.is_link_local
    return not (address.is_loopback or address.is_unspecified or needs_interface)
