"""The elements as Foundry holds them: in another window, another language, and across a reload."""

import asyncio

import pytest
from playwright.async_api import expect

import rollseal
from tests.foundry.browsers import Browser, press
from tests.foundry.world import ANA, ASSISTANT, GM, LOSE_REPLIES

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]

POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 7, "difficulty": 5}


@pytest.mark.parametrize("registry", ["empty", "filled"])
async def test_cards_work_and_refresh_in_a_detached_chat(fresh, registry):
    gm, ana = await fresh.seat(fresh.invite, ANA)
    moved = await gm.roll_card(POOL)
    await ana.sees(moved["id"], "verified")
    async with ana.page.expect_popup() as opening:
        await ana.run("await ui.chat.detach()")
    chat = Browser(await opening.value, ANA, "")
    if registry == "filled":
        await chat.page.evaluate(
            'customElements.define("rollseal-roll", opener.customElements.get("rollseal-roll"))'
        )
    await expect(ana.page.locator(".chat-message")).to_have_count(0)

    # Neither of these touches the message, so only the ledger can bring them to its card.
    async with rollseal.connect(fresh.invite) as table:
        rerolled = await table.choose(moved["receipt"], rollseal.Reroll(0))
        await expect(chat.message(moved["id"])).to_contain_text("Reroll after #")
        await table.close_entry(rerolled.seq)
        await expect(chat.message(moved["id"])).to_contain_text("A GM has closed this roll.")

    own = (await ana.roll_card(POOL))["id"]
    await press(chat.button(own, "Reroll die 1 "))
    for viewer in (chat, gm):
        await expect(viewer.message(own)).to_contain_text("Reroll after #")
    await expect(chat.message(own).locator(".rs-card")).to_have_css("display", "flex")
    await press(chat.button(own, "Damage"))
    await ana.fill(Weapon=4)
    await chat.sees(await ana.submit(), "verified")

    roll = await ana.unposted_roll("1d20")
    first, second = await ana.post(roll), await ana.post(roll)
    await chat.sees(second, "differs")
    await ana.run("await game.messages.get(given).delete()", first)
    await chat.sees(second, "verified")
    assert chat.errors == []
    await chat.page.close()


async def test_a_reload_finishes_what_was_under_way_and_posts_it_once(fresh):
    fresh.before_init = LOSE_REPLIES
    gm, ana = await fresh.seat(fresh.invite, ANA)

    async def interrupt(macro):
        await ana.run(f"globalThis.losing = true; void {macro}", POOL)
        await ana.until("globalThis.lost")
        await ana.load()

    await interrupt("new Roll('1d20 + 5', {}, {flavor: '<b>Hide'}).toMessage()")
    await ana.is_told("It was finished, and posted for the GMs")
    [(roll, posted)] = fresh.messages.items()
    assert (posted["whisper"], posted["blind"]) == ([GM, ASSISTANT], True)
    await gm.sees(roll, "verified", "1d20 + 5 = ")
    await expect(gm.message(roll)).to_contain_text("Under way at a reload: <b>Hide")
    await gm.run("await game.messages.get(given).delete()", roll)

    await interrupt("api.roll(given, {mode: 'gm', speaker: {alias: 'Erian'}})")
    await gm.until("game.messages.size === 1")
    [(card, posted)] = fresh.messages.items()
    assert (posted["speaker"]["alias"], posted["whisper"]) == ("Erian", [GM, ASSISTANT])
    await ana.sees(card, "verified")

    await interrupt("api.choose(game.messages.contents[0], {type: 'reroll', die: 0})")
    await gm.until("game.messages.contents[0].rolls.length === 2")
    await ana.load()
    await gm.sees(await ana.roll("1d4"), "verified")
    assert len(fresh.messages) == 2
    async with rollseal.connect(fresh.invite) as table:
        kinds = [entry.roll.check.kind async for entry in table.history() if entry.roll]
    assert kinds == ["external", "victory-pool", "victory-pool", "external"]


async def test_a_message_that_stops_short_goes_on_from_where_it_stopped(fresh):
    fresh.before_init = LOSE_REPLIES
    gm, ana = await fresh.seat(fresh.invite, ANA)
    rest = ana.window.get_by_role("button", name="Roll", exact=True)
    await ana.run("globalThis.losing = true")
    await ana.say("/rollseal 1d4; /gmroll 1d6; 1d8")
    await ana.until("globalThis.lost")
    await ana.load()
    await expect(ana.window).to_contain_text("1 of 3 made")

    # Another module spoils the next message, whose roll is then in the ledger all the same.
    await ana.run(
        """const { create } = ChatMessage;
        ChatMessage.create = () => {
          ChatMessage.create = create;
          throw new Error("Spoilt");
        };"""
    )
    await press(rest)
    await ana.is_told("Spoilt")
    await gm.until("game.messages.size === 2")
    await expect(ana.window).to_have_count(0)
    async with rollseal.connect(fresh.invite) as table:
        made = [entry.roll.check.formula async for entry in table.history() if entry.roll]
    assert made == ["1d4", "1d6", "1d8"]
    await expect(ana.window).to_have_count(0)


