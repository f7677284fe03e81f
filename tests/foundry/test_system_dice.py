"""How game systems and modules use Foundry's dice: honest rolls, and each one tampered with."""

import copy
import json
import os

import pytest
from playwright.async_api import expect

from tests.foundry.rolls import having, rolls_in, seals_in, unsealed

pytestmark = pytest.mark.asyncio(loop_scope="session")

TRIES = int(os.environ.get("TRIES", "3"))
"""How often each pattern is rolled: at least once for each of the `EXCUSES`."""

HELPERS = """const { Die, NumericTerm, OperatorTerm, PoolTerm } = foundry.dice.terms;
    const plus = () => new OperatorTerm({ operator: "+" });
    const rolled = (formula, Kind = Roll, given = {}) => new Kind(formula, {}, given).evaluate();
    const post = (...rolls) => ChatMessage.create({ rolls });
    const card = (system, ...rolls) => ChatMessage.create({ type: "card", system, rolls });"""

PATTERNS = {
    "doubles its dice before super": (
        "verified",
        "return post(await rolled('1d20adv + 5', AdvantageRoll, { advantage: true }))",
    ),
    "has modifiers that run together": (
        "verified",
        "return post(await rolled('1d20 + 5', TalentRoll, { talent: true }))",
    ),
    "keeps its rolls in a module's flags": (
        "verified",
        "return RollRequest.answer(await RollRequest.post(), await rolled('2d10 + 5'))",
    ),
    "adds advantage afterwards": (
        "partial",
        "return new SecondThoughts(await post(await rolled('1d20 + 5'))).advantage()",
    ),
    "makes a critical afterwards": (
        "partial",
        "return new SecondThoughts(await post(await rolled('1d8 + 2d8 + 5'))).critical()",
    ),
    "maximizes a finished roll": (
        "set",
        "return post(await FaceSetter.maximize(await rolled('2d6 + 5')))",
    ),
    "shows faces as they count": (
        "set",
        "return post(FaceSetter.tidy(await rolled('9d100min100 + 5')))",
    ),
    "adds a die before super": ("verified", "return post(await rolled('2d8 + 5', WildRoll))"),
    "makes a die on the way": ("verified", "return post(await rolled('(1d4+1)d6 + 5', LateRoll))"),
    "makes rolls in a modifier": ("verified", "return post(await rolled('2d6chain + 1d8 + 5'))"),
    "rolls its terms, then super": (
        "verified",
        "return post(await rolled('3d4x + 2d6 + 5', SymbolRoll))",
    ),
    "keeps the best of a pool": ("verified", "return post(await rolled('{2d8x + 5,1d6x}kh'))"),
    "pools finished rolls": (
        "verified",
        "return new RollTable({ formula: '2d10 + 5' }).drawMany(3)",
    ),
    "stows its rolls": (
        "verified",
        "return card({ parts: { a: { rolls: [await rolled('2d10 + 5')] } } })",
    ),
    "never calls super": (
        "partial",
        "return post(await rolled('3ds + 2d4x + 2ds + 5', SymbolRoll))",
    ),
    "goes on after super": ("partial", "return post(await rolled('4d6 + 5', HouseRoll))"),
    "adds a die after super": (
        "partial",
        "return post(await rolled('4d6 + 5', HouseRoll, { extra: true }))",
    ),
    "totals by an option": (
        "partial",
        """const roll = await rolled("2d6 + 5", DamageRoll);
        roll.options.critical = true;
        return post(roll);""",
    ),
    "copies a die for each target": (
        "partial",
        """const base = await rolled("2d10 + 5");
        return card({ rolls: [await TargetRoll.against(base, 2)] }, base);""",
    ),
    "joins two rolls": (
        "partial",
        """const [a, b] = [await rolled("2d20 + 5"), await rolled("1d6")];
        return post(Roll.fromTerms([...a.terms, plus(), ...b.terms], a.options));""",
    ),
    "appends a bonus": (
        "partial",
        """const roll = await rolled("2d20 + 5");
        const bonus = new NumericTerm({ number: 2 }).evaluate();
        return card({}, Roll.fromTerms([...roll.terms, plus(), bonus], roll.options));""",
    ),
    "rolls a die by itself": (
        "partial",
        """const die = await new Die({ number: 3, faces: 8 }).evaluate();
        return post(Roll.fromTerms([die, plus(), new NumericTerm({ number: 5 }).evaluate()]));""",
    ),
    "rerolls one die": (
        "partial",
        """const message = await post(await rolled("2d12 + 5"));
        const [roll] = message.rolls;
        await roll.dice[0].reroll(`r1=${roll.dice[0].results[0].result}`);
        return message.update({ rolls: [await roll._evaluate()] });""",
    ),
    "pushes without waiting": (
        "partial",
        """const [roll] = (await post(await rolled("9d20 + 2d8 + 5", PushRoll))).rolls;
        await roll.push();
        const active = roll.dice.flatMap(({ results }) => results.filter((each) => each.active));
        if (active.length !== 11 || roll.total !== roll._evaluateTotal()) throw new Error("Lost");
        return post(roll);""",
    ),
    "rolls in an order of its own": (
        "unchecked",
        "return post(await rolled('6d20 + 6d12 + 5', BackwardRoll))",
    ),
    "picks a face by itself": ("unsigned", "return post(await rolled('2d20 + 5', SneakyRoll))"),
}


