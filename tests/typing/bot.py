"""A chat bot as a user would write it. Strict mypy and pyright must accept it, with no casts."""

from fractions import Fraction
from typing import assert_type

import rollseal
from rollseal import (
    Check,
    Explode,
    FormulaOutcome,
    Modifier,
    Outcome,
    Roll,
    Rolled,
    Trait,
    TravellerPool,
    TravellerPoolOutcome,
    VictoryPool,
    VictoryPoolOutcome,
    Visibility,
)

POOL = VictoryPool(
    characteristic=6, skill=7, difficulty="tough", modifiers=["hard", Modifier(1, "aim")]
)


def local(any_check: Check, saved: str) -> None:
    repair = rollseal.roll(TravellerPool(skill=Trait(level=2, required=1), modifiers=[1]))
    assert_type(
        rollseal.replay(rollseal.choose(repair, rollseal.Retry())), Roll[TravellerPoolOutcome]
    )
    assert_type(rollseal.roll("1d6 + @a.b", data={"a": {"b": 1}}).outcome.total, int | float | None)
    assert_type(rollseal.from_json(saved).outcome, Outcome)
    assert_type(rollseal.odds(POOL).at_least(25), Fraction)
    print(summary(rollseal.roll(any_check)), summary(repair))
    print(repair.outcome.victory_points)  # type: ignore[attr-defined]
    VictoryPool(characteristic=6, skill=7, difficulty="hard")  # type: ignore[arg-type]


def summary(roll: Roll) -> str:
    match roll.outcome:
        case TravellerPoolOutcome(band=band):
            return band
        case FormulaOutcome(total=total):
            return str(total)
        case _:
            return rollseal.breakdown(roll).summary


retried = rollseal.odds(
    rollseal.TravellerPool(),
    choose=lambda outcome: rollseal.Retry() if outcome.attempts == 1 else None,
)


async def at_a_table(invite: str, visibility: Visibility) -> None:
    async with rollseal.connect(invite) as table:
        rolled = await table.roll(POOL, label="Shoot", visibility=visibility)
        for choice in rolled.outcome.choices:
            if isinstance(choice, Explode):
                assert_type(await table.choose(rolled, choice), Rolled[VictoryPoolOutcome])
        async for entry in table.watch():
            match entry.record:
                case rollseal.RollRecord(roll=roll):
                    print(summary(roll))
                case rollseal.RevealRecord() as reveal:
                    print(reveal.revealed.label)
                case _:
                    print(entry)


async def for_many_guilds(host_link: str, secret: str) -> None:
    async with rollseal.connect_tables(host_link, secret=secret) as tables, tables.at(1) as table:
        rolled = await table.choose((await table.roll(POOL)).seq, 0)
        assert_type(rollseal.to_markdown(rolled, link=table.short_link(rolled)), str)
        print(
            rollseal.to_markdown(await table.roll("1d6")), rollseal.to_markdown(rollseal.roll(POOL))
        )


def in_a_script(invite: str) -> None:
    with rollseal.connect_blocking(invite) as table:
        assert_type(table.choose(table.roll(POOL), rollseal.Accept()).outcome, VictoryPoolOutcome)
        assert_type(table.roll({"kind": "external", "formula": "1d6"}).outcome, Outcome)
        assert_type(table.seats(table_id=None), tuple[rollseal.SeatStatus, ...])
        assert_type(next(table.watch(after=0, cut=True)), rollseal.Entry)
        try:
            report = rollseal.audit((entry.receipt for entry in table.history()), table.key)
        except rollseal.RollsealError as error:
            print(error.code)
        else:
            print([die.p_value for die in report.fairness.dice])