async def test_a_translation_reaches_badges_cards_and_forms(fresh):
    fresh.before_init = """const { State, Card, Roller } = game.i18n.translations.ROLLSEAL;
    [State.verified, Card.again, Roller.roll] = ["Geprüft", "Noch <b>einmal", "Würfeln"];
    game.i18n.lang = "de";"""
    [gm] = await fresh.seat(fresh.invite)
    await gm.say("/rollseal formula")
    await gm.fill(Dice_formula="1d6")
    card = await gm.submit("Würfeln")
    await gm.sees(card, "verified", "Geprüft")
    await expect(gm.button(card, "Noch <b>einmal")).to_be_visible()


async def test_the_tables_systems_and_dialect_apply(fresh):
    [gm] = await fresh.seat(fresh.invite)
    await gm.say("/rollseal")
    async with rollseal.connect(fresh.invite) as table:
        await table.configure_table(systems=["formula", "victory-goal"], dialect="roll20")
    await expect(gm.menu("Game system").locator("option")).to_have_count(2)
    await gm.fill(Dice_formula="2d6")
    await gm.submit()
    for count, command in enumerate(("5d6!!", "formula 3d6"), 2):
        await gm.say(f"/rollseal {command}")
        await gm.until(f"game.messages.size === {count}")
    assert [each["check"]["kind"] for each in gm.requests("roll")] == ["roll20"] * 2 + ["formula"]
    await gm.say("/rollseal traveller-pool")
    await gm.is_told("This table's forms don't offer")


@pytest.mark.parametrize("mode", ["public", "gm", "self"])
async def test_roll_again_posts_a_message_like_the_first(duo, mode):
    first = (await duo.ana.roll_card("2d6", mode=mode, speaker={"alias": "Erian"}))["id"]
    await duo.ana.pick_mode("blind")
    before = len(duo.messages)
    await press(duo.ana.button(first, "Roll again"))
    await duo.ana.until(f"game.messages.size === {before + 1}")
    *_, again = duo.messages
    await duo.ana.sees(again, "verified")
    for field in ("speaker", "whisper", "blind"):
        assert duo.messages[again][field] == duo.messages[first][field]


async def test_a_card_names_its_roller_only_where_the_messages_header_does_not(duo):
    card = (await duo.ana.roll_card("2d6", speaker={"alias": "Erian"}))["id"]
    named = duo.gm.message(card).locator(".rs-card > header", has_text="Ana as Erian")
    await expect(named).to_have_count(1)
    await expect(named).to_be_hidden()
    await duo.ana.edit(card, speaker={"alias": "The Baron"})
    await expect(named).to_be_visible()


async def test_a_macros_roll_does_not_make_a_click_pass_for_a_double_tap(duo):
    card = duo.ana.message((await duo.ana.roll_card("1d6"))["id"])
    heard = await card.locator(".rs-summary").evaluate(
        """async (spot) => {
          let heard = 0;
          spot.addEventListener("click", () => heard++);
          spot.click();
          await new Promise((resolve) => setTimeout(resolve, 600));
          await game.modules.get("rollseal").api.roll("1d8");
          spot.click();
          return heard;
        }"""
    )
    assert heard == 2


async def test_verify_on_a_card_opens_a_window_with_the_report(duo):
    card = (await duo.ana.roll_card("2d6"))["id"]
    await press(duo.gm.button(card, "Verify"))
    await expect(duo.gm.window.locator("rollseal-report")).to_contain_text("Valid roll")
    await expect(duo.gm.page.get_by_role("dialog")).to_have_count(0)


async def test_a_macros_points_win_over_those_that_are_remembered(duo):
    await duo.ana.say("/rollseal victory-pool")
    await duo.ana.fill(Characteristic=6, Skill=3, Or_a_number=5, Wyrd_left=9)
    await duo.ana.submit()
    prompt = asyncio.create_task(duo.ana.run("await api.prompt(given)", POOL | {"wyrd": 2}))
    await duo.ana.submit()
    await prompt
    assert duo.ana.requests("roll")[-1]["check"] == POOL | {"wyrd": 2}
