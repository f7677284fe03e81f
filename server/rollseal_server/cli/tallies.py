"""What a sound audit adds up: points spent, cuts, and the fairness of the dice."""

from collections.abc import Sequence
from statistics import NormalDist

from msgspec.structs import astuple

from rollseal import CutterCount, Fairness, SeatCuts, Spent
from rollseal.ledger.fairness import FALSE_ALARM_RATE, MIN_PER_FACE, MIN_PER_SEAT
from rollseal.wording.text import count
from rollseal_server.cli.output import say, say_table

_MOST_DICE = 12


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
    say()
    say("Are these dice cursed?", "bold")
    if not fairness.dice:
        say("No dice are on view in this ledger yet.")
        return
    dice = sorted(fairness.dice, key=lambda die: (die.p_value is None, -die.dice))
    shown = sorted(dice[:_MOST_DICE], key=lambda die: die.sides)
    shown += [die for die in dice[_MOST_DICE:] if die.suspicious]
    say_table(
        ["Die", "Rolled", "p-value", "Verdict"],
        (
            (
                f"d{die.sides}",
                f"{die.dice:,}",
                *_verdict(die.p_value, die.suspicious, MIN_PER_FACE * die.sides),
            )
            for die in shown
        ),
    )
    if others := len(dice) - len(shown):
        say(f"{count(others, 'rarer size')} of die are left out, none suspicious. --json has all.")
    say()
    for die in shown:
        if die.sides <= 100:
            counts = ", ".join(
                f"{face}: {die.faces.get(face, 0)}" for face in range(1, die.sides + 1)
            )
            say(f"d{die.sides} faces, each expected {die.dice / die.sides:,.1f} times. {counts}")
    say()
    say_table(
        ["Seat", "Rolled", "Luck", "p-value", "Verdict"],
        (
            (
                f"  only {each.state}" if each.state else each.seat.name,
                f"{each.dice:,}",
                f"{each.luck:+.1f}",
                *_verdict(each.p_value, each.suspicious, MIN_PER_SEAT),
            )
            for seat in fairness.seats
            for each in (seat, *(part for part in fairness.by_cut if part.seat == seat.seat))
        ),
    )
    ordinary = NormalDist().inv_cdf(1 - fairness.threshold / 2)
    say(
        "Luck is how high a seat's dice came up, in standard deviations. A line is suspicious if "
        f"its p-value is under {fairness.threshold:.2g}, so luck from {-ordinary:.1f} to "
        f"{ordinary:+.1f} is nothing unusual. That allows for the number of tests, so that fair "
        f"dice raise an alarm in {FALSE_ALARM_RATE:.0%} of ledgers.",
        "dim",
    )


def _verdict(p_value: float | None, suspicious: bool, needed: int) -> tuple[str, str]:
    if p_value is None:
        return "", f"too few to tell (needs {count(needed, 'die', 'dice')})"
    return f"{p_value:.2g}", "SUSPICIOUS" if suspicious else "nothing unusual"
