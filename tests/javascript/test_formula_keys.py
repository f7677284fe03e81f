"""What the keys under the formula box make of a message."""

import pytest

import rollseal

PRESS = """const { edgeOf, withBonus, withDie, withEdge } =
  await import("./elements/forms/formula-keys.mjs");
const edits = {
  "+1": (text) => withBonus(text, 1),
  "-1": (text) => withBonus(text, -1),
  Adv: (text) => withEdge(text, "advantage"),
  Dis: (text) => withEdge(text, "disadvantage"),
  d6: (text) => withDie(text, 6),
};
const after = keys.split(" ").reduce((text, key) => edits[key](text), typed);
return [after, edgeOf(after)];"""
SHEET = {"str": 3, "level-1": 2, "dice": 2}
TEMPLATE = "&{template:default} {{Hit=[[%s]]}} {{Damage=[[%s]]}}"

BONUSES = [
    ("1d20", "+1 +1", "1d20 + 2"),
    ("1d20+1", "-1", "1d20"),
    ("1d20 + 1", "-1 -1", "1d20 - 1"),
    ("1d20 − 3", "+1", "1d20 - 2"),
    ("1d20 * -1", "+1", "1d20 * -1 + 1"),
    ("1d20 - -1", "+1", "1d20 - -1 + 1"),
    ("1d20 + -1", "+1", "1d20 + -1 + 1"),
    ("1d20 + 2 * 3", "+1", "1d20 + 2 * 3 + 1"),
    ("(1d20 + 2)", "-1", "(1d20 + 2) - 1"),
    ("4dF", "+1", "4dF + 1"),
    ("d% + 5", "+1", "d% + 6"),
    ("6d10cs>=8", "+1", "6d10cs>=8 + 1"),
    ("6d10cs >= 8", "+1", "6d10cs >= 8 + 1"),
    ("3d6x2<3", "+1", "3d6x2<3 + 1"),
    ("2d6 >= 8", "+1", "2d6 + 1 >= 8"),
    ("2d6>=8", "+1", "2d6 + 1 >= 8"),
    ("2D>=8", "+1", "2D + 1 >= 8"),
    ("1d20+1d4>=15", "+1", "1d20+1d4 + 1 >= 15"),
    ("1d20+@str>=15", "+1", "1d20+@str + 1 >= 15"),
    ("(5d10)≥30", "-1", "(5d10) - 1 ≥ 30"),
    ("1d20 + 2 >= 10 + 2", "+1", "1d20 + 3 >= 10 + 2"),
    ("1d20 + 2 # flank +2", "+1", "1d20 + 3 # flank +2"),
    ("1d20 + 2 to hit", "+1", "1d20 + 3 to hit"),
    ("1d20+3 (stealth)", "+1", "1d20 + 4 (stealth)"),
    ("1d20 + 2[aim -1]", "+1", "1d20 + 2[aim -1] + 1"),
    ("Sneak attack: 1d20", "+1", "Sneak attack: 1d20 + 1"),
    ("/gmroll 1d20 // quietly", "+1", "/gmroll 1d20 + 1 // quietly"),
    ("!rr 3 1d20+2", "+1", "!rr 3 1d20 + 3"),
    ("6#4d6dl", "+1", "6#4d6dl + 1"),
    ("1d20 + @level-1", "+1", "1d20 + @level-1 + 1"),
    ("1d20 + ?{Bonus to hit|0}", "+1", "1d20 + ?{Bonus to hit|0} + 1"),
    ("1d20 + 5; 1d8 + 3", "+1", "1d20 + 5; 1d8 + 4"),
    ("1d20 # hit; 1d8", "+1", "1d20 # hit; 1d8 + 1"),
    ("1d20 + 5\n", "+1", "1d20 + 6\n"),
    ("I swing [[1d20 + 5]] at it", "+1", "I swing [[1d20 + 6]] at it"),
    ("/r [[1d4]]d6", "+1", "/r [[1d4]]d6 + 1"),
    (TEMPLATE % ("1d20", "1d8[fire]"), "+1", TEMPLATE % ("1d20", "1d8[fire] + 1")),
]
EDGES = [
    ("1d20 + 5", "2d20kh1 + 5", "2d20kl1 + 5"),
    ("2d6 + 1 >= 8", "3d6kh2 + 1 >= 8", "3d6kl2 + 1 >= 8"),
    ("1d20>=15", "2d20kh1>=15", "2d20kl1>=15"),
    ("1d100 <= 45", "2d100kl1 <= 45", "2d100kh1 <= 45"),
    ("1d4 + 1d20", "1d4 + 2d20kh1", "1d4 + 2d20kl1"),
    ("1d20[luck] # not 1d20", "2d20kh1[luck] # not 1d20", "2d20kl1[luck] # not 1d20"),
    ("Hit: 1d20; Harm: 1d8", "Hit: 2d20kh1; Harm: 1d8", "Hit: 2d20kl1; Harm: 1d8"),
    ("?{Aid|1d4} + 1d8", "?{Aid|1d4} + 2d8kh1", "?{Aid|1d4} + 2d8kl1"),
    ("3#1d20", "3#2d20kh1", "3#2d20kl1"),
    tuple(TEMPLATE % (hit, "1d8") for hit in ("1d20", "2d20kh1", "2d20kl1")),
]


