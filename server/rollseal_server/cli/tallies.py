"""What a sound audit adds up: points spent, cuts, and the fairness of the dice."""

from collections.abc import Sequence
from statistics import NormalDist

from msgspec.structs import astuple

from rollseal import CutterCount, DieFairness, Fairness, SeatCuts, SeatLuck, Spent
from rollseal.ledger.fairness import FALSE_ALARM_RATE, MIN_PER_FACE, MIN_PER_SEAT
from rollseal.wording.text import count, listing, set_apart
from rollseal_server.cli.output import say, say_table

_MOST_LISTED = 12


def say_spent(spent: tuple[Spent, ...]) -> None:
    if spent:
        say()
        say("What did the rolls on view cost?", "bold")
        rows = ((each.seat.name, each.actor, f"{each.points:,} {each.name}") for each in spent)
        say_table(["Seat", "Character", "Spent"], rows)


def say_cuts(cuts: Sequence[SeatCuts], cutters: Sequence[CutterCount]) -> None:
    if not cuts:
        return
    say()
    say("Which rolls were cut?", "bold")
    say_table(
        ["Seat", "Cut", "Out of turn", "Lapsed", "Uncut", "Unrolled"],
        ((each.seat.name, *(f"{number:,}" for number in astuple(each)[1:])) for each in cuts),
    )
    say(
        "A reroll or other choice counts as a roll. The host, who runs the server, could choose "
        "any roll of their own but a cut one, to which someone else's device adds a random number. "
        "A cut roll that the host threw away would show here as lapsed or unrolled.",
        "dim",
    )
    if cutters:
        say()
        say("Who cut them?", "bold")
        ranked = sorted(cutters, key=lambda each: (each.roller.name, -each.cuts))
        rows = ((each.roller.name, each.cutter.name, f"{each.cuts:,}") for each in ranked)
        say_table(["Roller", "Cut by", "Cuts"], rows)
        say(
            "That is the server's word, and only each cutter's own device can confirm it. Check "
            "that every cutter is someone you know, and was there.",
            "dim",
        )


def say_fairness(fairness: Fairness) -> None:
    """Print the tests that had enough dice, since a figure for a few looks like a finding."""
    say()
    say("Are these dice cursed?", "bold")
    if not fairness.dice:
        say("No dice are on view in this ledger yet.")
        return
    dice = [die for die in fairness.dice if die.p_value is not None]
    lucks = [
        each
        for seat in fairness.seats
        for each in (seat, *(part for part in fairness.by_cut if part.seat == seat.seat))
        if each.p_value is not None
    ]
    if dice:
        _say_dice(dice)
    if lucks:
        _say_lucks(lucks, fairness.threshold)
    if dice or lucks:
        say(
            f"A line is suspicious if its p-value is under {fairness.threshold:.2g}. That allows "
            f"for the number of tests, so that fair dice raise an alarm in {FALSE_ALARM_RATE:.0%} "
            "of ledgers.",
            "dim",
        )
    _say_untested(fairness)


def _say_dice(dice: Sequence[DieFairness]) -> None:
    ranked = sorted(dice, key=lambda die: -die.dice)
    shown = sorted(ranked[:_MOST_LISTED], key=lambda die: die.sides)
    shown += [die for die in ranked[_MOST_LISTED:] if die.suspicious]
    rows = ((f"d{die.sides}", f"{die.dice:,}", *_verdict(die)) for die in shown)
    say_table(["Die", "Rolled", "p-value", "Verdict"], rows)
    if others := len(dice) - len(shown):
        say(f"{count(others, 'rarer size')} of die are left out, none suspicious. --json has all.")
    say()
    for die in shown:
        if die.sides <= 100:
            faces = range(1, die.sides + 1)
            counts = ", ".join(f"{face}: {die.faces.get(face, 0)}" for face in faces)
            say(f"d{die.sides} faces, each expected {die.dice / die.sides:,.1f} times. {counts}")
    say()


def _say_lucks(lucks: Sequence[SeatLuck], threshold: float) -> None:
    say_table(
        ["Seat", "Rolled", "Luck", "p-value", "Verdict"],
        (
            (
                f"  only {each.state}" if each.state else each.seat.name,
                f"{each.dice:,}",
                f"{each.luck:+.1f}",
                *_verdict(each),
            )
            for each in lucks
        ),
    )
    ordinary = NormalDist().inv_cdf(1 - threshold / 2)
    say(
        "Luck is how high a seat's dice came up, in standard deviations. "
        f"From {-ordinary:.1f} to {ordinary:+.1f} is nothing unusual.",
        "dim",
    )


def _say_untested(fairness: Fairness) -> None:
    dice = sorted((die for die in fairness.dice if die.p_value is None), key=lambda die: -die.dice)
    if dice:
        sizes = [f"d{die.sides} ({die.dice:,} of {MIN_PER_FACE * die.sides:,})" for die in dice]
        say(f"These dice are too few to tell: {_first_few(sizes, 'rarer size')}.")
    if seats := [each for each in fairness.seats if each.p_value is None]:
        names = [f"{set_apart(each.seat.name)} ({each.dice} of {MIN_PER_SEAT})" for each in seats]
        say(f"These seats have too few dice to tell their luck: {_first_few(names, 'other')}.")


def _first_few(items: Sequence[str], noun: str) -> str:
    rest = len(items) - _MOST_LISTED
    return listing([*items[:_MOST_LISTED], count(rest, noun)] if rest > 0 else items)


def _verdict(tested: DieFairness | SeatLuck) -> tuple[str, str]:
    return f"{tested.p_value:.2g}", "SUSPICIOUS" if tested.suspicious else "nothing unusual"
