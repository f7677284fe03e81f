"""Ask a game system how a roll reads. Where it is absent or fails, the bare dice are shown."""

from collections.abc import Sequence

import msgspec

from rollseal.display.breakdowns import Breakdown
from rollseal.engine.faults import contained
from rollseal.engine.kinds import Accept, BaseChoice, VoidOutcome
from rollseal.engine.limits import MAX_BREAKDOWN_BYTES
from rollseal.engine.rolls import Roll, system_of
from rollseal.engine.system import AnySystem, plain_caption, plain_terms
from rollseal.inputs.validation import decoder
from rollseal.wording.text import printable


def lay_out(roll: Roll) -> Breakdown:
    def bare(choices: Sequence[BaseChoice] = roll.outcome.choices) -> Breakdown:
        captions = tuple(map(plain_caption, choices))
        return Breakdown(str(roll), tuple(plain_terms(roll.steps)), captions)

    system = _reader(roll)
    if system is None:
        return bare(choices=())
    return contained(system._kind, "lay out a roll", lambda: breakdown_by(system, roll), bare)


def breakdown_by(system: AnySystem, roll: Roll) -> Breakdown:
    """Raises whatever the system does, and if what it gives can't be sent."""
    check, outcome = roll.check, roll.outcome
    captions = [
        "Accept the result" if isinstance(choice, Accept) else system.caption(outcome, choice)
        for choice in outcome.choices
    ]
    left = system.left(check, outcome) if outcome.choices else {}
    breakdown = Breakdown(
        str(roll),
        tuple(system.terms(check, outcome, roll.steps)),
        tuple(captions),
        total=system.total(outcome),
        score=system.score(check, outcome),
        spent=tuple(each for each in system.spent(check, outcome).items() if each[1]),
        follow_ups=tuple(system.follow_ups(check, outcome)),
        left=tuple(each for each in left.items() if each[1]),
        band=system._band_of(check, outcome),
    )
    if system._is_third_party:
        if len(data := msgspec.json.encode(breakdown)) > MAX_BREAKDOWN_BYTES:
            raise ValueError(f"its breakdown is over {MAX_BREAKDOWN_BYTES:,} bytes as JSON")
        breakdown = decoder(Breakdown).decode(data)
    return breakdown


def as_html(roll: Roll) -> str:
    """For a notebook: the summary, the dice, and the choices that are open."""
    from html import escape  # Slow to import.

    breakdown = lay_out(roll)
    summary, *lines = str(breakdown).split("\n")
    if breakdown.choices:
        lines.append(printable(f"Choices: {'; '.join(breakdown.choices)}"))
    items = "".join(f"<li>{escape(line.strip())}</li>" for line in lines)
    return f"<p><strong>{escape(summary)}</strong></p><ul>{items}</ul>"


def explanation(roll: Roll) -> list[str]:
    """How the rules read a roll's dice, a sentence at a time."""
    if (system := _reader(roll)) is None:
        return []
    return contained(
        system._kind,
        "explain a roll",
        lambda: [str(each) for each in system.explain(roll.check, roll.outcome, roll.steps)],
        list,
    )


def _reader(roll: Roll) -> AnySystem | None:
    return None if isinstance(roll.outcome, VoidOutcome) else system_of(roll)
