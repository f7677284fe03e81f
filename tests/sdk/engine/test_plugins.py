"""What a game system gets from Rollseal, and what becomes of one that fails."""

import json
import subprocess
import sys
from fractions import Fraction
from importlib.metadata import entry_points
from typing import Annotated

import msgspec
import pytest

import rollseal
from rollseal import Accept, Trait, TravellerPool, VictoryGoal, VictoryPool
from rollseal.engine.registry import installed
from rollseal.systems import BaseCheck, BaseChoice, BaseOutcome, FollowUp, System, about, register
from rollseal.systems.testing import assert_sound
from tests.support import ROOT
from tests.support.forge import KEY, Forge, sign
from tests.support.plugins import install
from tests.support.processes import environment, rollseal_command

ZEROS = "00" * 32  # Its d6 show 6, 1, 6, 2, 1.
PLAYING = ["raises", "exits", "huge-die", "endless", "wrong-class", "nan", "bloated", "big-number"]


def define(start, *, kind="acme.d6", fields=(), outcome=None, **methods):
    outcome = outcome or [("total", int), ("choices", tuple[Accept, ...], ())]
    result = msgspec.defstruct("Result", outcome, bases=(BaseOutcome,), tag=kind)
    check = msgspec.defstruct("Check", fields, bases=(BaseCheck,), tag=kind)

    class Rules(System[check, result]):
        def start(self, check, dice):
            return result(start(dice))

    register(type("Rules", (Rules,), methods))
    return check


def test_the_built_in_systems_are_entry_points_and_sound():
    built_in = {kind for kind in installed() if "." not in kind}
    assert built_in <= {each.name for each in entry_points(group="rollseal.systems")}
    assert_sound(
        TravellerPool(skill=Trait(2, 1)),
        VictoryGoal(characteristic=7, skill=6),
        VictoryPool(characteristic=6, skill=7, difficulty="tough", wyrd=2),
        rollseal.Formula("4d6kh3"),
        rollseal.External("1d6"),
        rolls=20,
    )


def test_the_example_passes_its_own_test(with_example):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "test_year_zero.py"]
    folder = ROOT / "examples/year-zero"
    subprocess.run(command, cwd=folder, env=environment(**with_example), check=True)


def test_start_alone_gives_validation_words_replay_and_odds(registry):
    size = ("size", Annotated[int, about(low=1, high=3)], 1)
    check = define(lambda dice: sum(dice.draw_many(2, 6)), fields=[size])
    roll = rollseal.roll(check(), seed=ZEROS)
    assert str(rollseal.breakdown(roll)) == "Total 7.\n  Rolled: 6, 1"
    assert rollseal.breakdown(roll).score == 7
    assert rollseal.replay(rollseal.from_json(rollseal.to_json(roll))) == roll
    assert rollseal.odds(check()).totals == rollseal.odds("2d6").totals
    assert isinstance(roll.check, rollseal.Check)
    with pytest.raises(rollseal.CheckError, match=r"check\.size is 4, .* from 1 to 3"):
        rollseal.roll({"kind": "acme.d6", "size": 4})


