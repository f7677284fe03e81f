"""A Discord bot that stores nothing. See docs/bots.md. It has not been run against Discord."""

import asyncio
import os
import re
import sys
from typing import Any, Self

import discord
from discord import Interaction, app_commands, ui

import rollseal

MAX_BUTTONS, MAX_CAPTION = 25, 80


class Bot(discord.Client):
    def __init__(self, tables: rollseal.Tables) -> None:
        super().__init__(intents=discord.Intents(guilds=True))
        self.allowed_mentions = discord.AllowedMentions.none()
        self.tables, self.tree = tables, app_commands.CommandTree(self)
        self.tree.command(description="Roll a formula, such as 2d20kh + 5.")(roll)
        self.tree.command(description="Roll a Fading Suns pool, and choose its rerolls.")(pool)
        self.add_dynamic_items(ChoiceButton)

    async def setup_hook(self) -> None:
        await self.tree.sync()


@app_commands.guild_only()
async def roll(interaction: Interaction[Bot], formula: str, label: str = "") -> None:
    await roll_check(interaction, rollseal.Formula(formula), label)


@app_commands.guild_only()
async def pool(
    interaction: Interaction[Bot], characteristic: int, skill: int, difficulty: int, label: str = ""
) -> None:
    check = rollseal.VictoryPool(characteristic=characteristic, skill=skill, difficulty=difficulty)
    await roll_check(interaction, check, label)


async def roll_check(interaction: Interaction[Bot], check: rollseal.Check, label: str) -> None:
    await interaction.response.defer()  # Discord waits only three seconds for a first answer.
    assert interaction.guild
    try:
        async with interaction.client.tables.at(interaction.guild.id) as table:
            rolled = await table.roll(check, label=label, actor=interaction.user.name)
            await show(interaction, rolled, table.short_link(rolled))
    except rollseal.RollsealError as error:
        await interaction.edit_original_response(content=rollseal.to_markdown(error))


async def show(interaction: Interaction[Bot], rolled: rollseal.Rolled, link: str) -> None:
    choices = list(enumerate(rollseal.breakdown(rolled.roll).choices))
    del choices[MAX_BUTTONS - 1 : -1]  # The last one accepts the result.
    view = ui.View(timeout=None)
    for index, caption in choices:
        view.add_item(ChoiceButton(interaction.user.id, rolled.seq, index, caption))
    content = rollseal.to_markdown(rolled, link=link)
    await interaction.edit_original_response(content=content, view=view)


class ChoiceButton(ui.DynamicItem[ui.Button[ui.View]], template=r"choose:(\d+):(\d+):(\d+)"):
    """All that it needs is in its id, so it works after a restart."""

    def __init__(self, roller: int, seq: int, index: int, caption: str = "") -> None:
        custom_id = f"choose:{roller}:{seq}:{index}"
        super().__init__(ui.Button(label=caption[:MAX_CAPTION], custom_id=custom_id))
        self.roller, self.seq, self.index = roller, seq, index

    @classmethod
    async def from_custom_id(
        cls, interaction: Interaction[Any], item: ui.Item[Any], match: re.Match[str], /
    ) -> Self:
        return cls(int(match[1]), int(match[2]), int(match[3]))

    async def callback(self, interaction: Interaction[Any]) -> None:
        # The server sees one seat for the whole guild, so only the bot can tell its users apart.
        if interaction.user.id != self.roller:
            await interaction.response.send_message("That is not your roll.", ephemeral=True)
            return
        await interaction.response.defer()
        assert interaction.guild
        try:
            async with interaction.client.tables.at(interaction.guild.id) as table:
                rolled = await table.choose(self.seq, self.index)
                await show(interaction, rolled, table.short_link(rolled))
        except rollseal.RollsealError as error:
            await interaction.followup.send(rollseal.to_markdown(error), ephemeral=True)


async def main() -> None:
    discord.utils.setup_logging()
    link, secret = os.environ["HOST_LINK"], os.environ["BOT_SECRET"]
    async with rollseal.connect_tables(link, secret=secret) as tables, Bot(tables) as bot:
        await bot.start(os.environ["DISCORD_TOKEN"])


if __name__ == "__main__":
    if missing := {"HOST_LINK", "BOT_SECRET", "DISCORD_TOKEN"} - set(os.environ):
        sys.exit(f"Set {' and '.join(sorted(missing))} first. See docs/bots.md.")
    try:
        asyncio.run(main())
    except (rollseal.RollsealError, discord.LoginFailure) as error:
        sys.exit(str(error))
