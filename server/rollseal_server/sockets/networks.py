"""Which network a connection comes from, for the limits on strangers."""

from collections.abc import Iterable, Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

_IPV6_PREFIX = 56
"""The length of the prefix that one home is usually given."""


def network_of(
    peer: str, forwarded_for: Iterable[str], proxies: Sequence[IPv4Network | IPv6Network]
) -> str:
    """An IPv4 address, or an IPv6 prefix.

    Each proxy adds its own peer to the end of `X-Forwarded-For`. So that is read backwards, and
    only for as long as it was written by a trusted one: the rest is whatever the stranger sent.
    """
    address, hops = _read(peer), ",".join(forwarded_for).split(",")
    while address and hops and any(address in proxy for proxy in proxies):
        if (earlier := _read(hops.pop())) is None:
            break
        address = earlier
    if isinstance(address, IPv6Address):
        return str(IPv6Network((int(address), _IPV6_PREFIX), strict=False))
    return str(address)


def _read(text: str) -> IPv4Address | IPv6Address | None:
    host = text.strip()
    if host.startswith("[") or host.count(":") == 1:  # Some proxies add the port.
        host = host.removeprefix("[").partition("]" if "]" in host else ":")[0]
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
