"""The example bot against a real server, with stand-ins for what Discord sends it."""

import asyncio
import json
import re
import runpy
import shutil
import urllib.request
from contextlib import asynccontextmanager
from functools import partial
from types import SimpleNamespace

import pytest

import rollseal
from tests.support import ROOT

example = SimpleNamespace(**runpy.run_path(ROOT / "examples/discord_bot.py"))
POOL = {"characteristic": 6, "skill": 9, "difficulty": 25}
ANA, BEN = 2**62 + 1, 2**62 + 2


class Interaction:
    """It keeps what the bot answers: `content` and `buttons`, `later` posts, any `whisper`."""

    def __init__(self, bot, guild, user, channel=7):
        self.channel_id, self.permissions = channel, SimpleNamespace(manage_guild=user == ANA)
        self.client, self.guild = bot, SimpleNamespace(id=guild)
        self.user = SimpleNamespace(id=user, name={ANA: "ana", BEN: "ben"}[user])
        self.response = SimpleNamespace(defer=self._defer, send_message=self._whisper)
        self.followup = SimpleNamespace(send=self._follow_up)
        self.content = self.whisper = None
        self.later, self._is_deferred = [], False

    async def _defer(self, *, ephemeral=False):
        self._is_deferred, self.is_private = True, ephemeral

    async def _whisper(self, content, *, ephemeral):
        assert ephemeral
        self.whisper = content

    async def _follow_up(self, content, *, ephemeral=False, view=None):
        if ephemeral:
            self.whisper = content
        else:
            self.later.append(content)

    async def edit_original_response(self, *, content, view=None):
        assert self._is_deferred
        assert len(content) <= 2000
        self.view = view
        rows = view.to_components() if view else []
        self.content, self.buttons = content, [each for row in rows for each in row["components"]]

    async def type(self, command, **options):
        await self.client.tree.get_command(command).callback(self, **options)
        return self

    async def press(self, button):
        match = example.ChoiceButton.__discord_ui_compiled_template__.fullmatch(button["custom_id"])
        await (await example.ChoiceButton.from_custom_id(self, None, match)).callback(self)
        return self


@pytest.fixture
def rate_limit():
    return 50


@pytest.fixture
def started(server, tmp_path):
    @asynccontextmanager
    async def start(**options):
        link = server.invite(server.node.host_token)
        async with rollseal.connect_tables(link, secret="s" * 32, **options) as tables:
            bot = example.Bot(tables, tmp_path / "channels.json")
            bot.posts = asyncio.Queue()
            bot.get_partial_messageable = lambda channel: SimpleNamespace(
                send=lambda content: bot.posts.put((channel, content))
            )
            bot.relay.resume()
            yield bot
            await bot.relay.stop()

    return start


async def test_two_hundred_guilds_and_a_restart(server, host, started):
    guilds = range(2**60, 2**60 + 200)
    async with started() as bot:
        anas = [Interaction(bot, guild, ANA).type("pool", **POOL) for guild in guilds]
        bens = [Interaction(bot, guild, BEN).type("roll", formula="2d6") for guild in guilds]
        pools, rolls = await asyncio.gather(asyncio.gather(*anas), asyncio.gather(*bens))
        assert all(each.content.startswith("ben rolled: **2d6 = ") for each in rolls)
        # One for each guild, the bot's as the host, and this test's.
        assert server.node.connections_by_seat.total() == 202

    async with started(idle=0) as bot:
        presses = (Interaction(bot, each.guild.id, ANA).press(each.buttons[-1]) for each in pools)
        accepted = await asyncio.gather(*presses)
        assert all(each.content.startswith("ana continued") for each in accepted)
        assert not any(each.buttons for each in accepted)
        while server.node.connections_by_seat.total() > 1:
            await asyncio.sleep(0.01)
        async with bot.tables.at(guilds[-1]) as table:
            report = rollseal.audit([entry.receipt async for entry in table.history()], table.key)
    assert (report.ok, report.entries) == (True, 4)
    names = [each["name"] for each in (await host.ask("tables"))["tables"]]
    assert names == [*map(str, guilds), "Table 1"]


async def join_link(bot, user, channel=7, **options):
    typed = await Interaction(bot, 1, user, channel).type("join", **options)
    assert typed.is_private
    return (found := re.search(r"<(http.*?)>", typed.content)) and found[1]


async def test_the_channel_and_the_page_share_a_table(started):
    async with started() as bot:
        link = await join_link(bot, BEN)
        assert await join_link(bot, BEN, channel=8) == link
        joined = await rollseal.join(link, "Cleo")
        await Interaction(bot, 1, ANA).type("roll", formula="1d4")
        async with rollseal.connect(joined.invite) as cleo, bot.tables.at(1) as gm:
            secret = await cleo.roll("1d6", visibility="gm")
            await cleo.roll("1d8", visibility="blind")
            await cleo.roll("1d20", label="@everyone")
            await gm.call("1d12", seats=[cleo.seat.id])
            await gm.reveal(secret.seq)
            channels, posts = zip(*[await bot.posts.get() for _ in range(3)], strict=True)
    assert (channels, [re.search(r"1d\d+", each)[0] for each in posts]) == (
        (7, 7, 7),
        ["1d20", "1d12", "1d6"],
    )
    assert (posts[0].startswith("Cleo rolled"), "@everyone" in posts[0]) == (True, False)


