"""A Discord bot with a table for each guild.

See docs/programming/bots.md. It has not met Discord itself.
"""

import asyncio
import json
import logging
import os
import re
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Self

import discord
from discord import Interaction, app_commands, ui

import rollseal

MAX_BUTTONS, MAX_CAPTION = 25, 80
RETRY_SECONDS = 5

log = logging.getLogger(__name__)

Post = Callable[..., Awaitable[object]]


class Bot(discord.Client):
    def __init__(self, tables: rollseal.Tables, channels_file: Path) -> None:
        super().__init__(intents=discord.Intents(guilds=True))
        self.allowed_mentions = discord.AllowedMentions.none()
        self.tables, self.tree = tables, app_commands.CommandTree(self)
        self.tree.command(description="Roll dice, such as 1d20 + 5; 2d6 + 3.")(roll)
        self.tree.command(description="Roll a Fading Suns pool, and choose its rerolls.")(pool)
        self.tree.command(description="Get a link to this server's table, for a browser.")(join)
        self.add_dynamic_items(ChoiceButton)
        self.relay = Relay(self, channels_file)

    async def setup_hook(self) -> None:
        self.relay.resume()
        await self.tree.sync()

    async def close(self) -> None:
        await self.relay.stop()
        await super().close()


class Relay:
    """Posts each table's public rolls and calls. Which channel they go to is all that is stored."""

    def __init__(self, bot: Bot, file: Path) -> None:
        self.bot, self.file = bot, file
        self.channels: dict[int, int] = dict(json.loads(file.read_bytes())) if file.exists() else {}
        self.tasks: dict[int, asyncio.Task[None]] = {}

    def resume(self) -> None:
        self.tasks = {guild: asyncio.create_task(self.follow(guild)) for guild in self.channels}

    def post_to(self, guild: int, channel: int, after: int) -> None:
        self.channels[guild] = channel
        self.save()
        if guild not in self.tasks or self.tasks[guild].done():
            self.tasks[guild] = asyncio.create_task(self.follow(guild, after))

    async def stop(self) -> None:
        for task in self.tasks.values():
            task.cancel()
        await asyncio.gather(*self.tasks.values(), return_exceptions=True)

    def save(self) -> None:
        draft = self.file.with_suffix(".new")
        draft.write_text(json.dumps(list(self.channels.items())), "utf-8")
        draft.replace(self.file)

    async def follow(self, guild: int, after: int | None = None) -> None:
        while guild in self.channels:
            try:
                async with self.bot.tables.at(guild) as table:
                    async for entry in table.watch(after):
                        if is_news(entry, table.seat):
                            await self.post(guild, entry, table.short_link(entry))
                return
            except rollseal.UnavailableError:  # Once it has begun, a watch outlasts any outage.
                await asyncio.sleep(RETRY_SECONDS)
            except (rollseal.RollsealError, discord.Forbidden, discord.NotFound) as error:
                log.warning("No longer posting for guild %s: %s", guild, error)
                del self.channels[guild]
                self.save()

    async def post(self, guild: int, entry: rollseal.Entry, link: str) -> None:
        channel = self.bot.get_partial_messageable(self.channels[guild])
        try:
            await channel.send(rollseal.to_markdown(entry, link=link))
        except (discord.DiscordServerError, OSError) as error:
            log.warning("Entry %s of guild %s was not posted: %s", entry.seq, guild, error)


def is_news(entry: rollseal.Entry, own_seat: rollseal.Seat | None) -> bool:
    match entry.record:
        # As a GM, the bot is sent secret rolls opened.
        case rollseal.RollRecord(visibility="public", seat=seat, parent=parent):
            # A button may continue a roll that the bot made before a restart, with another secret.
            return not (seat == own_seat and (parent or (entry.mine and entry.mine.rolled)))
        case rollseal.CallRecord() | rollseal.RevealRecord():
            return True
        case _:
            return False


@app_commands.guild_only()
@app_commands.describe(replace="Stop the old link, and post in this channel from now on.")
async def join(interaction: Interaction[Bot], replace: bool = False) -> None:
    await interaction.response.defer(ephemeral=True)
    assert interaction.guild
    assert interaction.channel_id
    bot, guild = interaction.client, interaction.guild.id
    if replace and not interaction.permissions.manage_guild:
        await interaction.edit_original_response(content="Only a server's manager can do that.")
        return
    try:
        async with bot.tables.at(guild) as table:
            # The bot is the table's GM, so there is nobody to ask.
            status = await table.join_link("open", replace=replace)
            channel = interaction.channel_id
            channel = channel if replace else bot.relay.channels.get(guild, channel)
            bot.relay.post_to(guild, channel, table.head.seq)
        content = f"Take a seat at <{status.link}>\nYour public rolls will show in <#{channel}>."
    except rollseal.RollsealError as error:
        content = rollseal.to_markdown(error)
    await interaction.edit_original_response(content=content)


@app_commands.guild_only()
async def roll(interaction: Interaction[Bot], formula: str, label: str = "") -> None:
    await interaction.response.defer()  # Discord waits only three seconds for a first answer.
    await roll_message(interaction, formula, None, label)


