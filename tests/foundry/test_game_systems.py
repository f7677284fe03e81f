"""The rolls that the server resolves: cards, the dialog, the chat command and macros."""

import asyncio
import re

import pytest
from playwright.async_api import expect

import rollseal
from rollseal.ledger.encodings import to_base64
from rollseal.protocol.requests import MAX_HISTORY
from tests.foundry.browsers import press
from tests.foundry.rolls import faces_shown, rolls_in
from tests.foundry.world import ASSISTANT, GM, both_generations
from tests.support import ROOT

pytestmark = pytest.mark.asyncio(loop_scope="session")


BIG_POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 7, "difficulty": "tough"} | {
    "wyrd": 20,
    "extra_dice": 10,
}
GOAL = {"kind": "victory-goal", "characteristic": 7, "skill": 6}


async def latest_roll(world):
    async with rollseal.connect(world.invite) as table:
        return [entry async for entry in table.history()][-1].record


async def test_a_victory_pool_card_is_played_through_a_reroll_and_an_explosion(world):
    rolled = {"outcome": {"dice": []}}
    while [20] not in rolled["outcome"]["dice"][1:]:
        rolled = await world.ana.roll_card(BIG_POOL, label="<img src=x> Duel")
    message, top = rolled["id"], rolled["outcome"]["dice"].index([20], 1)
    own, other = world.ana.message(message), world.ben.message(message)
    await expect(other).to_contain_text("<img src=x> Duel")
    await expect(other.locator(".rs-card button")).to_have_text(
        ["Verify", "Save proof", "Copy link"]
    )

    await press(own.get_by_role("button", name="Reroll die 1 ("))
    await world.ana.until(f"game.messages.get('{message}').rolls.length === 2")
    await press(own.get_by_role("button", name=f"Explode die {top + 1} for"))
    await world.ana.until(f"game.messages.get('{message}').rolls.length === 3")
    await press(own.get_by_role("button", name="Accept"))
    await expect(other).to_contain_text(re.compile("Accept after .* that: Reroll, Explode"))
    await expect(own.locator(".rs-choices button")).to_have_text(["Damage"])

    played = (await latest_roll(world)).roll
    await world.ben.sees(message, "verified")
    await expect(other).to_contain_text(f"Total {played.outcome.total} against 25")
    firsts = [str(die[0]) for die in played.outcome.dice]
    explosions = [str(face) for die in played.outcome.dice for face in die[1:]]
    await expect(other.locator(".rs-die text")).to_have_text(firsts + explosions)
    animated = [face for roll in rolls_in(world, message) for face in faces_shown(roll)]
    assert animated == [face for step in played.steps for _, face in step.dice]


async def test_a_card_cannot_be_turned_back_or_pass_a_later_step_off_as_new(world):
    rolled = await world.ana.roll_card(BIG_POOL)
    before = dict(world.messages[rolled["id"]])
    receipt = await world.ana.run(
        "return (await api.choose(game.messages.get(given), {type: 'reroll', die: 0})).receipt",
        rolled["id"],
    )
    await world.ana.edit(rolled["id"], content="<p>Turned back</p>", rolls=before["rolls"])
    await world.ben.until(f"game.messages.get('{rolled['id']}').content.includes('Turned back')")
    await expect(world.ben.message(rolled["id"])).to_contain_text("Reroll after #")
    copy = await world.ana.post(None, rolls=[], flags={"rollseal": {"receipt": receipt}})
    await world.ben.sees(copy, "differs", "another sort of entry")


@both_generations
async def test_a_blind_check_leaves_nothing_readable_in_a_players_browser(world):
    await world.ana.pick_mode("blind")
    rolled = await world.ana.roll_card(GOAL | {"skill": 20}, label="Sense the ambush")
    message, record = rolled["id"], await latest_roll(world)
    assert rolled["outcome"] is None
    await expect(world.gm.message(message)).to_contain_text(f"Rolled {record.roll.outcome.face} ")
    await world.ana.sees(message, "sealed")
    await world.ben.until(f"game.messages.has('{message}')")
    assert not rolls_in(world, message)

    secrets = [record.roll.steps[0].seed, record.proofs[0].secret, "a goal of 27", "ambush"]
    # An opening is base64, so the seed is looked for at each of its three alignments.
    secrets += [to_base64(secrets[0][skip:][:48].encode()) for skip in range(3)]
    assert any(secret in "".join(world.gm.received) for secret in secrets[-3:])
    for player in (world.ana, world.ben):
        held = "".join(player.received) + await player.message(message).evaluate_all(
            "items => items.map((item) => item.outerHTML) + JSON.stringify(localStorage)"
        )
        assert [secret for secret in secrets if secret in held] == []

    await world.gm.reveal(message)
    await world.ben.sees(message, "verified")
    await expect(world.ben.message(message)).to_contain_text("Sense the ambush")


async def test_a_reveal_of_an_early_step_brings_the_latest_to_its_card(world):
    message = (await world.ana.roll_card(BIG_POOL, mode="gm"))["id"]
    first = (await latest_roll(world)).seq
    await world.ana.run("await api.choose(game.messages.get(given), {type: 'accept'})", message)
    await world.gm.edit(message, whisper=[])
    async with rollseal.connect(world.invite) as table:
        await table.reveal(first)
    await expect(world.ben.message(message)).to_contain_text("Accept after #")
    await world.ben.sees(message, "verified")


async def test_a_revealed_card_with_open_choices_is_the_latest_until_the_next_seal(world):
    message = (await world.ana.roll_card(BIG_POOL, mode="gm"))["id"]
    await world.gm.reveal(message)
    await world.gm.roll("1d6")
    await world.ben.sees(message, "verified")
    await world.ana.unposted_roll("1d6")
    await world.ben.sees(message, "partial", "it may not be the last")


