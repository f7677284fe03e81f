"""HTTP on the websocket's port: the pages, the public key, health and metrics."""

import asyncio
import re
from email.utils import formatdate
from http import HTTPStatus
from string import punctuation
from urllib.parse import quote, urlsplit

import msgspec
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from websockets.asyncio.server import ServerConnection
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from rollseal.errors import InputError, RefusedError
from rollseal.ledger.signatures import jwk, thumbprint
from rollseal_server.http import WEB, addresses, copies, foundry, qr_codes
from rollseal_server.http.files import TYPES, File, served
from rollseal_server.sockets.node import Node
from rollseal_server.sockets.pacing import SEAT_SHARE, Pace
from rollseal_server.stores.queries import Queries, StoreError

_ENTRY = re.compile(r"/entries/([\w-]{1,100})/(\d{1,15})/([0-9a-f]{32})", re.ASCII)
_TAKES_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0[.0]*\s*(,|$))", re.IGNORECASE)
_TABLE_PAGE = WEB / "page/table.html"
[_INLINE_SCRIPT] = re.findall(r"(?s)<script>(.*?)</script>", _TABLE_PAGE.read_text("utf-8"))
_HEADERS = {
    # All of it is public, and other sites' modules import the client and fetch the key.
    "Access-Control-Allow-Origin": "*",
    "Cache-Control": "no-cache",
    "Connection": "close",
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self' data:; "
        f"script-src 'self' {copies.policy_hash(_INLINE_SCRIPT)}; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def _response(
    status: HTTPStatus,
    body: bytes | str,
    kind: str = TYPES[".txt"],
    extra: dict[str, str] | None = None,
) -> Response:
    content = body.encode() if isinstance(body, str) else body
    about = {"Content-Type": kind, "Content-Length": str(len(content))}
    headers = Headers(_HEADERS | about | {"Date": formatdate(usegmt=True)} | (extra or {}))
    return Response(status.value, status.phrase, headers, content)


def _file_response(file: File, asked: Headers) -> Response:
    body, extra = file.content, {"ETag": f'W/"{file.hash}"', "Vary": "Accept-Encoding"}
    if file.is_named_by_hash:
        extra["Cache-Control"] = "max-age=31536000, immutable"
    if any(map(_TAKES_GZIP.search, asked.get_all("Accept-Encoding"))):
        body, extra["Content-Encoding"] = file.compressed, "gzip"
    is_held = any(f'"{file.hash}"' in tags for tags in asked.get_all("If-None-Match"))
    return _response(HTTPStatus.NOT_MODIFIED if is_held else HTTPStatus.OK, body, file.kind, extra)


def _not_found() -> Response:
    return _response(HTTPStatus.NOT_FOUND, "There is no such page.\n")


