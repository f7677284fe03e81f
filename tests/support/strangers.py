"""Servers with settings of a test's own, and requests that are made with no seat."""

import hashlib
import secrets
from contextlib import AsyncExitStack, asynccontextmanager

import pytest

from rollseal_server.server import running
from rollseal_server.settings import Settings
from tests.support.wire import Wire

both_stores = pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)


def serving(data, database=None, **settings):
    return running(Settings(data=data, port=0, database=database, rate_limit=0, **settings))


@asynccontextmanager
async def two_nodes(data, database, **settings):
    async with AsyncExitStack() as stack:
        yield [await stack.enter_async_context(serving(data, database, **settings)) for _ in "ab"]


def new_token():
    """A token, and its hash."""
    return (token := secrets.token_hex(16)), hashlib.sha256(token.encode()).hexdigest()


async def stranger(server, kind, /, *, forwarded=None, **fields):
    """The reply to one request, on a connection of its own."""
    headers = {"X-Forwarded-For": forwarded} if forwarded else None
    wire = await Wire.open(server.invite("none"), hello=False, additional_headers=headers)
    try:
        return await wire.ask(kind, **fields)
    finally:
        wire.socket.transport.abort()


def refusal(reply):
    return reply.get("code"), reply.get("reason")
