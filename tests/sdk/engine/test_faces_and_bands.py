"""A game system's own faces and results, in breakdowns, manifests and odds."""

from fractions import Fraction

import pytest

import rollseal
from rollseal import Accept, Die, Odds, Term, TravellerPool, VictoryGoal, VictoryPool
from rollseal.engine.manifest import manifest_of
from rollseal.engine.registry import installed
from rollseal.systems import Band
from rollseal.systems.testing import assert_sound
from tests.sdk.engine.test_plugins import ZEROS, define
from tests.support.plugins import CARDS, IRON

LOW, HIGH = Band("low", "bad"), Band("high", "good")


def bands_of(kind):
    return manifest_of(installed()[kind][0]).bands


def a_d6(**members):
    return define(lambda dice: dice.draw(6), **members)()


def test_a_face_is_shown_as_its_text(themed):
    roll = rollseal.roll(CARDS, seed=ZEROS)
    names = [themed.DECK[card - 1] for card in roll.outcome.hand]
    shown = rollseal.breakdown(roll)
    assert [die.text for die in shown.terms[0].dice] == names
    assert str(shown).endswith(f"\n  Hand: {', '.join(names)}")
    assert rollseal.to_markdown(roll).endswith(f"\n- Hand: {', '.join(names)}")
    assert (shown.band, bands_of("test.cards")) == (None, ())
    assert_sound(roll.check, rolls=10)


def test_a_band_reaches_the_breakdown_the_manifest_and_the_odds(themed):
    roll = rollseal.roll(IRON, seed=ZEROS)
    assert (roll.outcome.total, roll.outcome.challenge) == (8, (3, 6))
    assert rollseal.breakdown(roll).band == Band("strong hit", "good")
    assert rollseal.to_markdown(roll).endswith("\n- Result: strong hit")
    assert bands_of("test.iron") == themed.IronSystem.bands
    chances = [("miss", 199), ("weak hit", 262), ("strong hit", 139)]
    assert [(name, p * 600) for name, p in rollseal.odds(IRON).bands.items()] == chances
    assert_sound(roll.check, rolls=10)


@pytest.mark.parametrize(("summary", "is_said"), [("A Near Miss!", True), ("Near missile", False)])
def test_the_text_names_a_band_once(registry, summary, is_said):
    bands = [Band("near-miss", "mixed")]
    check = a_d6(bands=bands, band=lambda *_: "near-miss", describe=lambda *_: summary)
    assert ("Result: near-miss" not in str(rollseal.breakdown(rollseal.roll(check)))) == is_said


def test_odds_list_bands_in_the_systems_order_whoever_works_them_out(registry):
    def band(self, check, outcome):
        return {1: "low", 6: "high"}.get(outcome.total)

    members = {"bands": (HIGH, Band("never", "neutral"), LOW), "band": band}
    own = Odds(totals={}, bands={"low": Fraction(1, 6), "high": Fraction(1, 6)})
    for more in ({}, {"odds": lambda *_: own}):
        odds = rollseal.odds(a_d6(**members, **more))
        assert list(odds.bands.items()) == [("high", Fraction(1, 6)), ("low", Fraction(1, 6))]


@pytest.mark.parametrize(
    ("check", "name", "tone"),
    [
        (TravellerPool(), "costly-success", "mixed"),
        (VictoryGoal(characteristic=9, skill=9, modifiers=(-20,)), "failure", "bad"),
        (VictoryPool(characteristic=1, skill=1, difficulty=1), "success", "good"),
        (rollseal.Formula("1d6 >= 7"), "failure", "bad"),
    ],
)
def test_built_in_systems_have_bands(check, name, tone):
    band = rollseal.breakdown(rollseal.roll(check, seed=ZEROS)).band
    assert band == Band(name, tone)
    assert band in bands_of(check.kind)


def test_a_success_alone_makes_two_bands(registry):
    outcome = [("success", bool), ("choices", tuple[Accept, ...], ())]
    check = define(lambda dice: dice.draw(6) == 6, outcome=outcome)()
    failure, success = bands_of(check.kind)
    assert (failure, success) == (Band("failure", "bad"), Band("success", "good"))
    assert rollseal.breakdown(rollseal.roll(check, seed=ZEROS)).band == success
    assert rollseal.odds(check).bands == {}
    assert rollseal.breakdown(rollseal.roll("1d6")).band is None


@pytest.mark.parametrize("text", ["", " ", "x" * 13, "a\nb", "\x1b[2J", "\u202eA", 7])
def test_a_text_that_is_unfit_to_show_leaves_the_bare_dice(registry, text):
    check = a_d6(terms=lambda *_: [Term("Card", "", (Die("d6", 6, 6, text=text),), None)])
    assert rollseal.breakdown(rollseal.roll(check, seed=ZEROS)).terms[0].dice == (Die("d6", 6, 6),)
    with pytest.raises(AssertionError, match="text"):
        assert_sound(check)


@pytest.mark.parametrize("band", [lambda *_: 1 / 0, lambda *_: "other", lambda *_: [LOW]])
def test_a_faulty_band_spoils_no_roll_and_gives_no_false_odds(registry, band):
    check = a_d6(bands=(LOW, HIGH), band=band)
    shown = rollseal.breakdown(rollseal.roll(check, seed=ZEROS))
    assert (str(shown), shown.band) == ("Total 6.\n  Rolled: 6", None)
    with pytest.raises(rollseal.CheckError, match="failed to work out these odds"):
        rollseal.odds(check)
    with pytest.raises(AssertionError, match="fails"):
        assert_sound(check)


@pytest.mark.parametrize(
    "bands",
    [
        {6: "high"},
        ["low"],
        [LOW, LOW],
        [Band("low", "purple")],
        [Band("\x1b[2J", "bad")],
        [Band(str(number), "bad") for number in range(101)],
    ],
)
def test_faulty_bands_are_left_out_and_logged(registry, bands, caplog):
    check = a_d6(bands=bands, band=lambda *_: "low")
    shown = rollseal.breakdown(rollseal.roll(check, seed=ZEROS))
    assert (shown.total, shown.band, bands_of(check.kind)) == (6, None, ())
    assert rollseal.odds(check).totals == rollseal.odds("1d6").totals
    assert "failed to list its bands" in caplog.text
    with pytest.raises(AssertionError, match="bands"):
        assert_sound(check)


def test_the_kit_finds_odds_of_a_band_that_is_not_listed(registry):
    odds = Odds(totals={}, bands={"lwo": Fraction(1)})
    with pytest.raises(AssertionError, match=r"doesn't list: \['lwo'\]"):
        assert_sound(a_d6(bands=(LOW,), odds=lambda *_: odds))
