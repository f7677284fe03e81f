"""A seeded game on a real server, with every way of declaring, dropping and finishing a roll."""

from tests.support.forge import payload

POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 9, "difficulty": 25}


class RandomGame:
    """`seats` are raw clients, the GM's first. A move that the server refuses adds nothing."""

    def __init__(self, chance, seats, monkeypatch):
        self._chance, self._seats, self._monkeypatch = chance, seats, monkeypatch
        self._declared, self._rolls, self.calls = [], [], []

    async def play(self, moves):
        for seat in self._seats:
            await seat.offer()
        weights = {self._roll: 2, self._declare: 7, self._finish: 5, self._run_the_table: 3}
        for move in self._chance.choices(list(weights), list(weights.values()), k=moves):
            await move()

    def _step(self):
        """A seat, and the fields of a new roll or of a choice."""
        if self._rolls and self._chance.random() < 0.35:
            seat, parent = self._chance.choice(self._rolls[-3:])
            choice = self._chance.choice([{"type": "reroll", "die": 0}, {"type": "accept"}])
            return seat, {"parent": parent, "choice": choice}
        visibility = self._chance.choice(["public", "public", "gm"])
        return self._chance.choice(self._seats), {"check": POOL, "visibility": visibility}

    async def _spend(self, seat, fields):
        reply = await seat.ask("choose" if "parent" in fields else "roll", **fields)
        if "receipt" in reply:
            self._rolls.append((seat, payload(reply["receipt"])["seq"]))

    async def _roll(self):
        seat, fields = self._step()
        stake = await seat.stake()
        stake["nonce"] *= self._chance.choice([1, 1, 2])  # A long one may pass for a cut.
        await self._spend(seat, fields | stake)

    async def _declare(self):
        seat, fields = self._step()
        if self.calls and "check" in fields and self._chance.random() < 0.5:
            fields["answers"] = self.calls[-1]
        cutter = self._chance.choice([each for each in self._seats if each is not seat])
        cut = self._chance.choice([False, *[cutter.welcome["seat"]["id"]] * 5])
        is_awake = self._chance.random() < 0.8
        self._monkeypatch.setattr(
            "rollseal_server.sockets.roll_requests.CUT_SECONDS", 20 * is_awake
        )
        head = (await seat.ask("history", after=2**40))["head"]["seq"]
        request_id, roll = await seat.declare(cut=cut, **fields)
        if cut and is_awake:
            await seat.ask("cut", seq=1, value="cd" * 16)  # Refused once the declaration is in.
            await cutter.ask("cut", seq=head + 1, value="cd" * 16)
        if "receipt" in (reply := await seat.reply(request_id)):
            roll.pop("answers", None)
            self._declared.append((seat, roll | {"nonce": roll["nonce"] + (reply["cut"] or "")}))

    async def _finish(self):
        if self._declared:
            which = self._chance.choice([-1, -1, self._chance.randrange(len(self._declared))])
            await self._spend(*self._declared.pop(which))

    async def _run_the_table(self):
        gm, deed = self._seats[0], self._chance.choice(["call", "close", "reveal"])
        self._monkeypatch.setattr("rollseal_server.sockets.call_requests.CLOSE_SECONDS", 0)
        if deed == "call" or not self._rolls:
            seats = [each.welcome["seat"]["id"] for each in self._seats]
            reply = await gm.ask("call", seats=seats, check={"kind": POOL["kind"]})
            self.calls.append(reply["record"]["seq"])
        else:
            subjects = [seq for _, seq in self._rolls[-4:]] + self.calls[-1:] * 2
            await gm.ask(deed, seq=self._chance.choice(subjects))