class Pages:
    """Answers every HTTP request that is not for the websocket."""

    def __init__(self, node: Node) -> None:
        self._node = node
        prefix = urlsplit(node.settings.address or "").path.rstrip("/")
        self._prefix = quote(prefix, punctuation)  # As a browser sends it.
        self._drawing = Pace(SEAT_SHARE)
        self._reading_files = asyncio.Lock()

    async def __call__(self, connection: ServerConnection, request: Request) -> Response | None:
        """Answer a request, or with None, let it become a websocket."""
        # A proxy that strips "/dice" and adds "/" leaves two.
        path = "/" + request.path.partition("?")[0].lstrip("/")
        if request.method not in ("GET", "HEAD"):
            message = "Only GET and HEAD are served.\n"
            return _response(HTTPStatus.METHOD_NOT_ALLOWED, message, extra={"Allow": "GET, HEAD"})
        if self._prefix and path == self._prefix:
            # The pages' relative addresses need the slash.
            return _response(HTTPStatus.PERMANENT_REDIRECT, "", extra={"Location": f"{path}/"})
        # A proxy may or may not have taken the prefix off.
        if self._prefix and path.startswith(f"{self._prefix}/") and not await self._file(path):
            path = path.removeprefix(self._prefix)
        if path == "/ws" and request.method == "GET":
            return None
        response = await self._get(path, request, connection.local_address[1])
        if request.method == "HEAD" or response.status_code == HTTPStatus.NOT_MODIFIED:
            response.body = b""
        return response

    async def _get(self, path: str, request: Request, port: int) -> Response:
        node = self._node
        if entry := _ENTRY.fullmatch(path):
            return await self._look_up(entry[1], int(entry[2]), entry[3])
        match path:
            case "/healthz":
                return await self._health()
            case "/metrics" if node.settings.metrics:
                return _response(
                    HTTPStatus.OK, generate_latest(node.metrics.registry), CONTENT_TYPE_LATEST
                )
            case "/.well-known/jwks.json":
                public = node.keys.public
                key = jwk(public) | {"kid": thumbprint(public), "alg": "EdDSA", "use": "sig"}
                return _response(
                    HTTPStatus.OK, msgspec.json.encode({"keys": [key]}), TYPES[".json"]
                )
            case foundry.MANIFEST | foundry.ARCHIVE:
                return await self._foundry(path, request)
            case "/page/address":
                url = await asyncio.to_thread(
                    addresses.for_invites,
                    node.settings,
                    request.headers,
                    port,
                    node.home_network.url,
                )
                found = {"url": url, "is_guess": not node.settings.address}
                return _response(HTTPStatus.OK, msgspec.json.encode(found), TYPES[".json"])
            case "/page/qr-code":
                return await self._qr_code(request)
        if file := await self._file(path):
            return await asyncio.to_thread(_file_response, file, request.headers)
        return _not_found()

    async def _file(self, path: str) -> File | None:
        async with self._reading_files:  # Or all who come first would each read them.
            return (await asyncio.to_thread(served)).get(path)

    async def _look_up(self, table: str, seq: int, tag: str) -> Response:
        try:
            report = await self._node.visitors.look_up(table, seq, tag)
        except RefusedError as refusal:
            status = (
                HTTPStatus.GONE if refusal.reason == "deleted" else HTTPStatus.TOO_MANY_REQUESTS
            )
            return _response(status, f"{refusal}\n")
        except StoreError:
            return _response(HTTPStatus.SERVICE_UNAVAILABLE, "The ledger can't be used.\n")
        if report is None:
            return _not_found()
        return _response(HTTPStatus.OK, msgspec.json.encode(report), TYPES[".json"])

    async def _foundry(self, path: str, request: Request) -> Response:
        address = addresses.asked(self._node.settings, request.headers)
        if address is None:
            return _response(HTTPStatus.BAD_REQUEST, "The Host header must name this server.\n")
        if path == foundry.MANIFEST:
            manifest = await asyncio.to_thread(foundry.manifest, address)
            return _response(HTTPStatus.OK, manifest, TYPES[".json"])
        archive = await asyncio.to_thread(foundry.archive, address)
        return _response(HTTPStatus.OK, archive, "application/zip")

    async def _qr_code(self, request: Request) -> Response:
        try:
            drawn = await self._drawing.do(qr_codes.draw, request.headers)
        except InputError as error:
            return _response(HTTPStatus.BAD_REQUEST, f"{error}\n")
        return _response(HTTPStatus.OK, drawn, extra={"Cache-Control": "no-store"})

    async def _health(self) -> Response:
        if self._node.store.is_damaged:
            return _response(HTTPStatus.SERVICE_UNAVAILABLE, "The ledger is damaged.\n")
        try:
            if self._node.writer.failing:
                # A load balancer sends no rolls to a failing node, so only a trial can clear it.
                await self._node.writer.probe()
            await self._node.store.read(Queries.meta)
        except StoreError:
            return _response(HTTPStatus.SERVICE_UNAVAILABLE, "The ledger can't be used.\n")
        return _response(HTTPStatus.OK, "ok\n")
