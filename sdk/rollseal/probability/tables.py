"""Odds laid out for people: the rows that a terminal or a notebook shows."""

import math
from collections.abc import Mapping
from fractions import Fraction
from html import escape
from itertools import accumulate
from typing import Any, NamedTuple

from rollseal.probability.chances import Odds, add_up, are_numbers
from rollseal.wording.text import count, percent, printable, sentence_case

_MAX_ROWS = 40
_FAINT = 1e-4
"""Totals at either end that have less than this chance between them share one row."""


class Row(NamedTuple):
    cells: tuple[str, ...]
    bar: float
    """How long its bar is, from 0 to 1."""


class Table(NamedTuple):
    headings: tuple[str, ...]
    rows: list[Row]


def heading_of(field: str) -> str:
    return sentence_case(field.replace("_", " ").replace("-", " "))


def tables_of(odds: Odds) -> list[Table]:
    """What was asked for. With the total go the bands and the charted fields."""
    charts: Mapping[str, Mapping[Any, Fraction]] = {}
    if odds.of == "total":
        charts = {"result": odds.bands, **odds.charts}
    totals = _numbers(odds) if has_range(odds) else _listed(odds.of, odds.totals)
    tables = [totals, *(_listed(name, chances) for name, chances in charts.items())]
    return [table for table in tables if table.rows]


def remarks_on(odds: Odds) -> list[str]:
    """What the tables don't show."""
    remarks = []
    if has_range(odds):
        name = "total" if odds.of == "total" else f"of the {odds.of.replace('_', ' ')}"
        remarks.append(f"The average {name} is {float(odds.mean or 0):,.2f}.")
    if odds.success is not None:
        remarks.append(f"The chance of success is {percent(odds.success)}.")
    if odds.void:
        remarks.append(f"The chance of a void roll is {percent(odds.void)}.")
    if odds.cut:
        left_out = f"{float(odds.cut):.0e}"
        remarks.append(f"The longest runs of dice were left out, with a chance of {left_out}.")
    return remarks


def summary(odds: Odds) -> str:
    """One short line."""
    facts = [count(len(odds.totals), "value")]
    if has_range(odds):
        facts = [_span(sorted(odds.totals)), f"mean {float(odds.mean or 0):.4g}"]
    if odds.success is not None:
        facts.append(f"success {percent(odds.success)}")
    if odds.void:
        facts.append(f"void {percent(odds.void)}")
    return printable(f"{odds.of}: {', '.join(facts)}")


def as_html(odds: Odds) -> str:
    tables = "".join(map(_table_as_html, tables_of(odds)))
    side_by_side = "display: flex; flex-wrap: wrap; gap: 0 2em; align-items: start"
    return f'<div style="{side_by_side}">{tables}</div><p>{escape(" ".join(remarks_on(odds)))}</p>'


def _table_as_html(table: Table) -> str:
    def cells(tag: str, texts: tuple[str, ...]) -> str:
        return "".join(f"<{tag}>{escape(printable(text))}</{tag}>" for text in texts)

    bar = '<td><div style="width: {:.2f}em; height: 0.8em; background: #5b8fd6"></div></td>'
    rows = (f"<tr>{cells('td', row.cells)}{bar.format(row.bar * 8)}</tr>" for row in table.rows)
    head = f"<thead><tr>{cells('th', (*table.headings, ''))}</tr></thead>"
    return f'<table style="margin: 0">{head}<tbody>{"".join(rows)}</tbody></table>'


def has_range(odds: Odds) -> bool:
    """Whether the totals are quantities, which true and false are not."""
    has_switches = any(isinstance(total, bool) for total in odds.totals)
    return bool(odds.totals) and are_numbers(odds.totals) and not has_switches


def _numbers(odds: Odds) -> Table:
    groups = _groups(odds.totals)
    chances = [add_up(odds.totals[total] for total in group) for group in groups]
    or_more, tallest = list(accumulate(chances[::-1]))[::-1], max(chances)
    rows = [
        Row((_span(group), percent(chance), percent(at_least)), float(chance / tallest))
        for group, chance, at_least in zip(groups, chances, or_more, strict=True)
    ]
    return Table((heading_of(odds.of), "Chance", "At least"), rows)


def _listed(name: str, chances: Mapping[Any, Fraction]) -> Table:
    """A row for each of the likeliest values, and one for the rest unless they are too faint."""
    likeliest = sorted(chances, key=lambda value: -float(chances[value]))[:_MAX_ROWS]
    shown = {value for value in likeliest if chances[value] >= _FAINT}
    rows = [(str(value), chance) for value, chance in chances.items() if value in shown]
    if (rest := add_up(p for value, p in chances.items() if value not in shown)) >= _FAINT:
        rows.append((count(len(chances) - len(shown), "other"), rest))
    headings = (heading_of(name), "Chance")
    return Table(headings, [Row((value, percent(p)), float(p)) for value, p in rows])


def _groups(totals: Mapping[int | float, Fraction]) -> list[list[int | float]]:
    ordered = sorted(totals)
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
