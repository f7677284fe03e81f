"""A designer's questions: of a field, of a contest, of a policy and of a follow-up."""

import random
import runpy
import sys
from collections import defaultdict
from fractions import Fraction
from itertools import count, product
from types import SimpleNamespace

import icepool
import msgspec
import pytest

import rollseal
from rollseal import (
    Accept,
    Explode,
    Odds,
    Reroll,
    Retry,
    TravellerPool,
    VictoryEffect,
    VictoryGoal,
    VictoryPool,
)
from rollseal.engine.odds import choice_odds
from rollseal.systems import FollowUp, register
from rollseal.systems.testing import assert_sound
from tests.sdk.engine.test_plugins import ZEROS, define
from tests.support import ROOT
from tests.support.scripted import brute_force, by

SEEDS = range(4)
SHOT = VictoryPool(characteristic=6, skill=5, difficulty="average")
SKILLED = VictoryPool(characteristic=6, skill=6, difficulty="average")


@pytest.fixture
def year_zero(registry):
    return SimpleNamespace(**runpy.run_path(str(ROOT / "examples/year-zero/year_zero.py")))


def pool(pick, **fields):
    return VictoryPool(
        characteristic=pick.randint(1, 10),
        difficulty=pick.randint(5, 30),
        combine=pick.choice(["highest", "sum"]),
        scoring=pick.choice(["table", "direct"]),
        **{"skill": pick.randint(0, 2), "wyrd": pick.randint(0, 2), "auto": True, **fields},
    )


def goal(pick):
    return VictoryGoal(characteristic=pick.randint(0, 12), skill=pick.randint(0, 12))


def small_checks(pick, year_zero):
    """One of each kind, with few enough dice for brute force."""
    return [
        pool(pick),
        goal(pick),
        TravellerPool(modifiers=[pick.randint(-2, 2)], catastrophe=pick.choice([2, 3])),
        VictoryEffect(weapon=pick.randint(0, 2), victory_dice=1, armour=pick.randint(0, 1)),
        year_zero.YearZero(pick.randint(1, 2), pick.randint(0, 1), pick.randint(0, 1)),
        rollseal.Formula(f"3d4kh2 + {pick.randint(-3, 3)} >= 6"),
    ]


def assert_each_field_agrees(check, choose=None):
    chances, _ = brute_force(check, choose=choose)
    for field in set(next(iter(chances)).__struct_fields__) - {"choices"}:
        assert rollseal.odds(check, of=field, choose=choose).totals == by(field, chances), field


def as_chances(die):
    return {value: Fraction(ways, die.denominator()) for value, ways in die.items() if ways}


def test_the_known_answers():
    rival = VictoryPool(characteristic=8, skill=2, difficulty="average")
    once = rollseal.odds(TravellerPool(), choose=lambda o: Retry() if o.attempts == 1 else None)
    damage = rollseal.odds(SHOT, follow_up={"weapon": 5, "armour": 3})
    figures = [rollseal.contest(SHOT, rival).win, once.at_least(8), damage.mean]
    assert [round(float(each), 3) for each in figures] == [0.520, 0.544, 1.678]


@pytest.mark.parametrize("seed", SEEDS)
def test_every_field_of_every_kind_equals_brute_force(seed, year_zero):
    for check in small_checks(random.Random(seed), year_zero):
        assert_each_field_agrees(check)


@pytest.mark.parametrize("seed", SEEDS)
def test_contests_equal_brute_force(seed, year_zero):
    def scores(check):
        field = "victory_points" if isinstance(check, VictoryGoal) else "total"
        return by(field, brute_force(check)[0]).items()

    pick = random.Random(seed)
    for a, b in zip(small_checks(pick, year_zero), small_checks(pick, year_zero), strict=True):
        right = defaultdict(Fraction)
        for (ours, p), (theirs, q) in product(scores(a), scores(b)):
            right[(ours > theirs) - (ours < theirs)] += p * q
        fared = rollseal.contest(a, b)
        assert (fared.win, fared.tie, fared.lose) == (right[1], right[0], right[-1])


