"""The JavaScript client in Node. Servers and seats come from the fixtures that all tests share."""

from contextlib import closing

import pytest

from tests.javascript.relay import SocketRelay
from tests.support.node import Node


@pytest.fixture(scope="session")
def node():
    with closing(Node()) as started:
        yield started


@pytest.fixture
async def js(node):
    """Runs JavaScript, with the client's exports at hand. An uncaught error fails the test."""
    yield node
    await node.tidy()


@pytest.fixture
async def relay(gm_invite):
    """Changes what passes between the server and a client that connects with `relay.invite`."""
    async with SocketRelay.before(gm_invite) as running:
        yield running
