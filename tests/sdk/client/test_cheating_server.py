"""A server that holds the real key and tries each trick. The client or the audit names each one."""

import asyncio
import json

import pytest
from websockets.asyncio.server import serve

import rollseal
from tests.support.forge import BEN, KEY, Forge, sign, ticket_for

POOL = rollseal.VictoryPool(characteristic=6, skill=9, difficulty=25)


class Cheat:
    """Honest, until a test replaces one of its attributes."""

    def __init__(self):
        self.ledger, self.secrets, self.records = Forge(), {}, {}
        self.requests, self.sockets = [], []
        self.key = KEY
        self.inputs = lambda honest: honest
        self.signs = lambda honest: honest
        self.pushes = lambda honest: honest
        self.dislikes = lambda record: False

    def ticket(self):
        secret = self.ledger.secret()
        self.secrets[ticket_for(secret)] = secret
        return ticket_for(secret)

    def rewrite(self, keep, rolls):
        del self.ledger.receipts[keep:]
        for _ in range(rolls):
            self.ledger.post(self.ledger.record())

    async def restart(self):
        for socket in self.sockets:
            await socket.close()

    async def handle(self, socket):
        self.sockets.append(socket)
        async for frame in socket:
            request = json.loads(frame)
            await socket.send('{"type":"from-the-future"}')
            if (reply := getattr(self, request["type"])(request)) is None:
                return
            await socket.send(json.dumps({"id": request["id"], "novelty": 1, **reply}))
            if request["type"] == "watch":
                for receipt in self.pushes(self.ledger.receipts[request["after"] :]):
                    await socket.send(json.dumps({"type": "entry", "receipt": receipt}))

    def hello(self, request):
        seat = {
            "seat": {"id": "s1", "name": "Ana", "novelty": 1},
            "table": {"id": "t1", "name": "T"},
        }
        state = {"head": self.ledger.head, "tickets": [self.ticket() for _ in range(8)]}
        return {"type": "welcome", "key": self.key, "kinds": [], "role": "player", **seat, **state}

    def watch(self, request):
        return {"type": "ok"}

    def history(self, request):
        receipts = self.pushes(self.ledger.receipts[request["after"] :])
        return {"type": "history", "receipts": receipts, "head": self.ledger.head}

    def roll(self, request):
        self.requests.append(request)
        honest = {name: request[name] for name in ("check", "choice", "nonce") if name in request}
        honest |= {
            "secret": self.secrets[request["ticket"]],
            "after": self.records.get(request.get("parent")),
        }
        record = self.ledger.record(**self.inputs(honest))
        record["proofs"][-1]["ticket"] = request["ticket"]
        if self.dislikes(record):
            return None
        record["visibility"] = request.get("visibility", "public")
        self.records[record["seq"]] = self.ledger.post(self.signs(record))
        return {"type": "rolled", "receipt": self.ledger.receipts[-1], "ticket": self.ticket()}

    choose = roll


@pytest.fixture
async def cheat():
    cheat = Cheat()
    async with serve(cheat.handle, "127.0.0.1", 0) as server:
        cheat.invite = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/#token=t&key={KEY}"
        yield cheat


@pytest.fixture
async def table(cheat):
    async with rollseal.connect(cheat.invite, timeout=10) as client:
        yield client


async def fault(awaitable):
    with pytest.raises(rollseal.VerificationError) as raised:
        await asyncio.wait_for(awaitable, 10)
    return raised.value.code


async def collect(entries):
    return [entry async for entry in entries]


async def test_without_a_trick_it_passes(cheat, table):
    rolled = await table.choose(await table.roll(POOL), rollseal.Reroll(0))
    assert rollseal.audit(cheat.ledger.receipts, KEY, holding=[rolled.receipt]).ok


@pytest.mark.parametrize(
    ("swapped", "code"),
    [
        pytest.param({"seed": bytes(32)}, "bad_seed", id="picks the seed"),
        pytest.param({"secret": bytes(32)}, "bad_commitment", id="swaps the secret"),
        pytest.param({"nonce": "0" * 32}, "wrong_request", id="swaps the nonce"),
        pytest.param({"check": "1d20-5"}, "wrong_request", id="swaps the check"),
    ],
)
async def test_steering_a_roll(cheat, table, swapped, code):
    cheat.inputs = lambda honest: honest | swapped
    assert await fault(table.roll("1d20")) == code


async def test_swaps_the_ticket_along_with_its_secret(cheat, table):
    def with_own_ticket(record):
        record["proofs"][-1]["ticket"] = ticket_for(bytes(32))
        return record

    cheat.inputs, cheat.signs = lambda honest: honest | {"secret": bytes(32)}, with_own_ticket
    assert await fault(table.roll("1d20")) == "wrong_request"


@pytest.mark.parametrize(
    "field",
    [{"label": "x"}, {"actor": "x"}, {"visibility": "gm"}, {"seat": {"id": "s2", "name": "Ben"}}],
)
async def test_misreports_the_request(cheat, table, field):
    cheat.signs = lambda record: record | field
    assert await fault(table.roll("1d20")) == "wrong_request"


async def test_swaps_the_choice(cheat, table):
    rolled = await table.roll(POOL)
    cheat.inputs = lambda honest: honest | {"choice": {"type": "reroll", "die": 1}}
    assert await fault(table.choose(rolled, rollseal.Reroll(0))) == "wrong_request"