def test_a_contest_accounts_for_void_rolls_and_what_was_left_out():
    fared = rollseal.contest("1d6x", "6 / (1d2 - 1)")
    assert fared.win + fared.tie + fared.lose + fared.void + fared.cut == 1
    assert (fared.void, fared.lose) == ((1 - fared.cut) / 2, Fraction(5, 12))
    assert 0 < fared.cut < 1e-12
    assert rollseal.contest("1 / (1d1 - 1)", "1d6").void == 1


@pytest.mark.parametrize("seed", SEEDS)
def test_policies_equal_brute_force(seed, year_zero):
    pick = random.Random(seed)
    bar, face = pick.randint(1, 3), pick.randint(1, 6)
    dice = year_zero.YearZero(*pick.choice([(1, 1, 0), (1, 0, 1), (2, 0, 0)]))
    cases = [
        (TravellerPool(), lambda o: Retry() if o.attempts == 1 and o.total < 6 + bar else None),
        (TravellerPool(), lambda o: Retry() if o.attempts == 1 and face in o.faces else None),
        (dice, lambda o: year_zero.Push() if o.total < bar else None),
        (dice, lambda o: None if face in o.base else year_zero.Push()),
        (pool(pick, skill=2, wyrd=2, auto=False), lambda o: o.choices[-2]),
        (pool(pick, skill=2, wyrd=2, auto=False), lambda o: None if o.success else o.choices[0]),
    ]
    for check, choose in cases:
        assert_each_field_agrees(check, choose)


def test_a_policy_that_rerolls_the_lowest_die_equals_automatic_play(monkeypatch):
    monkeypatch.setattr("rollseal.systems.victory_pool.MAX_SKILL_DICE", 2)
    check = VictoryPool(characteristic=3, skill=3, difficulty=20, wyrd=1)

    def as_auto(outcome):
        has_exploded = any(faces[1:] for faces in outcome.dice)
        if outcome.rerolls_left and not has_exploded and (lowest := min(outcome.dice))[0] < 20:
            return Reroll(outcome.dice.index(lowest))
        return next((each for each in outcome.choices if isinstance(each, Explode)), None)

    assert rollseal.odds(check, choose=as_auto) == rollseal.odds(check)


@pytest.mark.parametrize("combine", ["highest", "sum"])
@pytest.mark.parametrize(
    ("skill", "order", "target"),
    [(4, (Reroll, Explode), 24), (3, (Explode, Reroll), 45), (2, (Explode,), 45)],
)
def test_a_type_of_choice_is_the_lowest_die_rerolled_or_the_greatest_exploded(
    monkeypatch, combine, skill, order, target
):
    monkeypatch.setattr("rollseal.systems.victory_pool.MAX_SKILL_DICE", 2)
    monkeypatch.setattr("rollseal.engine.endings.thread_time", float)  # Real faces are slow.
    check = VictoryPool(characteristic=3, skill=skill, difficulty=target, wyrd=2, combine=combine)

    def by_real_faces(outcome):
        worth = [sum(faces) for faces in outcome.dice]
        choices = [each for each in outcome.choices if type(each) in order and not outcome.success]
        ranks = {Reroll: lambda die: worth[die], Explode: lambda die: -worth[die]}
        return min(
            choices, key=lambda c: (order.index(type(c)), ranks[type(c)](c.die)), default=None
        )

    for field in ("total", "wyrd_spent", "rerolls_left"):
        quick = rollseal.odds(check, of=field, choose=lambda o: None if o.success else order)
        assert quick == rollseal.odds(check, of=field, choose=by_real_faces)