async def play(roller, script, tries=1):
    """All at once, so that no die can be drawn from a neighbour's seed unnoticed."""
    return await roller.run(
        f"""{HELPERS} const once = async () => {{ {script} }};
        return (await Promise.all(Array.from({{ length: given }}, once))).map(({{ id }}) => id);""",
        tries,
    )


async def states(world, *messages):
    return [each["state"] for each in await world.ben.verdicts(world.ana, *messages)]


def dice_in(source):
    return [term for term in having("results", source) if "faces" in term]


def change_a_face(source):
    die = dice_in(source)[0]
    # It matches no signed face, not even one that a reroll replaced.
    die["results"][0]["result"] = die["faces"] + 1


def drop_a_die(source):
    die = dice_in(source)[0]
    die["results"] = die["results"][1:]


def edit_a_bonus(source):
    for term in having("number", source):
        if term.get("class") == "NumericTerm" and term["number"] == 5:
            term["number"] = 9
    for roll in reversed(list(having("total", source))):
        pool = roll["terms"][0]
        roll["formula"] = roll["formula"].replace("+ 5", "+ 9")
        if "rolls" not in pool:
            roll["total"] += 4
            continue
        for result, inner in zip(pool["results"], pool["rolls"], strict=True):
            result["result"] = inner["total"]
        pool["terms"] = [term.replace("+ 5", "+ 9") for term in pool["terms"]]
        roll["total"] = sum(each["result"] for each in pool["results"] if each["active"])


def turn_a_die_off(source):
    result = dice_in(source)[0]["results"][0]
    result["active"] = not result["active"]


def blame_the_system(source):
    source["type"] = "card"
    for seal in seals_in(source):
        seal["own"] = ["formula", "dice", "marks", "total"]


def pose_as_a_copy(source):
    for roll in having("formula", source):
        roll["options"].pop("rollseal", None)


