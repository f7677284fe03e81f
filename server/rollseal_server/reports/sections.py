"""Retell a verified roll for people who are settling a dispute, and who need not be programmers."""

from collections.abc import Iterator

from rollseal.engine.display import explanation, lay_out
from rollseal.engine.replay import stages
from rollseal.engine.rolls import Roll, dice_in_words, system_of
from rollseal.ledger.fates import Fate
from rollseal.ledger.records import Record, RevealRecord, RollRecord, SealedRecord, roll_shown
from rollseal.ledger.verdicts import who_could_steer
from rollseal.protocol.parts import Section
from rollseal.wording.text import set_apart


def sections_of(fate: Fate) -> Iterator[Section]:
    """The sections of an entry's report, but for the odds, which are slow."""
    yield Section("what", "What is it?", tuple(_what(fate.record, fate.table)))
    if fate.message:
        yield Section("standing", "Does it still stand?", (fate.message,))
    if steering := _steering(fate):
        yield steering
    if fate.answers:
        rests = f"It answers #{fate.answers}. Any numbers from there are only as sound as that."
        yield Section("answers", "What does it rest on?", (rests,))
    if fate.limits:
        yield Section("limits", "What can't this show?", tuple(map(str, fate.limits)))
    if (shown := roll_shown(fate.record)) and system_of(shown.roll):
        yield rules_of(shown.roll)


def _steering(fate: Fate) -> Section | None:
    if not isinstance(roll := roll_shown(fate.record) or fate.record, RollRecord | SealedRecord):
        return None
    answer = who_could_steer(roll, fate.cut, mine=fate.mine, role=fate.role)
    return Section("steering", "Who could have chosen it?", (answer,))


def rules_of(roll: Roll) -> Section:
    return Section("rules", "How do the rules read the dice?", tuple(_steps(roll)))


def odds_of(likelihood: str) -> tuple[Section, ...]:
    return (Section("odds", "How likely was that?", (likelihood,)),) if likelihood else ()


def _what(record: Record, table: str | None) -> Iterator[str]:
    where = set_apart(table or record.table)
    yield f"Entry {record.seq} of table {where}, on {_when(record)} by the server's clock."
    yield str(record)
    if isinstance(record, SealedRecord):
        yield "This copy is sealed, so its dice can't be retold. A GM can reveal it."
    shown = roll_shown(record)
    if shown and isinstance(record, RevealRecord):
        yield f"The roll itself is entry {shown.seq}, made on {_when(shown)}."
    elif shown and shown.visibility != "public":
        yield "This roll is secret at the table. Its opened receipt shows it to anyone."


def _when(record: Record) -> str:
    return record.time.replace("T", " at ").partition(".")[0] + " UTC"


def _steps(roll: Roll) -> Iterator[str]:
    before: Roll | None = None
    for number, stage in enumerate(stages(roll), 1):
        step = stage.steps[-1]
        action = f"the roll ({roll.check.kind})"
        if before and step.choice:
            caption = lay_out(before).choices[before.outcome.choices.index(step.choice)]
            action = f'the roller chose "{caption}"'
        yield f"Step {number}: {action}"
        if step.dice:
            yield f"  Its seed can only give these dice: {dice_in_words(step.dice)}."
        if step.dice or not before:
            yield from (f"  {sentence}" for sentence in explanation(stage))
        if number < len(roll.steps):
            yield f"  So far: {stage}"
        before = stage
    yield f"Result: {roll}"
    if roll.outcome.choices:
        yield "At this point the rules still offered a choice."