async def test_swaps_the_earlier_steps(cheat, table):
    rolled = await table.roll(POOL)
    cheat.records[rolled.seq] = cheat.ledger.record(POOL) | {"seq": rolled.seq}
    assert await fault(table.choose(rolled, rollseal.Reroll(0))) == "wrong_request"


async def test_drops_the_connection_on_a_result_that_it_dislikes(cheat, table):
    seen = []
    cheat.dislikes = lambda record: seen.append(record["roll"]) or len(seen) < 4
    rolled = await table.roll("1d1000000")
    assert cheat.requests == [cheat.requests[0]] * 4
    assert rolled.outcome.total == seen[0]["outcome"]["total"]


async def test_never_answers_and_the_player_is_told(cheat):
    cheat.dislikes = lambda record: True
    async with rollseal.connect(cheat.invite, timeout=1) as table:
        with pytest.raises(rollseal.UnavailableError, match="may be in the ledger"):
            await table.roll("1d20")
    assert len({json.dumps(each) for each in cheat.requests}) == 1


@pytest.mark.parametrize("reconnects", [False, True])
@pytest.mark.parametrize("rolls", [1, 2, 5])
async def test_forks_the_ledger(cheat, table, reconnects, rolls):
    kept = (await table.roll("1d20")).receipt
    cheat.rewrite(keep=1, rolls=rolls)
    if reconnects:
        await cheat.restart()
    assert await fault(table.roll("1d20") if reconnects else collect(table.history())) == "fork"
    assert rollseal.audit(cheat.ledger.receipts, KEY, holding=[kept]).code == "fork"


async def test_drops_the_latest_entry(cheat, table):
    kept = (await table.roll("1d20")).receipt
    cheat.rewrite(keep=1, rolls=0)
    assert await fault(anext(table.watch())) == "missing"
    assert rollseal.audit(cheat.ledger.receipts, KEY, holding=[kept]).code == "missing"


@pytest.mark.parametrize(
    "order",
    [
        pytest.param([0, 2, 3], id="drops an entry"),
        pytest.param([0, 2, 1, 3], id="reorders entries"),
        pytest.param([0, 1, 1, 2], id="repeats an entry"),
    ],
)
async def test_tampering_with_the_stream(cheat, table, order):
    cheat.rewrite(keep=1, rolls=3)
    export = [cheat.ledger.receipts[index] for index in order]
    async with rollseal.connect(cheat.invite) as watcher:
        entries = watcher.watch(0)
        cheat.pushes = lambda honest: export
        assert await fault(collect(entries)) == "gap"
    assert rollseal.audit(export, KEY).code == "gap"


async def test_splices_another_history_into_the_stream(cheat):
    cheat.rewrite(keep=1, rolls=1)
    replaced = cheat.ledger.receipts[1]
    cheat.rewrite(keep=1, rolls=3)
    cheat.ledger.receipts[1] = replaced
    async with rollseal.connect(cheat.invite) as table:
        assert await fault(collect(table.watch(0))) == "fork"
    assert rollseal.audit(cheat.ledger.receipts, KEY).code == "broken_chain"


async def test_reveals_another_roll_than_it_sealed(cheat, table):
    other = cheat.ledger.record("1d20+100") | {"visibility": "blind"}
    cheat.ledger.post(cheat.ledger.record() | {"visibility": "blind"}, opened=False)
    cheat.ledger.reveal(other)
    assert await fault(collect(table.watch())) == "bad_reveal"
    assert rollseal.audit(cheat.ledger.receipts, KEY).code == "bad_reveal"


async def test_changes_its_key(cheat):
    cheat.key = "0" * 64
    with pytest.raises(rollseal.RefusedError) as raised:
        await rollseal.connect(cheat.invite).__aenter__()
    assert raised.value.code == "wrong_key"


async def test_an_entry_from_a_later_release_is_passed_on_marked_and_in_its_place(cheat, table):
    cheat.ledger.add("chat", words="hello")
    cheat.ledger.post(cheat.ledger.record())
    entries = table.watch()
    unknown, known = await anext(entries), await anext(entries)
    assert (unknown.seq, unknown.record, known.roll.check.formula) == (2, None, "1d20")
    assert "newer release" in str(unknown)
    cheat.ledger.receipts.append(sign(cheat.ledger.stamp("chat") | {"prev": "0" * 64}))
    assert await fault(anext(table.watch(3))) == "fork"


async def test_picks_the_revision_that_suits_the_dice(awkward, cheat, table):
    def by_the_old_rules(record):
        record["roll"] |= {"rev": 1, "outcome": record["roll"]["outcome"] | {"total": 1}}
        return record

    cheat.signs = by_the_old_rules
    assert await fault(table.roll(awkward.Revised(5))) == "wrong_request"
    assert cheat.requests[0]["rev"] == 2
    assert rollseal.audit(cheat.ledger.receipts, KEY).ok


async def test_rolls_from_a_seat_that_it_never_made(cheat, table):
    cheat.ledger.post(cheat.ledger.record() | {"seat": BEN})
    assert await fault(collect(table.history())) == "bad_seat"


async def test_lets_a_ticket_be_spent_twice(cheat, table):
    for _ in range(2):
        cheat.ledger.post(cheat.ledger.record(secret=bytes(32)))
    assert await fault(collect(table.watch())) == "reused_ticket"