async def test_posting_outlasts_a_restart_and_ends_with_the_table(server, started, tmp_path):
    async with started() as bot:
        old = await join_link(bot, BEN)
        assert await join_link(bot, BEN, replace=True) is None
        link = await join_link(bot, ANA, channel=8, replace=True)
        joined = await rollseal.join(link, "Cleo")
        [*_, accept] = (await Interaction(bot, 1, ANA).type("pool", **POOL)).buttons
    assert (old != link, (tmp_path / "channels.json").read_text()) == (True, "[[1, 8]]")
    async with started() as bot, rollseal.connect(joined.invite) as cleo:
        assert (await Interaction(bot, 1, ANA).press(accept)).content
        await cleo.roll("1d20")
        channel, post = await bot.posts.get()
        assert (channel, post.startswith("Cleo rolled")) == (8, True)
        async with rollseal.connect(server.invite(server.node.host_token)) as host:
            await host.delete_table(cleo.table.id)
        await bot.relay.tasks[1]
        assert bot.relay.channels == {}
        assert await join_link(bot, BEN) not in (None, link)


async def test_only_the_roller_may_choose_and_only_once(started):
    async with started() as bot:
        [reroll, *_] = (await Interaction(bot, 1, ANA).type("pool", **POOL)).buttons
        assert reroll["label"].startswith("Reroll die")
        assert (await Interaction(bot, 1, BEN).press(reroll)).whisper == "That is not your roll."
        assert (await Interaction(bot, 1, ANA).press(reroll)).buttons
        again = await Interaction(bot, 1, ANA).press(reroll)
        assert (again.content, "already continued" in again.whisper) == (None, True)


async def test_a_button_from_before_a_restore_continues_no_other_roll(served, tmp_path):
    @asynccontextmanager
    async def started():
        async with rollseal.connect_tables(served.host, secret="s" * 32) as tables:
            yield example.Bot(tables, tmp_path / "channels.json")

    async with started() as bot:
        await Interaction(bot, 1, ANA).type("roll", formula="1d6")
    served.stop()
    shutil.copytree(served.data, tmp_path / "backup")
    served.start()
    async with started() as bot:
        [lost, *_] = (await Interaction(bot, 1, ANA).type("pool", **POOL)).buttons
    served.stop()
    shutil.rmtree(served.data)
    shutil.copytree(tmp_path / "backup", served.data)
    served.start()
    async with started() as bot:
        [bens, *_] = (await Interaction(bot, 1, BEN).type("pool", **POOL)).buttons
        seqs = {re.search(r":(\d+)/", each["custom_id"])[1] for each in (lost, bens)}
        assert (len(seqs), len(lost["custom_id"]) <= 100) == (1, True)
        assert "no longer has that roll" in (await Interaction(bot, 1, ANA).press(lost)).whisper
        assert (await Interaction(bot, 1, BEN).press(bens)).content.startswith("ben continued")


async def test_a_message_makes_a_post_for_each_roll(started):
    async with started() as bot:
        typed = await Interaction(bot, 1, ANA).type("roll", formula="Hit: 1d20+5; 2#2d6")
    starts = [post.partition(" = ")[0] for post in (typed.content, *typed.later)]
    assert starts == ["ana rolled (Hit): **1d20+5", *["ana rolled: **2d6"] * 2]


async def test_a_reading_is_rolled_once_and_only_by_who_asked(started):
    async with started() as bot:
        typed = await Interaction(bot, 1, ANA).type("roll", formula="3d6x5")
        assert "1. 3d6 * 5  (Three 6-sided dice times 5.)" in typed.content
        assert [each["label"] for each in typed.buttons] == ["1. 3d6 * 5", "2. 3d6x(5)"]
        times, exploding = typed.view.children
        bens, anas, again = (Interaction(bot, 1, user) for user in (BEN, ANA, ANA))
        await times.callback(bens)
        await asyncio.gather(times.callback(anas), exploding.callback(again))
        assert (bens.whisper, again.content) == ("That is not your roll.", None)
        assert (anas.content.startswith(r"ana rolled: **3d6 \* 5 = "), anas.buttons) == (True, [])


async def test_a_secret_roll_is_not_made(host, started):
    async with started() as bot:
        typed = await Interaction(bot, 1, ANA).type("roll", formula="1d4; /gmroll 1d20")
    assert typed.content.startswith("Nothing was rolled")
    assert [each["name"] for each in (await host.ask("tables"))["tables"]] == ["Table 1"]


async def test_the_link_leads_to_the_roll(server, started):
    async with started() as bot:
        typed = await Interaction(bot, 1, ANA).type("roll", formula="1d20", label="@everyone")
    assert "@everyone" not in typed.content
    path = re.search(rf"\(<{re.escape(server.url)}verify#entry=(.+)>\)", typed.content)[1]
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    found = json.load(await asyncio.to_thread(fetch, f"{server.url}entries/{path}"))
    assert found["text"].startswith("GM as ana rolled (“@everyone”): 1d20 = ")


async def test_a_bad_formula_is_pointed_at(started):
    async with started() as bot:
        typed = await Interaction(bot, 1, ANA).type("roll", formula="2d6 + ```")
        assert typed.content.endswith("\n  2d6 + '''\n        ^\n```")
        assert [each.to_dict(bot.tree)["name"] for each in bot.tree.get_commands()] == [
            "roll",
            "pool",
            "join",
        ]


def test_a_wrong_set_up_is_told_before_discord_is_asked(monkeypatch):
    monkeypatch.setattr("discord.utils.setup_logging", lambda: None)
    monkeypatch.setattr("os.environ", {"HOST_LINK": "nowhere", "DISCORD_TOKEN": ""})
    start = partial(runpy.run_path, ROOT / "examples/discord_bot.py", run_name="__main__")
    with pytest.raises(SystemExit, match="Set BOT_SECRET first"):
        start()
    monkeypatch.setenv("BOT_SECRET", "s" * 32)
    with pytest.raises(SystemExit, match="doesn't start with an http"):
        start()