@app_commands.guild_only()
async def pool(
    interaction: Interaction[Bot], characteristic: int, skill: int, difficulty: int, label: str = ""
) -> None:
    await interaction.response.defer()
    check = rollseal.VictoryPool(characteristic=characteristic, skill=skill, difficulty=difficulty)
    await roll_each(interaction, [(check, label)])


async def roll_message(interaction: Interaction[Bot], text: str, dialect: Any, label: str) -> None:
    try:
        rolls = rollseal.read_macro(text, dialect=dialect)
    except rollseal.RollsealError as error:
        view = ui.View()
        for number, reading in enumerate(error.readings, 1):
            view.add_item(ReadingButton(interaction.user.id, number, reading, label))
        await interaction.edit_original_response(content=rollseal.to_markdown(error), view=view)
        return
    if any(each.visibility in ("gm", "blind") for each in rolls):
        content = "Nothing was rolled: that asks for a secret, and this whole channel would see it."
        await interaction.edit_original_response(content=content, view=None)
        return
    await roll_each(interaction, [(each.check, label or each.label) for each in rolls])


async def roll_each(interaction: Interaction[Bot], rolls: list[tuple[rollseal.Check, str]]) -> None:
    assert interaction.guild
    post: Post = interaction.edit_original_response
    try:
        async with interaction.client.tables.at(interaction.guild.id) as table:
            for check, label in rolls:
                rolled = await table.roll(check, label=label, actor=interaction.user.name)
                await show(post, interaction.user.id, rolled, table.short_link(rolled))
                post = interaction.followup.send
    except rollseal.RollsealError as error:
        await post(content=rollseal.to_markdown(error), view=ui.View())


async def show(post: Post, roller: int, rolled: rollseal.Rolled, link: str) -> None:
    choices = list(enumerate(rollseal.breakdown(rolled.roll).choices))
    del choices[MAX_BUTTONS - 1 : -1]  # The last one accepts the result.
    view = ui.View(timeout=None)
    for index, caption in choices:
        view.add_item(ChoiceButton(roller, rolled.reference, index, caption))
    await post(content=rollseal.to_markdown(rolled, link=link), view=view)


async def is_pressed_by(interaction: Interaction[Any], roller: int) -> bool:
    # The server sees one seat for the whole guild, so only the bot can tell its users apart.
    if interaction.user.id != roller:
        await interaction.response.send_message("That is not your roll.", ephemeral=True)
    return interaction.user.id == roller


class ReadingButton(ui.Button[ui.View]):
    """One thing that a text may mean. The first of them to be pressed is rolled, once."""

    def __init__(self, roller: int, number: int, reading: rollseal.Reading, label: str) -> None:
        super().__init__(label=f"{number}. {reading.formula}"[:MAX_CAPTION])
        self.roller, self.reading, self.roll_label = roller, reading, label

    async def callback(self, interaction: Interaction[Any]) -> None:
        assert self.view
        if await is_pressed_by(interaction, self.roller) and not self.view.is_finished():
            self.view.stop()
            await interaction.response.defer()
            text, dialect = self.reading.formula, self.reading.dialect
            await roll_message(interaction, text, dialect, self.roll_label)


class ChoiceButton(ui.DynamicItem[ui.Button[ui.View]], template=r"choose:(\d+):([\w/]+):(\d+)"):
    """All that it needs is in its id, so it works after a restart."""

    def __init__(self, roller: int, reference: str, index: int, caption: str = "") -> None:
        custom_id = f"choose:{roller}:{reference}:{index}"
        super().__init__(ui.Button(label=caption[:MAX_CAPTION], custom_id=custom_id))
        self.roller, self.reference, self.index = roller, reference, index

    @classmethod
    async def from_custom_id(
        cls, interaction: Interaction[Any], item: ui.Item[Any], match: re.Match[str], /
    ) -> Self:
        return cls(int(match[1]), match[2], int(match[3]))

    async def callback(self, interaction: Interaction[Any]) -> None:
        if not await is_pressed_by(interaction, self.roller):
            return
        await interaction.response.defer()
        assert interaction.guild
        try:
            async with interaction.client.tables.at(interaction.guild.id) as table:
                rolled = await table.choose(self.reference, self.index)
                post = interaction.edit_original_response
                await show(post, self.roller, rolled, table.short_link(rolled))
        except rollseal.RollsealError as error:
            await interaction.followup.send(rollseal.to_markdown(error), ephemeral=True)


async def main() -> None:
    discord.utils.setup_logging()
    link, secret = os.environ["HOST_LINK"], os.environ["BOT_SECRET"]
    channels = Path(os.environ.get("CHANNELS_FILE", "channels.json"))
    async with rollseal.connect_tables(link, secret=secret) as tables, Bot(tables, channels) as bot:
        await bot.start(os.environ["DISCORD_TOKEN"])


if __name__ == "__main__":
    if missing := {"HOST_LINK", "BOT_SECRET", "DISCORD_TOKEN"} - set(os.environ):
        sys.exit(f"Set {' and '.join(sorted(missing))} first. See docs/programming/bots.md.")
    try:
        asyncio.run(main())
    except (rollseal.RollsealError, discord.LoginFailure) as error:
        sys.exit(str(error))
