"""The requests with which a GM manages the join link, and answers newcomers."""

from functools import partial

from rollseal.protocol import replies, requests
from rollseal.protocol.replies import Reply
from rollseal_server.ledger import newcomers
from rollseal_server.sockets.callers import Caller, write
from rollseal_server.sockets.node import Node
from rollseal_server.sockets.seat_requests import seat_name


async def join_link(node: Node, caller: Caller, request: requests.JoinLinkRequest) -> Reply:
    gm = caller.gm()
    if request.mode or request.replace:
        await write(node, caller, gm.table.id, partial(newcomers.change_link, gm, request))
    link = await caller.pace.read(node.store, partial(newcomers.link_of, gm.table.id, node.keys))
    return replies.JoinLinkReply(request.id, *link)


async def list_newcomers(node: Node, caller: Caller, request: requests.NewcomersRequest) -> Reply:
    waiting = await caller.pace.read(node.store, partial(newcomers.waiting, caller.gm().table.id))
    return replies.NewcomersReply(waiting, request.id)


async def admit(node: Node, caller: Caller, request: requests.AdmitRequest) -> Reply:
    gm = caller.gm()
    seated = await write(node, caller, gm.table.id, partial(newcomers.admit, gm, request.newcomer))
    return replies.SeatReply(request.id, seat_name(seated), seated.role, None)


async def turn_away(node: Node, caller: Caller, request: requests.TurnAwayRequest) -> Reply:
    gm = caller.gm()
    await write(node, caller, gm.table.id, partial(newcomers.turn_away, gm, request.newcomer))
    return replies.OkReply(request.id)
