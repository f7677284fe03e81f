"""Plain HTTP requests, which follow no redirect and give up soon."""

from dataclasses import dataclass
from email.message import Message
from urllib.error import HTTPError, URLError
from urllib.parse import quote
from urllib.request import HTTPRedirectHandler, ProxyHandler, build_opener

from rollseal.protocol.invites import is_local

TIMEOUT_SECONDS = 10
_MAX_BYTES = 1024 * 1024


@dataclass(frozen=True)
class Fetched:
    status: int
    headers: Message
    body: bytes


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def fetch(url: str) -> Fetched:
    """Get the response, whatever its status. If there is none, raise the network's own error."""
    opener = build_opener(_NoRedirects, ProxyHandler({} if is_local(url) else None))
    opener.addheaders = [("User-Agent", "Rollseal")]
    scheme, _, host, path = url.split("/", 3)
    try:
        response = opener.open(f"{scheme}//{host}/{quote(path, '/%')}", timeout=TIMEOUT_SECONDS)
    except HTTPError as refusal:
        response = refusal
    except URLError as error:
        raise error.reason if isinstance(error.reason, OSError) else error from None
    with response:
        return Fetched(response.status, response.headers, response.read(_MAX_BYTES))