EXCUSES = None, blame_the_system, pose_as_a_copy
UPDATE_ALL = (
    "await Promise.all(JSON.parse(given).map(([id, to]) => game.messages.get(id).update(to)))"
)


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.slow
async def test_an_honest_roll_never_differs_and_a_tampered_one_is_never_verified(world, pattern):
    state, script = PATTERNS[pattern]
    messages = await play(world.ana, script, TRIES)
    assert await states(world, *messages) == [state] * TRIES
    assert (await world.ana.verdicts(world.ana, messages[0]))[0]["state"] == state

    honest = [
        {"rolls": rolls_in(world, each)}
        | {part: world.messages[each].get(part, {}) for part in ("system", "flags")}
        for each in messages
    ]
    found = {}
    for edit in (change_a_face, drop_a_die, edit_a_bonus, turn_a_die_off):
        changes = {}
        for excuse, message, source in zip(EXCUSES, messages, copy.deepcopy(honest), strict=False):
            edit(source)
            if excuse:
                excuse(source)
            changes[message] = source
        await world.ana.run(UPDATE_ALL, json.dumps(list(changes.items())))
        for excuse, judged in zip(EXCUSES, await states(world, *changes), strict=True):
            found[edit, excuse] = judged
    assert "verified" not in found.values()
    assert not {"partial", "set"} & {found[key] for key in found if key[0] is change_a_face}
    if state == "verified":
        assert {found[key] for key in found if key[1] is None} == {"differs"}
    elif state == "partial":
        assert found[change_a_face, None] == "differs"
    await world.ana.run("await Promise.all(game.messages.contents.map((each) => each.delete()))")


async def test_a_class_that_drops_advantage_cannot_be_named_to_lose_a_die(world):
    [message] = await play(world.ana, "return post(await rolled('1d20adv + 5'))")
    [roll] = rolls_in(world, message)
    [die] = dice_in(roll)
    die |= {"number": 1, "modifiers": [], "results": [die["results"][0] | {"active": True}]}
    roll |= {"class": "AdvantageRoll", "formula": "1d20 + 5"}
    roll["total"] = die["results"][0]["result"] + 5
    del roll["options"]["rollseal"]["dice"][1:]
    await world.ana.edit(message, rolls=[roll])
    assert await states(world, message) == ["differs"]


async def test_symbols_are_not_verified_by_a_total_that_suits_foundry(world):
    [message] = await play(world.ana, "return post(await rolled('2ds', SymbolRoll))")
    [roll] = rolls_in(world, message)
    faces = [each["result"] for each in dice_in(roll)[0]["results"]]
    await world.ben.sees(message, "partial", f"2ds rolled {faces[0]}, {faces[1]}")
    await world.ana.edit(message, rolls=[roll | {"total": sum(faces), "formula": "2ds"}])
    assert await states(world, message) == ["partial"]


async def test_a_pool_of_signed_rolls_cannot_carry_a_bonus_or_keep_the_best(world):
    pooled = "const pool = PoolTerm.fromRolls([await rolled('1d6'), await rolled('{}')]);"
    posted = "return post(Roll.fromTerms([pool]));"
    keeping = "pool.modifiers.push('kh'); pool.results[1].active = false;"
    for script in (pooled.format("5") + posted, pooled.format("1d6") + keeping + posted):
        assert await states(world, *await play(world.ana, script)) == ["partial"]


async def test_the_faces_that_a_die_needs_at_once_cost_one_request(world):
    await play(world.ana, PATTERNS["rolls a die by itself"][1])
    await play(world.ana, PATTERNS["never calls super"][1])
    await play(world.ana, "return post(await (await rolled('9d1000', PushRoll)).push())")
    *signed, push = [each["check"]["formula"] for each in world.ana.requests("roll")]
    assert signed == ["3d8", "3ds + 2d4x + 2ds + 5", "9d1000"]
    assert push.endswith("d1000")


async def test_a_stowed_roll_is_judged_once_and_is_not_listed_as_unposted(world):
    [message] = await play(
        world.ana,
        """const roll = await rolled("1d100 + 41");
        const rolls = [roll, await roll.reroll()].map((each) => JSON.stringify(each));
        await rolled("1d100 + 42");
        const waiting = new Roll("1d4");
        return ChatMessage.create({ rolls: [roll], flags: { "stand-in": { rolls, waiting } } });""",
    )
    totals = [
        json.loads(each)["total"] for each in world.messages[message]["flags"]["stand-in"]["rolls"]
    ]
    await world.gm.sees(message, "verified", f"1d100 + 41 = {totals[1]}")
    await world.gm.say("/rollseal unposted")
    await expect(world.gm.window).to_contain_text("1d100 + 42")
    await expect(world.gm.window).not_to_contain_text("1d100 + 41")


