"""`rollseal odds`."""

import math
from collections.abc import Mapping
from fractions import Fraction
from itertools import accumulate
from typing import Any

from msgspec.structs import asdict

import rollseal
from rollseal import Formula, Odds
from rollseal.probability.chances import add_up
from rollseal.protocol import OddsReply
from rollseal.wording.text import percent
from rollseal_server.cli.checks import Reader, app_by_kind
from rollseal_server.cli.options import Json
from rollseal_server.cli.output import say, say_json, say_table

_WIDTH = 32
_MAX_ROWS = 40
_FAINT = 1e-4
"""Totals at either end that have less than this chance between them share one row."""


def _odds(read: Reader, *, as_json: Json = False) -> None:
    asked = read(None)
    distinct = [each for index, each in enumerate(asked) if each not in asked[:index]]
    for each, odds in [(each, rollseal.odds(each.check)) for each in distinct]:
        if as_json:
            fields = asdict(OddsReply.of(0, odds))
            say_json({name: value for name, value in fields.items() if name != "id"})
            continue
        if len(distinct) > 1 and isinstance(each.check, Formula):
            say()
            say(": ".join(filter(None, [each.label, each.check.formula])), "bold")
        _chart(odds)


odds_app = app_by_kind(_odds, "Chart the exact odds of a formula or a game system's check.")


def _bar(share: float | Fraction) -> str:
    whole, eighths = divmod(round(share * _WIDTH * 8), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()


def _chart(odds: Odds) -> None:
    if (mean := odds.mean) is not None:
        rows = [(group, add_up(odds.totals[t] for t in group)) for group in _groups(odds.totals)]
        tallest = max(chance for _, chance in rows)
        say_table(
            ["Total", "Chance", "At least", ""],
            (
                (
                    _span(group),
                    percent(chance),
                    percent(odds.at_least(group[0])),
                    _bar(chance / tallest),
                )
                for group, chance in rows
            ),
        )
        say(f"The average is {float(mean):,.2f}.", "bold")
    charts: dict[str, Mapping[Any, Fraction]] = {
        "Result": odds.bands,
        "Victory points": odds.victory_points,
    }
    for heading, chances in charts.items():
        if likely := [(key, float(chance)) for key, chance in chances.items() if chance >= _FAINT]:
            say()
            say_table([heading, "Chance", ""], ((key, percent(c), _bar(c)) for key, c in likely))
    if odds.success is not None:
        say(f"The chance of success is {percent(odds.success)}.", "bold")
    if odds.void:
        say(f"The chance of a void roll is {percent(odds.void)}.")
    if odds.cut:
        say(f"The longest runs of dice were left out, with a chance of {float(odds.cut):.0e}.")


def _groups(totals: Mapping[int | float, Fraction]) -> list[list[int | float]]:
    ordered = list(totals)
    if len(ordered) <= _MAX_ROWS:
        return [[total] for total in ordered]
    start, stop = _faint(totals, ordered), len(ordered) - _faint(totals, ordered[::-1])
    middle = ordered[start:stop]
    size = max(math.ceil(len(middle) / _MAX_ROWS), 1)
    groups = [middle[index : index + size] for index in range(0, len(middle), size)]
    return [group for group in (ordered[:start], *groups, ordered[stop:]) if group]


def _faint(totals: Mapping[int | float, Fraction], ordered: list[int | float]) -> int:
    so_far = accumulate(float(totals[total]) for total in ordered)
    return min(sum(chance < _FAINT for chance in so_far), len(ordered) // 2)


def _span(group: list[int | float]) -> str:
    ends = [
        str(total) if isinstance(total, int) else f"{total:.6g}" for total in (group[0], group[-1])
    ]
    return " to ".join(ends) if group[1:] else ends[0]
