"""A roll that timed out is finished, and never made anew."""

import asyncio

import pytest

import rollseal
from rollseal.client.socket import Socket
from tests.support.cutters import cutting
from tests.support.processes import rollseal_command

POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 9, "difficulty": 25}


@pytest.mark.parametrize("lost", ["declare", "declared", "roll", "rolled"])
@pytest.mark.parametrize("by_command", [False, True])
@pytest.mark.slow
async def test_whichever_message_was_lost(gm_invite, monkeypatch, lost, by_command):
    send, receive = Socket.send, Socket.receive

    async def sending(self, request):
        if request.__struct_config__.tag != lost:
            await send(self, request)

    async def receiving(self):
        while (message := await receive(self)).envelope.type == lost:
            pass
        return message

    async with rollseal.connect(gm_invite) as gm:
        async with cutting((await gm.create_seat("Ana")).invite, roller=gm):
            with monkeypatch.context() as patch:
                patch.setattr(Socket, "send", sending)
                patch.setattr(Socket, "receive", receiving)
                async with rollseal.connect(gm_invite, timeout=0.7) as unlucky:
                    with pytest.raises(rollseal.UnavailableError) as raised:
                        await unlucky.roll(POOL, label="Once", cut=True)
            if by_command:
                words = "resume", raised.value.pending, "--invite", gm_invite
                assert "Cut by Ana" in (await asyncio.to_thread(rollseal_command, *words)).stdout
            rolled = await gm.resume(raised.value.pending)
        made = [each async for each in gm.history() if each.roll and each.record.label == "Once"]
    assert [(each.receipt, str(each.cut)) for each in made] == [(rolled.receipt, "Cut by Ana")]


async def test_half_of_a_pending_roll_is_refused(gm_invite):
    async with rollseal.connect(gm_invite) as gm:
        with pytest.raises(rollseal.InputError, match="not the whole"):
            await gm.resume("eyJyZXF1ZXN0Ijp7")