async def test_a_systems_card_may_gather_later_rolls_and_others_but_says_so(world):
    world.clock_offset = -600_000
    old = await world.ana.post(None, rolls=[], type="card")
    world.clock_offset = 0
    await world.ana.edit(old, rolls=[await world.ana.unposted_roll("1d20")])
    await world.gm.sees(old, "partial", "10 minutes after")
    behalf = await world.gm.post(await world.ben.unposted_roll("1d20"), type="card")
    await world.ana.sees(behalf, "partial", "a roll by Ben")

    used, saved = [await world.ana.unposted_roll("1d20") for _ in range(2)]
    await world.ana.post(used)
    await world.gm.sees(await world.ana.post(used, type="card"), "differs", "posted before")
    world.clock_offset = 600_000
    await world.gm.sees(await world.ana.post(saved, type="card"), "partial", "minutes before")


async def test_a_game_system_can_go_on_writing_to_a_rolls_options(world):
    [message] = await play(
        world.ana,
        """const options = {};
        const roll = await rolled("1d20", Roll, options);
        options.hit = true;
        roll.dice[0].options = { colorset: "fire" };
        return post(roll, await rolled("1d6", Roll, Object.freeze({})));""",
    )
    assert rolls_in(world, message)[0]["options"]["hit"]
    assert await states(world, message) == ["verified"]


async def test_evaluate_sync_keeps_no_receipt_of_the_roll_that_it_was_cloned_from(world):
    script = "return post((await rolled('2d6')).clone().evaluateSync({ maximize: true }))"
    [message] = await play(world.ana, script)
    assert await states(world, message) == ["set"]
    assert "receipt" not in json.dumps(rolls_in(world, message))


async def test_a_gm_is_told_of_a_die_that_escaped_the_seed(world):
    await play(world.gm, PATTERNS["makes a die on the way"][1])
    await expect(world.gm.page.locator("#notifications li")).to_have_count(0)
    await play(world.gm, PATTERNS["picks a face by itself"][1])
    await world.gm.is_told("won't let Rollseal supply the dice")


async def test_the_messages_of_release_1_0_still_verify(world):
    """Its dice have no receipts, its seals no `own`, and it signed advantage once doubled."""
    scripts = [f"return post(await rolled('{each}'))" for each in ("1d20adv", "(2d4)d6x + 4df")]
    scripts += ["return post(await rolled('1d4 - 9', DamageRoll))"]
    scripts += ["return new RollTable({ formula: '1d6' }).drawMany(2)"]
    scripts += ["return post(await rolled('2d20adv'))"]
    messages = [(await play(world.ana, script))[0] for script in scripts]
    for message in messages:
        [roll] = rolls_in(world, message)
        for die in dice_in(roll):
            del die["options"]["rollseal"], die["results"][0]["rollseal"]
        for seal in seals_in(roll):
            del seal["own"]
        if roll["formula"] == "2d20adv":
            del roll["terms"][0]["results"][2:], roll["options"]["rollseal"]["dice"][2:]
            roll["terms"][0]["number"] = 2
        await world.ana.edit(message, rolls=[roll])
    assert await states(world, *messages) == ["verified"] * 4 + ["unchecked"]

    stowed = unsealed(rolls_in(world, messages[1])[0])
    await world.ana.edit(messages[1], system={"roll": stowed})
    assert await states(world, messages[1]) == ["verified"]
    change_a_face(stowed)
    await world.ana.edit(messages[1], system={"roll": stowed})
    assert await states(world, messages[1]) == ["unsigned"]
