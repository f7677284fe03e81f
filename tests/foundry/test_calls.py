"""Calls, closes and follow-ups."""

import re

import pytest
from playwright.async_api import expect

import rollseal
from tests.foundry.browsers import press
from tests.foundry.world import ANA, BEN, GM
from tests.support import ROOT

pytestmark = pytest.mark.asyncio(loop_scope="session")

SECRET = 73_519
CALL = "return (await api.call(given.check, given.options)).message.id"
STANDINGS = "return api.standings(game.messages.get(given))"


async def call(gm, check, **options):
    return await gm.run(CALL, {"check": check, "options": options})


@pytest.mark.slow
async def test_a_duel_is_called_answered_ranked_closed_and_followed_up(duo):
    gm, ana = duo.gm, duo.ana
    await gm.say("/rollseal call victory-pool difficulty=5 # <b>Duel</b>")
    for name in ("Gamemaster", "Ben <i>B</i>"):
        await gm.field(name).check()
    await gm.menu("Situation").select_option("natural")
    await gm.fill(Target=SECRET)
    await gm.field("Hide the target until I close the call").check()
    duel = await gm.submit("Call")
    await expect(gm.message(duel)).to_contain_text(f"Target {SECRET}, hidden")

    await expect(ana.field("Or a number")).to_be_disabled()
    await expect(ana.field("Or a number")).to_have_value("5")
    await expect(ana.window).to_contain_text("Natural +2")
    await ana.fill(Character="Erian", Characteristic=10, Skill=7, Modifiers="+20 fury")
    await expect(ana.window).to_contain_text("100% chance of success")
    attack = await ana.submit()
    fury = {"value": 20, "label": "fury"}
    assert ana.requests("roll")[-1]["check"]["modifiers"] == ["natural", fury]
    await expect(gm.message(attack)).to_contain_text(re.compile(r"Answers #\d"))
    await expect(ana.message(duel)).to_contain_text("Still to roll: GM, Ben <i>B</i>")
    await expect(ana.button(duel, "Answer")).to_have_count(0)

    for name, penalty in (("Thug", "-20, -20, -20"), ("Baron", "0")):
        await press(gm.button(duel, "Answer"))
        await expect(gm.field("Character")).to_have_value("")
        await gm.fill(Character=name, Characteristic=1, Skill=1, Modifiers=penalty)
        await gm.submit()
        await expect(gm.message(duel)).to_contain_text(name)

    ben = await duo.join(BEN)
    await expect(ben.window).to_contain_text("The target is hidden until the call is closed.")
    await ben.load()
    await ben.fill(Characteristic=1, Skill=1, Modifiers="-20")
    await ben.submit()
    ranked = ["Erian (Ana)", "Baron (GM)", "Ben <i>B</i>", "Thug (GM)"]
    for viewer in (gm, ana, ben):
        await expect(viewer.message(duel).locator("li")).to_contain_text(ranked)
        await viewer.sees(duel, "verified")
    await expect(gm.message(duel).locator("li").first).to_contain_text("Missed")
    await expect(ana.message(duel)).not_to_contain_text("Missed")
    held = [*ana.received, *ben.received, *duo.traffic, await ana.page.content()]
    assert [each for each in held if re.search(rf"\b{SECRET}\b", each)] == []

    await expect(ana.button(attack, "Accept")).to_be_visible()
    await press(gm.button(duel, "Close the call"))
    await gm.confirm("Close the call")
    await expect(ben.message(duel)).to_contain_text(f"The hidden target was {SECRET}")
    await expect(ana.message(attack)).to_contain_text("A GM has closed this roll.")
    await expect(ana.choices(attack)).to_have_text(["Damage"])
    await expect(ben.choices(attack)).to_have_count(0)

    await press(ana.button(attack, "Damage"))
    await expect(ana.field("Victory dice")).to_be_disabled()
    earned = await ana.field("Victory dice").input_value()
    await ana.fill(Weapon=5, Armour=3)
    damage = await ana.submit()
    await expect(ben.message(damage).locator(".message-header")).to_have_text("Erian")
    await expect(ben.message(damage).get_by_role("heading")).to_have_text("Damage")
    await expect(ben.message(damage)).to_contain_text(f"{earned}d6victory dice")
    await expect(ana.choices(attack)).to_have_count(0)
    await ana.load()
    await ana.sees(attack, "verified")
    await expect(ana.choices(attack)).to_have_count(0)
    await expect(ana.window).to_have_count(0)

    async with rollseal.connect(duo.invite) as table:
        receipts = [entry.receipt async for entry in table.history()]
        assert rollseal.audit(receipts, table.key).ok