def test_enumeration_follows_explosions_and_counts_failures(registry):
    def explode(dice):
        return face + explode(dice) if (face := dice.draw(6)) == 6 else face

    odds = rollseal.odds(define(explode)())
    assert (odds.totals[7], 0 < odds.cut < 1e-12) == (Fraction(1, 36), True)
    assert rollseal.odds(define(lambda dice: 6 // (dice.draw(4) - 1))()).void == Fraction(1, 4)
    for many in (lambda dice: sum(dice.draw_many(30, 6)), lambda dice: dice.draw(10**9)):
        with pytest.raises(rollseal.TooComplexError):
            rollseal.odds(define(many)())


def test_scores_points_and_follow_ups_reach_the_breakdown(registry):
    damage = FollowUp("Roll damage", {"kind": "formula", "formula": "1d8"})
    check = define(
        lambda dice: dice.draw(6),
        score=lambda self, check, outcome: -outcome.total,
        spent=lambda self, check, outcome: {"Luck": 2, "Blood": 0},
        follow_ups=lambda self, check, outcome: [damage],
    )
    shown = rollseal.breakdown(rollseal.roll(check(), seed=ZEROS))
    assert (shown.total, shown.score, shown.spent) == (6, -6, (("Luck", 2),))
    assert str(shown).endswith("\n  2 Luck spent")
    assert shown.follow_ups == (damage,)
    pool = VictoryPool(characteristic=1, skill=1, difficulty=9, wyrd=3, extra_dice=2)
    assert rollseal.breakdown(rollseal.roll(pool)).spent == (("Wyrd", 2),)


@pytest.mark.parametrize(
    ("flaw", "advice"),
    [
        ({"kind": "formula"}, "a lower-case tag with a dot"),
        ({"kind": "Acme.D6"}, "a lower-case tag with a dot"),
        ({"outcome": [("total", int)]}, "needs the field choices"),
        ({"outcome": [("choices", tuple[BaseChoice, ...])]}, "each choice's own class"),
        ({"fields": [("size", int)]}, "size needs a range"),
        ({"fields": [("size", float)]}, "No form can ask for the field size"),
        ({"rev": 0}, "1 or more"),
    ],
)
def test_a_system_that_lacks_something_is_told_what(registry, flaw, advice):
    with pytest.raises(TypeError, match=advice):
        define(lambda dice: 1, **flaw)
    assert rollseal.roll("1d1").outcome.total == 1


@pytest.mark.parametrize("fault", PLAYING)
def test_a_system_that_fails_on_its_dice_gives_a_void_roll_that_replays(awkward, fault, caplog):
    roll = rollseal.roll(awkward.Awkward(fault), seed=ZEROS)
    assert (roll.outcome.void, roll.steps[0].dice[0]) == ("system_failed", (6, 6))
    assert "is void" in rollseal.breakdown(roll).summary
    assert rollseal.replay(rollseal.from_json(rollseal.to_json(roll))) == roll
    assert [each.exc_info for each in caplog.records] == [None]
    with pytest.raises(AssertionError, match="fails"):
        assert_sound(roll.check)


def test_a_host_can_not_void_a_roll_that_it_dislikes(awkward):
    record = Forge().record(awkward.Awkward())
    record["roll"]["outcome"] = {"kind": "void", "void": "system_failed", "choices": []}
    with pytest.raises(rollseal.VerificationError) as raised:
        rollseal.verify(sign(record), KEY)
    assert raised.value.code == "bad_outcome"


@pytest.mark.parametrize("fault", ["describe", "terms", "caption", "huge-terms"])
def test_display_falls_back_on_the_bare_dice(awkward, fault):
    shown = rollseal.breakdown(rollseal.roll(awkward.Awkward(fault), seed=ZEROS))
    assert [die.face for term in shown.terms for die in term.dice] == [6]
    assert shown.choices[0] == "Reroll: colour red"
    assert ("The dice were 6 on d6" in shown.summary) == (fault == "describe")
    with pytest.raises(AssertionError, match="fails"):
        assert_sound(awkward.Awkward(fault))


def test_the_kit_finds_a_system_that_is_not_deterministic_or_fails_at_an_extreme(awkward):
    with pytest.raises(AssertionError, match="one seed in two ways"):
        assert_sound(awkward.Awkward("restless"))
    with pytest.raises(AssertionError, match=r"fault='raises'.*awkward\.py, line"):
        assert_sound(awkward.Awkward(), rolls=1)


def test_two_systems_may_tag_a_choice_alike(awkward):
    own = rollseal.choose(rollseal.roll(awkward.Awkward()), {"type": "reroll", "colour": "red"})
    pool = rollseal.roll(VictoryPool(characteristic=1, skill=6, difficulty=9))
    built_in = rollseal.choose(pool, {"type": "reroll", "die": 0})
    for roll, choice in [(own, awkward.Reroll("red")), (built_in, rollseal.Reroll(0))]:
        assert rollseal.from_json(rollseal.to_json(roll)).steps[1].choice == choice


def test_a_roll_gets_the_latest_revision(awkward):
    rolls = [rollseal.roll(awkward.Revised(bonus)) for bonus in (0, 5)]
    assert [(roll.rev, roll.outcome.total) for roll in rolls] == [(2, 1), (2, 6)]


def test_a_plug_in_that_fails_to_load_is_named_and_skipped(tmp_path):
    kinds = {"a.syntax": "syntax", "a.exits": "exits", "a.absent": "absent", "a.empty": "empty"}
    half = "import tests.support.awkward\nraise OSError('half way')"
    sources = {"syntax": "def (", "exits": "raise SystemExit(3)", "empty": "", "half": half}
    env = install(tmp_path, kinds | {"a.half": "half"}, **sources)
    listed = rollseal_command("systems", "--json", env=env)
    assert set(json.loads(listed.stdout)["skipped"]) == {*kinds, "a.half"}
    assert "test.awkward" not in listed.stdout
    rolled = rollseal_command("roll", "2d6", env=env)
    assert (rolled.returncode, "Traceback" in rolled.stderr) == (0, False)
    assert "a.half is skipped. half failed to load: OSError: half way" in rolled.stderr
    assert "failed to load" in rollseal_command("roll", '{"kind":"a.half"}', env=env).stderr


def test_programs_can_still_decode_with_the_public_types():
    roll = rollseal.roll(VictoryGoal(characteristic=1, skill=2))
    for value, kind in [(roll, rollseal.Roll), (roll.check, rollseal.Check)]:
        assert msgspec.json.decode(msgspec.json.encode(value), type=kind) == value


def test_a_new_revision_needs_its_own_number(registry):
    define(lambda dice: dice.draw(6))
    [first] = installed()["acme.d6"]
    with pytest.raises(TypeError, match="rev = 2"):
        register(type("Second", (type(first),), {}))


def test_a_system_that_still_defines_changes_is_never_asked(registry):
    check = define(lambda dice: dice.draw(6))
    [first] = installed()["acme.d6"]

    @register
    class Second(type(first)):
        rev = 2

        def changes(self, check):
            return False

        def start(self, check, dice):
            return msgspec.structs.replace(super().start(check, dice), total=0)

    roll = rollseal.roll(check())
    assert (roll.rev, roll.outcome.total) == (2, 0)
    assert_sound(check())


def test_a_stored_roll_makes_its_choices_under_its_own_revision(registry):
    pool = VictoryPool(characteristic=1, skill=6, difficulty=9)
    stored = rollseal.to_json(rollseal.roll(pool))
    [first] = installed()["victory-pool"]

    def advance(self, check, outcome, choice, dice):
        return msgspec.structs.replace(outcome, total=-1)

    members = {"rev": 2, "advance": advance, "__module__": type(first).__module__}
    register(type("Second", (type(first),), members))
    old, new = (
        rollseal.choose(roll, rollseal.Reroll(0))
        for roll in (rollseal.from_json(stored), rollseal.roll(pool))
    )
    assert (new.rev, new.outcome.total) == (2, -1)
    assert (rollseal.replay(old).rev, old.outcome.rerolls_left) == (1, 0)


def test_an_outcome_may_gain_a_field_that_has_a_default(registry):
    before = rollseal.to_json(rollseal.roll(define(lambda dice: dice.draw(6))()))
    wider = [("total", int), ("choices", tuple[Accept, ...], ()), ("wounds", int, 0)]
    define(lambda dice: dice.draw(6), outcome=wider)
    assert rollseal.replay(rollseal.from_json(before)).outcome.wounds == 0


@pytest.mark.parametrize(
    ("fields", "advice"),
    [
        ({"kind": "formula", "formula": "2d6kk+"}, "formula, column"),
        ({"kind": "victory-effect", "weapon": 99}, "check.weapon is 99"),
        ({"kind": "victory-effect", "wepon": 1}, "check.wepon is not a field"),
    ],
)
def test_the_kit_finds_a_follow_up_that_can_not_be_rolled(registry, fields, advice):
    check = define(lambda dice: 1, follow_ups=lambda *_: [FollowUp("Damage", fields)])
    with pytest.raises(AssertionError, match=f"follow-up can't be rolled: {advice}"):
        assert_sound(check())


def test_an_audit_sees_that_a_choice_gave_the_points_back(registry):
    class Repent(BaseChoice, frozen=True, tag="repent"):
        pass

    check = define(
        lambda dice: 2,
        outcome=[("total", int), ("choices", tuple[Repent | Accept, ...], (Repent(), Accept()))],
        advance=lambda self, check, outcome, choice, dice: type(outcome)(0, ()),
        spent=lambda self, check, outcome: {"Stress": outcome.total} if outcome.total else {},
    )
    forge = Forge()
    first = forge.post(forge.record(check()))
    assert [each.points for each in rollseal.audit(forge.receipts, KEY).spent] == [2]
    forge.post(forge.record(after=first, choice=Repent()))
    report = rollseal.audit(forge.receipts, KEY)
    assert (report.ok, report.spent) == (True, ())