def test_a_reroll_policy_is_answered_for_a_full_pool():
    check = VictoryPool(characteristic=6, skill=7, difficulty="tough")
    odds = rollseal.odds(check, of="rerolls_left", choose=lambda o: None if o.success else Reroll)
    miss = Fraction(18, 20)
    assert odds.totals == {0: miss**6, 1: miss**5 * (1 - miss), 2: 1 - miss**5}
    assert odds.success == 1 - miss**7
    for choose in (lambda _: Reroll(0), lambda o: o.choices[0], lambda o: min(o.dice) and None):
        with pytest.raises(rollseal.TooComplexError, match="type of choice: Reroll or Explode"):
            rollseal.odds(check, choose=choose)


def test_a_policy_that_counts_or_gambles_is_refused():
    asked, pick = count(), random.Random(1)
    for choose in (lambda _: None if next(asked) else Retry(), lambda o: pick.choice(o.choices)):
        with pytest.raises(rollseal.InputError, match="two different answers"):
            rollseal.odds(TravellerPool(), choose=choose)


def test_a_policy_is_not_blamed_for_a_stand_ins_faces():
    def choose(outcome):
        return Retry if outcome.attempts == msgspec.structs.asdict(outcome)["faces"][2] else None

    check = TravellerPool(modifiers=[1])
    first = brute_force(check)[0].items()
    right = sum(chance for outcome, chance in first if outcome.choices and choose(outcome))
    assert 1 - rollseal.odds(check, of="attempts", choose=choose).totals[1] == right


def test_the_total_can_be_named_where_it_is_no_field():
    check = VictoryGoal(characteristic=7, skill=6)
    assert rollseal.odds(check, of="total") == rollseal.odds(check)


@pytest.mark.parametrize("net", [-6, 0, 9])
def test_retrying_goes_on_to_the_last_step_as_in_icepool(net):
    dice = icepool.d6.pool(2 + abs(net))
    attempt = (dice.highest(2) if net > 0 else dice.lowest(2)).sum()
    odds = rollseal.odds(TravellerPool(modifiers=[net]), choose=lambda _: {"type": "retry"})
    assert (odds.totals, odds.cut) == (as_chances(attempt.reroll([6, 7], depth=39)), 0)


def test_a_large_pushed_pool_equals_icepool(year_zero):
    banes, skill = (icepool.d6.reroll(range(low, 6), depth=1) == 6 for low in (2, 1))
    odds = rollseal.odds(year_zero.YearZero(5, 4, 3), choose=lambda _: year_zero.Push())
    assert odds.totals == as_chances(8 @ banes + 4 @ skill)


@pytest.mark.parametrize("seed", SEEDS)
def test_follow_ups_equal_icepool(seed):
    pick, point = random.Random(seed), icepool.d6 <= 4
    for check in (pool(pick), goal(pick)):
        weapon, armour, right = pick.randint(1, 8), pick.randint(0, 6), defaultdict(Fraction)
        for outcome, chance in brute_force(check)[0].items():
            dealt = ((weapon + outcome.victory_dice) @ point - armour @ point).clip(0)
            for total, each in (as_chances(dealt) if outcome.success else {0: 1}).items():
                right[total] += chance * each
        odds = rollseal.odds(check, follow_up={"weapon": weapon, "armour": armour})
        assert (odds.totals, odds.success) == (right, rollseal.odds(check).success)