async def test_a_locked_field_brings_its_group_and_a_choice_moves_the_standings(duo):
    check = {"kind": "traveller-pool", "skill": {"required": 0}, "catastrophe": 2}
    climb = await call(duo.gm, check, users=[ANA], target=2)
    await expect(duo.ana.field("Required").first).to_be_disabled()
    await expect(duo.ana.window.get_by_label("Catastrophe on")).to_be_disabled()
    await duo.ana.field("Level").first.clear()
    await duo.ana.submit()
    assert duo.ana.requests("roll")[-1]["check"]["skill"] == {"level": None, "required": 0}
    await expect(duo.ana.message(climb).locator("li")).to_contain_text(
        re.compile("Reached.*success|Failed.*(failure|catastrophe)")
    )

    race = await call(duo.gm, {"kind": "victory-pool", "difficulty": 5}, users=[ANA])
    await expect(duo.ana.window).to_be_visible()
    answer = await duo.ana.roll_card(
        {"kind": "victory-pool", "characteristic": 5, "skill": 20, "combine": "sum"}, answers=race
    )
    await expect(duo.ana.window).to_have_count(0)
    total = answer["outcome"]["total"]
    while total == answer["outcome"]["total"]:
        total = await duo.ana.run(
            """const reroll = { type: "reroll", die: 0 };
            return (await api.choose(game.messages.get(given), reroll)).outcome.total;""",
            answer["id"],
        )
    await expect(duo.gm.message(race).locator("li")).to_contain_text(f"Total {total} ")


async def test_a_secret_answer_has_no_rank_until_it_is_revealed(duo):
    listen = await call(duo.gm, "1d1 + 4", users=[ANA], target=5)
    await expect(duo.ana.field("Dice formula")).to_have_value("1d1 + 4")
    await press(duo.ana.window.get_by_role("radio", name="GM only (blind)"))
    answer = await duo.ana.submit()
    await expect(duo.ana.message(listen)).to_contain_text("Sealed")
    [seen] = (await duo.ana.run(STANDINGS, listen))["answers"]
    assert seen == {"user": ANA} | dict.fromkeys(["actor", "score", "rank", "reached", "verdict"])
    await duo.gm.reveal(answer)
    await expect(duo.ana.message(listen).locator("li")).to_contain_text(re.compile("Reached.*5$"))


async def test_each_called_character_is_prompted_and_answers_in_public_whatever_the_mode(duo):
    await duo.ana.pick_mode("blind")
    both = await call(duo.gm, "1d6", users=[], characters={ANA: ["Alia", "Bran"]})
    for name in ("Alia", "Bran"):
        await expect(duo.ana.field("Character")).to_have_value(name)
        await press(duo.ana.window.get_by_role("button", name="Roll", exact=True))
        await expect(duo.ana.message(both).locator("li", has_text=name)).to_be_visible()
    await expect(duo.ana.window).to_have_count(0)
    assert [each["visibility"] for each in duo.ana.requests("roll")[-2:]] == ["public"] * 2


async def test_a_calls_card_is_the_ledgers_whatever_its_message_says(duo):
    real = await call(duo.gm, "1d20", users=[GM], label="Real", target=10)
    await duo.gm.edit(real, content="<p>The target is 19.</p>")
    await duo.ana.until(f"game.messages.get('{real}')?.content.includes('19')")
    await expect(duo.ana.message(real)).to_contain_text("Target 10")
    await expect(duo.ana.choices(real)).to_have_count(0)
    copy = await duo.ana.post(None, rolls=[], flags=duo.messages[real]["flags"])
    await duo.gm.sees(copy, "differs")
    await expect(duo.gm.message(copy).locator(".rs-card")).to_have_count(0)


async def test_a_call_with_no_message_prompts_and_can_be_closed_from_the_list(duo):
    seat = duo.settings["rollseal.seats"][ANA]
    async with rollseal.connect(duo.invite) as table:
        await table.call("2d6", seats=[seat], label="From afar", target=7)
    await expect(duo.ana.field("What for")).to_have_value("From afar")
    await expect(duo.ana.window).to_contain_text("58.3% chance of success")
    await expect(duo.ana.window).to_contain_text("Target 7")
    await duo.gm.say("/rollseal calls")
    card = duo.gm.window.locator(".rs-card", has_text="From afar")
    await press(card.get_by_role("button", name="Close the call"))
    await duo.gm.confirm("Close the call")
    await expect(duo.ana.window).to_have_count(0)


async def test_a_mistaken_call_or_answer_is_told_its_cause(duo):
    once = await call(duo.gm, "1d6", users=[ANA])
    await expect(duo.ana.window).to_be_visible()
    plain = (await duo.ana.roll_card("1d6", answers=once))["id"]
    for user, macro, saying in [
        (duo.ana, "api.call('1d6')", "Only a GM"),
        (duo.ana, "api.close(once)", "Only a GM"),
        (duo.ana, "api.roll('1d6', {answers: once})", "already answered"),
        (duo.ana, "api.roll('1d6', {answers: plain})", "no call to answer"),
        (duo.ana, "api.standings(plain)", "no call's card"),
        (duo.gm, "api.call('1d6', {users: []})", "at least one user"),
        (duo.gm, "api.call('1d6', {users: ['Ana']})", '"Ana" is not the id'),
        (duo.gm, "api.call('1d6', {hidden: true})", "no target to hide"),
    ]:
        script = f"const [once, plain] = given.map((id) => game.messages.get(id)); await {macro};"
        assert saying in await user.refusal(script, [once, plain])


async def test_the_call_in_the_docs_works(duo):
    page = (ROOT / "docs/programming/foundry.md").read_text("utf-8")
    [macro] = [
        each for each in re.findall(r"^```js\n(.*?)^```", page, re.S | re.M) if ".call(" in each
    ]
    ranked = await duo.gm.run(f"{macro} return answers;")
    assert [(each["actor"], each["rank"]) for each in ranked] == [("Baron", 1), ("Thug", 2)]