@both_generations
async def test_roll_modes_map_onto_visibility(world):
    gms = [GM, ASSISTANT]
    for mode, visibility, whisper in [
        ("public", "public", []),
        ("gm", "gm", gms),
        ("self", "gm", [world.ana.user]),
    ]:
        await world.ana.pick_mode(mode)
        message = (await world.ana.roll_card(GOAL))["id"]
        assert world.ana.requests("roll")[-1]["visibility"] == visibility
        assert world.messages[message]["whisper"] == whisper
        assert len(rolls_in(world, message)) == 1
        await world.ana.sees(message, "verified")


@both_generations
async def test_chat_commands_make_the_checks_that_they_spell(world):
    skill, smoke = {"level": None, "required": 1}, {"value": -2, "label": "smoke"}
    for typed, check in [
        (
            "traveller-pool skill=untrained required=1 modifiers=−1, smoke=-2 routine=yes",
            {"kind": "traveller-pool", "skill": skill, "modifiers": [-1, smoke], "routine": True},
        ),
        (
            "Victory-Pool characteristic=6 skill = 7 difficulty=Very Easy wyrd=1 extra_dice=1",
            BIG_POOL | {"difficulty": "very-easy", "wyrd": 1, "extra_dice": 1},
        ),
        (
            "traveller-pool modifiers=smoke;fog=-2, 1;2",
            {"kind": "traveller-pool", "modifiers": [smoke | {"label": "smoke;fog"}, 1, 2]},
        ),
        ("5d10cs>=8", {"kind": "formula", "formula": "5d10cs>=8"}),
    ]:
        label = f"A & <b> {check['kind']}"
        await world.ana.say(f"/rollseal {typed} # {label}")
        await expect(world.ben.page.locator(".rs-card").last).to_contain_text(label)
        assert world.ana.requests("roll")[-1]["check"] == check


@both_generations
async def test_a_mistaken_command_is_told_its_cause(world):
    for typed, saying in [
        ("victory-gaol skill=1", "The systems are traveller-pool,"),
        ("victory-goal <i>luck</i>=1", '"<i>luck</i>=1" must be a field'),
        ("victory-goal skill=1 skill=2", "skill is given twice"),
        ("victory-goal skill=99 characteristic=1", "Skill must be a whole number from 0 to 20."),
    ]:
        await world.ana.say(f"/rollseal {typed}")
        await world.ana.is_told(saying)


async def test_the_dialog_shows_live_odds_and_rolls(world):
    await world.ana.say("/rollseal")
    dialog = world.ana.window
    await world.ana.menu("Game system").select_option("victory-goal")
    await dialog.get_by_label("What for").fill("Haggle")
    await world.ana.field("Characteristic").fill("7")
    await world.ana.field("Skill").fill("66")
    await expect(dialog.locator(".rs-odds")).to_contain_text("Skill must be a whole number")
    await world.ana.field("Skill").fill("6")
    await expect(dialog).to_contain_text("65.0% chance of success")
    await world.ana.field("Modifiers").fill("demanding")
    await expect(dialog).to_contain_text("45.0% chance of success")
    await press(dialog.get_by_role("button", name="Roll", exact=True))
    await expect(dialog).to_have_count(0)
    await expect(world.ben.page.locator(".rs-card", has_text="Haggle")).to_contain_text(
        "a goal of 9"
    )


async def test_the_dialog_keeps_a_macros_check_whole(world):
    trait = {"level": 9, "required": 7, "advantage": 9, "penalty": 2}
    check = {"kind": "traveller-pool", "skill": {"level": None, "required": 0}} | {
        "characteristic": trait,
        "modifiers": [1, {"value": -1, "label": "smoke"}],
        "routine": True,
        "catastrophe": 2,
    }
    prompt = asyncio.create_task(
        world.ana.run("return api.verify((await api.prompt(given)).message)", check)
    )
    await press(world.ana.window.get_by_role("button", name="Roll", exact=True))
    assert (await prompt)["state"] == "verified"
    assert world.ana.requests("roll")[-1]["check"] == check

    prompt = asyncio.create_task(world.ana.run("return api.prompt()"))
    await world.ana.close_window()
    assert await prompt is None


async def test_a_viewer_who_comes_later_verifies_what_was_rolled_before(world):
    card = (await world.ana.roll_card(BIG_POOL))["id"]
    # More than a page of the ledger lies between the card's two steps. A GM's rolls are cut,
    # which takes several times the work, so most are a player's.
    rolling = "await Promise.all(Array.from({length: given}, () => new Roll('d6').evaluate()))"
    await asyncio.gather(world.gm.run(rolling, 10), world.ana.run(rolling, MAX_HISTORY))
    await world.ana.run("await api.choose(game.messages.get(given), {type: 'accept'})", card)
    roll = await world.ana.roll("2d6")
    await world.ben.load()
    await world.ben.sees(roll, "verified")
    await expect(world.ben.message(card)).to_contain_text("Accept after #")


@both_generations
async def test_the_commands_and_the_macro_in_the_docs_work(world):
    page = "".join(each.read_text("utf-8") for each in ROOT.glob("docs/*/foundry.md"))
    # The first of each sort is a player's.
    samples = dict(reversed(re.findall(r"^```(text|js)\n(.*?)^```", page, re.S | re.M)))
    for command in samples["text"].splitlines():
        posted = len(world.messages)
        await world.ana.until(f"game.messages.size === {posted}")
        await world.ana.say(command)
        await world.ana.until(f"game.messages.size === {posted + 1}")
    verdict = await world.ana.run(f"{samples['js']} return api.verify(message);")
    assert verdict["state"] == "verified"
