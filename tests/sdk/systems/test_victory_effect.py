import pytest

import rollseal
from rollseal import VictoryEffect, VictoryGoal, VictoryPool
from rollseal.local import admitted
from rollseal.systems.testing import assert_sound
from tests.support.scripted import brute_force, by, play


@pytest.mark.parametrize(
    ("faces", "expected"),
    [((1, 4, 5, 4, 6), (2, 1, 1)), ((5, 6, 1, 2, 3), (1, 2, 0)), ((4, 4, 4, 5, 5), (3, 0, 3))],
)
def test_armour_stops_wounds_one_for_one(faces, expected):
    outcome = play(VictoryEffect(weapon=2, victory_dice=1, armour=2), *faces)
    assert (outcome.wounds, outcome.armour_points, outcome.total) == expected


def test_the_odds_agree_with_every_run_of_faces():
    check = VictoryEffect(weapon=2, victory_dice=1, armour=2)
    assert rollseal.odds(check).totals == by("total", brute_force(check)[0])


def test_each_pool_is_shown_apart():
    roll = rollseal.roll(VictoryEffect(weapon=2, victory_dice=2, armour=1), seed="00" * 32)
    assert str(rollseal.breakdown(roll)).splitlines() == [
        "1 damage: 2 wounds against 1 armour point.",
        "  2d6 [weapon]: 6, 1 (counted) = 1",
        "  2d6 [victory dice]: 6, 2 (counted) = 1",
        "  1d6 [armour]: 1 (counted) = 1",
    ]


def test_it_is_sound():
    assert_sound(VictoryEffect(weapon=5, victory_dice=2, armour=3), rolls=10)


def earned(check, *faces):
    return [each.check for each in admitted(check)[0].follow_ups(check, play(check, *faces))]


def test_only_a_success_earns_damage():
    goal, pool = (
        VictoryGoal(characteristic=5, skill=4),
        VictoryPool(characteristic=5, skill=1, difficulty=15),
    )
    assert earned(goal, 9) == [{"kind": "victory-effect", "victory_dice": 6}]
    assert earned(pool, 10) == [{"kind": "victory-effect", "victory_dice": 0}]
    assert earned(goal, 10) == earned(pool, 9) == []


def test_the_best_possible_attack_can_be_followed_up():
    best = VictoryPool(
        characteristic=10,
        skill=5,
        difficulty=1,
        modifiers=[20] * 20,
        wyrd=20,
        combine="sum",
        auto=True,
    )
    [damage] = earned(best, *[20] * 25)
    assert len(rollseal.roll(damage | {"weapon": 30}).steps[0].dice) == 30 + 302