def all_odds(message):
    return [rollseal.odds(each.check) for each in rollseal.read_macro(message, data=SHEET)]


def worth(message):
    odds = all_odds(message)[0]
    return odds.mean if odds.success is None else odds.success


@pytest.mark.parametrize(("typed", "keys", "after"), BONUSES)
async def test_a_bonus_moves_the_last_total_by_just_that(js, typed, keys, after):
    assert (await js(PRESS, typed=typed, keys=keys))[0] == after
    moved = all_odds(after)[-1].mean - all_odds(typed)[-1].mean
    assert moved == pytest.approx(sum(map(int, keys.split())))


@pytest.mark.parametrize(("typed", "better", "worse"), EDGES)
async def test_advantage_helps_disadvantage_hurts_and_each_is_undone(js, typed, better, worse):
    assert await js(PRESS, typed=typed, keys="Adv") == [better, "advantage"]
    assert await js(PRESS, typed=typed, keys="Adv Dis") == [worse, "disadvantage"]
    assert await js(PRESS, typed=typed, keys="Dis Dis") == [typed, ""]
    assert worth(better) > worth(typed) > worth(worse)


@pytest.mark.parametrize(
    "typed", ["3d6x", "4d6-L", "d66", "6d10cs>=8", "10 - 1d6", "@{dice}d6", "1d20r1; 1d8", "7"]
)
async def test_dice_that_follow_another_rule_take_no_advantage(js, typed):
    assert await js(PRESS, typed=typed, keys="Adv") == [typed, None]


@pytest.mark.parametrize(
    ("typed", "keys", "after"),
    [
        ("", "+1", "1d20 + 1"),
        ("", "Adv -1", "2d20kh1 - 1"),
        ("", "d6 d6 +1 d6", "2d6 + 1 + 1d6"),
        ("/gmroll", "Dis", "/gmroll 2d20kl1"),
        ("# fire", "d6", "1d6 # fire"),
        ("Damage:", "d6", "Damage: 1d6"),
        ("1d20;", "d6 +1", "1d20; 1d6 + 1"),
        ("1d20 +", "+1", "1d20 + 1"),
        ("1d20 -", "d6", "1d20 - 1d6"),
        ("1d20 - 1d6", "d6", "1d20 - 1d6 + 1d6"),
        ("2d6 >= 8", "d6", "3d6 >= 8"),
        ("Burn [[1d6]]\nIt screams", "d6", "Burn [[2d6]]\nIt screams"),
    ],
)
async def test_a_roll_is_built_key_by_key(js, typed, keys, after):
    assert (await js(PRESS, typed=typed, keys=keys))[0] == after
    assert all_odds(after)