def test_a_plug_in_has_a_follow_up_after_a_policy(year_zero):
    @register
    class Armed(year_zero.YearZeroSystem):
        rev = 2

        def follow_ups(self, check, outcome):
            damage = {"kind": "formula", "formula": f"{outcome.total}d4 + @edge"}
            return [FollowUp("Damage", damage)] if outcome.success and not outcome.choices else []

    odds = rollseal.odds(
        year_zero.YearZero(6),
        choose=lambda o: None if o.success else year_zero.Push(),
        follow_up={"data": {"edge": 2}},
    )
    first = 6 @ icepool.d6.map({1: 100, 2: 0, 3: 0, 4: 0, 5: 0, 6: 1})  # Banes count in hundreds.
    sixes = first.map(lambda n: n % 100 or (6 - n // 100) @ (icepool.d6 == 6))
    assert odds.totals == as_chances(sixes.map(lambda n: n @ icepool.d4 + 2 if n else 0))


def test_odds_say_once_why_a_faulty_system_is_void(registry, caplog):
    check = define(lambda dice: 6 // (dice.draw(6) // 3))
    assert rollseal.odds(check()).void == Fraction(1, 3)
    [logged] = caplog.messages
    assert "count as void: ZeroDivisionError" in logged
    assert "test_odds_questions.py, line" in logged


def test_one_of_several_follow_ups_is_picked_by_its_fields(registry):
    offers = [FollowUp(text, {"kind": "formula", "formula": text}) for text in ("1d4", "6/(1d2-1)")]
    check = define(
        lambda dice: dice.draw(2), follow_ups=lambda *args: offers[: args[2].total * 2 - 2]
    )
    odds = rollseal.odds(check(), follow_up={"formula": "6/(1d2-1)"})
    assert (odds.totals, odds.void) == ({0: Fraction(1, 2), 6: Fraction(1, 4)}, Fraction(1, 4))
    with pytest.raises(rollseal.InputError, match="tells which is taken"):
        rollseal.odds(check(), follow_up={})


@pytest.mark.parametrize(
    ("check", "question", "words"),
    [
        (SHOT, {"of": "dmg"}, 'of is "dmg", but for victory-pool it must be "dice", "total"'),
        (SHOT, {"follow_up": {"armour": 3}}, "follow_up.weapon is missing"),
        (SHOT, {"follow_up": {"weapon": 3, "victory_dice": 1}}, "as the roll has settled it"),
        (SHOT, {"follow_up": {"kind": "victory-efect"}}, "victory-efect"),
        (SHOT, {"follow_up": 5}, "follow_up is 5"),
        ("2d6", {"follow_up": {}}, "formula has no follow-ups"),
        (TravellerPool(), {"choose": Retry()}, "choose must be a function"),
        (TravellerPool(), {"choose": lambda _: Reroll(0)}, r"must give Retry\(\), Accept"),
        (TravellerPool(), {"choose": lambda _: Reroll}, "must give one of outcome.choices, Retry"),
        (TravellerPool(), {"choose": lambda _: sys.exit()}, "choose failed: SystemExit"),
        (SKILLED, {"choose": lambda _: "reroll"}, "choose gave 'reroll', but must give one of"),
        (SKILLED, {"choose": lambda o: o["total"]}, "'VictoryPoolOutcome' object is not subs"),
        (TravellerPool(), {"choose": lambda o: o.totl}, "choose failed: AttributeError.*totl"),
    ],
)
def test_a_faulty_question_is_told_why(check, question, words):
    with pytest.raises(rollseal.InputError, match=words):
        rollseal.odds(check, **question)


def _catching(outcome):
    try:
        return outcome.faces[0] == 1
    except Exception:
        return False


def _matching(outcome):
    match outcome:
        case rollseal.TravellerPoolOutcome(faces=(1, _)):
            return True
    return False


@pytest.mark.parametrize(
    "starts_with_1",
    [
        _catching,
        _matching,
        lambda o: getattr(o, "faces", [0])[0] == 1,
        lambda o: msgspec.structs.asdict(o)["faces"][0] == 1,
        lambda o: msgspec.to_builtins(o)["faces"][0] == 1,
        lambda o: "faces=(1," in str(o),
    ],
)
def test_however_a_policy_reads_the_faces_it_gets_real_ones(starts_with_1):
    def choose(outcome):
        return Retry() if outcome.attempts == 1 and starts_with_1(outcome) else Accept()

    odds = rollseal.odds(TravellerPool(), of="attempts", choose=choose)
    assert odds.totals[2] == Fraction(2, 36)


def test_what_would_take_too_long_is_refused_at_the_deadline(monkeypatch):
    with pytest.raises(rollseal.TooComplexError, match="going by dice means trying every face"):
        rollseal.odds(SHOT, of="dice")
    ticks = count()
    monkeypatch.setattr("rollseal.engine.endings.thread_time", lambda: next(ticks) / 100)
    with pytest.raises(rollseal.TooComplexError):
        rollseal.odds(TravellerPool(), choose=lambda _: Retry())
    assert next(ticks) < 200


def test_a_shortcut_is_not_inherited_by_other_rules(year_zero):
    @register
    class Fives(year_zero.YearZeroSystem):
        rev = 2

        def start(self, check, dice):
            return year_zero.outcome_of((min(dice.draw(6) + 1, 6),), (), (), pushed=False)

    assert rollseal.odds(year_zero.YearZero(1)).success == Fraction(1, 3)


def test_the_kit_finds_a_wrong_shortcut(registry):
    def shortcut(self, check, outcome, choice):
        return [(self._outcome_type(total), Fraction(1, 3)) for total in (2, 3, 4)]

    check = define(lambda dice: sum(dice.draw_many(2, 2)), shortcut=shortcut)
    with pytest.raises(AssertionError, match="a chance of 1/3, but the rules give it 1/"):
        assert_sound(check(), rolls=1)


def test_a_plug_ins_own_odds_serve_for_a_contest(registry):
    own = rollseal.odds("30d6")
    check = define(lambda dice: sum(dice.draw_many(30, 6)), odds=lambda *_: own)
    assert rollseal.contest(check(), "100").win == own.at_least(101)
    assert rollseal.odds(check(), of="total") == own


def test_each_open_choice_has_the_odds_of_making_it():
    check = VictoryPool(characteristic=1, skill=6, difficulty=21)
    roll = rollseal.roll(check, seed=ZEROS)
    faces = [face for (face,) in roll.outcome.dice]
    *rerolls, accepting = choice_odds(roll)
    assert (len(rerolls), accepting) == (5, None)
    for die, odds in enumerate(rerolls):
        best = max(faces[:die] + faces[die + 1 :])
        assert odds.totals == as_chances(icepool.d20.clip(best) + 1)


def test_odds_give_their_spread_and_what_other_libraries_take():
    odds, die = rollseal.odds("4d6kh3"), icepool.d6.highest(4, 3)
    assert icepool.Die(odds.weights()).equals(die, simplify=True)
    assert odds.floats() == {total: float(chance) for total, chance in as_chances(die).items()}
    assert (odds.at_most(9), odds.stdev) == (die.probability("<=", 9), pytest.approx(die.sd()))
    shares = (0, 0.1, 0.5, 0.51, 1)
    assert [rollseal.odds("1d10").quantile(share) for share in shares] == [1, 1, 5, 6, 10]
    halved = rollseal.odds("6 / (1d3 - 1)")
    assert (halved.weights(), halved.quantile(1), halved.stdev) == ({3: 1, 6: 1}, 6, 1.5)
    assert halved.at_most(6) == 1 - halved.void == Fraction(2, 3)
    bands = rollseal.odds(TravellerPool(), of="band")
    assert (bands.mean, bands.stdev) == (None, None)
    with pytest.raises(rollseal.InputError, match="not all numbers"):
        bands.at_least(3)


def test_a_notebook_shows_them_briefly_and_text_stays_text():
    assert repr(rollseal.odds(SHOT)) == "<Odds of total: 7 to 26, mean 23.15, success 88.4%>"
    assert "<td>26</td><td>22.6%</td>" in rollseal.odds(SHOT)._repr_html_()
    roll = rollseal.roll("1d6[<img src=x>] # <b>", seed=ZEROS)
    hostile = Odds(totals={"<img src=x>": Fraction(1)}, of="<b>")
    for html in (roll._repr_html_(), hostile._repr_html_()):
        assert ("<img" in html, "<b>" in html, "&lt;img src=x&gt;" in html) == (False, False, True)
    assert repr(rollseal.roll("2d6", seed=ZEROS)) == "<Roll: 2d6 = 7>"
