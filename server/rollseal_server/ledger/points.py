"""Hold a kept character's rolls to the points that it has, and take off what they spend.

A player's blind roll is charged all that it may spend, since what it did spend would tell of its
dice. Its reveal settles the difference.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Literal

from rollseal.engine import play
from rollseal.engine.kinds import BaseCheck, BaseChoice
from rollseal.engine.manifest import Field, manifest_of
from rollseal.engine.rolls import Roll, system_of
from rollseal.engine.scoring import spent_on
from rollseal.engine.system import AnySystem, System
from rollseal.errors import CheckError, ChoiceError
from rollseal.ledger.records import RollRecord, Visibility
from rollseal.protocol.requests import RollRequest
from rollseal.wording.text import set_apart
from rollseal_server.ledger.batches import Batch, ticket_id
from rollseal_server.stores.characters import Hold, Roster, Sheet, roster_of, save_roster
from rollseal_server.stores.queries import Seated

_TRIAL_SEED = bytes(32)
_HOLDS_KEPT = 100


def require_for_roll(
    who: Seated, request: RollRequest, system: AnySystem, check: BaseCheck, batch: Batch
) -> None:
    """Refuse a check that could spend more than is left, with no choice at which to stop it."""
    sheet = _roster(who.seat.id, system, batch).rolling_as(request.actor)
    if sheet is None or sheet.is_removed:
        return
    # Where the first step's cost is known, an offer only limits choices, and each is checked.
    is_unattended = _is_unseen(who, request.visibility) or getattr(check, "auto", False)
    limits_only = () if is_unattended else [each.costs for each in manifest_of(system).fields]
    for role in ("costs", "points"):
        for field, name, amount in _amounts(system, check, role):
            if name not in sheet.points or (role == "points" and name in limits_only):
                continue
            if amount > _room(sheet, name, system, role):
                path = ".".join(("check", *field.path))
                raise CheckError(_too_few(sheet, name), reason="points", field=path)


def require_for_choice(step: RollRecord, choice: BaseChoice, batch: Batch) -> None:
    """Refuse a choice that costs more than is left, as when another roll has spent it meanwhile.

    The cost is found by playing the choice on a fixed seed, so no refusal depends on real dice.
    """
    system = system_of(step.roll)
    sheet = _spender(_roster(step.seat.id, system, batch), step, batch)
    if system is None or sheet is None or sheet.is_removed or not sheet.points:
        return
    for name, cost in _cost(play.advance(step.roll, choice, _TRIAL_SEED), step.roll).items():
        if name in sheet.points and cost > _room(sheet, name, system, "costs"):
            raise ChoiceError(_too_few(sheet, name), reason="points", field="choice")


def charge(who: Seated, step: RollRecord, before: Roll | None, batch: Batch) -> None:
    """Take off what a step has cost. `before` is the roll that it continues."""
    system = system_of(step.roll)
    roster = _roster(step.seat.id, system, batch)
    sheet = _spender(roster, step, batch) if before else roster.rolling_as(step.actor)
    if system is None or sheet is None:
        return
    spent = charged = _cost(step.roll, before)
    certain = spent
    if is_unseen := _is_unseen(who, step.visibility):
        certain = _total(system, step.roll.check, "costs")
        charged = certain | _total(system, step.roll.check, "points")
    # Even whether anything is written must not depend on a blind roll's dice.
    changing = [name for name in sheet.points if is_unseen or spent[name]]
    for name in changing:
        balance = sheet.points[name]
        balance.left, balance.seq = balance.left - charged[name], step.seq
        hold = Hold(step.seq, charged[name] - certain[name], charged[name] - spent[name])
        if hold.held or hold.unspent:
            balance.holds = [*balance.holds, hold][-_HOLDS_KEPT:]
    if changing:
        _save(step.table, step.seat.id, roster, batch)


def settle(revealed: RollRecord, batch: Batch) -> None:
    """Give back what a blind roll held and did not spend."""
    seat: str | None = revealed.seat.id
    while seat:
        roster, is_changed = roster_of(seat, batch.queries)[0], False
        for balance in (each for sheet in roster.sheets for each in sheet.points.values()):
            for hold in [each for each in balance.holds if each.seq == revealed.seq]:
                balance.holds.remove(hold)
                balance.left, is_changed = balance.left + hold.unspent, True
        if is_changed:
            _save(revealed.table, seat, roster, batch)
        seat = roster.successor


def _roster(seat: str, system: AnySystem | None, batch: Batch) -> Roster:
    """Most systems have no points, and their rolls cost no query."""
    return roster_of(seat, batch.queries)[0] if system and _has_points(system) else Roster()


@cache
def _has_points(system: AnySystem) -> bool:
    can_spend = type(system).spent is not System.spent
    return can_spend or any(field.points for field in manifest_of(system).fields)


def _spender(roster: Roster, step: RollRecord, batch: Batch) -> Sheet | None:
    """The character of a roll that has begun, who may have been renamed since."""
    if not roster.sheets:
        return None
    first = batch.queries.spent([ticket_id(step.proofs[0].ticket)])
    return roster.rolling_as(step.actor, min((row.seq for row in first), default=step.seq))


def _is_unseen(who: Seated, visibility: Visibility) -> bool:
    return visibility == "blind" and who.role != "gm"


def _save(table: str, seat: str, roster: Roster, batch: Batch) -> None:
    save_roster(table, seat, roster, batch.queries)
    batch.changed.add(table)


def _cost(roll: Roll, before: Roll | None) -> Counter[str]:
    """What a roll's latest step adds to its cost. A choice may give points back."""
    if (spent := spent_on(roll)) is None:
        return Counter()
    cost = Counter(spent)
    cost.subtract(spent_on(before) if before else None)
    return cost


def _amounts(
    system: AnySystem, check: BaseCheck, role: Literal["points", "costs"]
) -> Iterator[tuple[Field, str, int]]:
    """The fields that offer points, or that cost them, each with their name and its number."""
    for field in manifest_of(system).fields:
        if name := getattr(field, role):
            holder = getattr(check, field.path[0]) if field.group else check
            amount = getattr(holder, field.path[-1], None)
            if isinstance(amount, int):
                yield field, name, amount


def _total(system: AnySystem, check: BaseCheck, role: Literal["points", "costs"]) -> Counter[str]:
    total: Counter[str] = Counter()
    for _, name, amount in _amounts(system, check, role):
        total[name] += max(amount, 0)
    return total


def _room(sheet: Sheet, name: str, system: AnySystem, role: Literal["points", "costs"]) -> int:
    """The most that may be offered or spent. Only a field's range lets points fall below 0."""
    ranges = (each.range for each in manifest_of(system).fields if each.points == name)
    lowest = min([0, *(each[0] for each in ranges if each)]) if role == "costs" else 0
    return max(sheet.points[name].left - lowest, 0)


def _too_few(sheet: Sheet, name: str) -> str:
    balance, who = sheet.points[name], f"{set_apart(sheet.name)} has" if sheet.name else "You have"
    held = sum(hold.held for hold in balance.holds)
    ending = f" Blind rolls hold {held} more." if held else ""
    return f"{who} {f'only {balance.left}' if balance.left else 'no'} {name} left.{ending}"
