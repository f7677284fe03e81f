"""`rollseal odds`."""

import math
import re
from collections.abc import Mapping
from itertools import product
from typing import Annotated, Any

import typer
from msgspec.structs import asdict

import rollseal
from rollseal import Formula, InputError, Odds, RollsealError
from rollseal.inputs.validation import show
from rollseal.probability.tables import heading_of, remarks_on, tables_of
from rollseal.protocol import OddsReply
from rollseal.wording.text import percent
from rollseal_server.cli.checks import Varied, app_by_kind
from rollseal_server.cli.options import Json
from rollseal_server.cli.output import say, say_csv, say_json, say_table

_WIDTH = 32
_MAX_ROWS = 1_000
_RANGE = re.compile(r"([-+]?[0-9]{1,15}) *\.\. *([-+]?[0-9]{1,15})")

_Row = tuple[dict[str, Any], Odds]
"""The values of what is varied, and the odds with them."""


def _odds(
    read: Varied,
    *,
    of: Annotated[
        str | None,
        typer.Option(metavar="FIELD", help="A field of the outcome, in place of the total."),
    ] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUES",
            help="Make a table over a flag or an @ name, such as skill=1..8 or "
            "difficulty=easy,tough. May be repeated.",
        ),
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Write a spreadsheet.")] = False,
    as_json: Json = False,
) -> None:
    if as_csv and as_json:
        raise InputError("Give --csv or --json, and not both.")
    of = of and of.replace("-", "_")
    if vary:
        _compare([_row(read, values, of) for values in _combinations(vary)], as_csv, as_json)
    elif as_csv:
        _, odds = _row(read, {}, of)
        say_csv([odds.of, "chance"], odds.floats().items())
    else:
        _chart_each(read, of, as_json)


odds_app = app_by_kind(
    _odds, "Chart the exact odds of a formula or a game system's check.", may_vary=True
)


def _chart_each(read: Varied, of: str | None, as_json: bool) -> None:
    asked = read({})
    distinct = [each for index, each in enumerate(asked) if each not in asked[:index]]
    for each, odds in [(each, rollseal.odds(each.check, of=of)) for each in distinct]:
        if as_json:
            say_json(_fields(odds))
            continue
        if len(distinct) > 1 and isinstance(each.check, Formula):
            say()
            say(": ".join(filter(None, [each.label, each.check.formula])), "bold")
        for index, table in enumerate(tables_of(odds)):
            if index:
                say()
            say_table([*table.headings, ""], ((*row.cells, _bar(row.bar)) for row in table.rows))
        for remark in remarks_on(odds):
            say(remark, "bold")


def _bar(share: float) -> str:
    whole, eighths = divmod(round(share * _WIDTH * 8), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()


def _fields(odds: Odds) -> dict[str, Any]:
    return {name: value for name, value in asdict(OddsReply.of(0, odds)).items() if name != "id"}


def _combinations(vary: list[str]) -> list[dict[str, int | str]]:
    """Every way to take one value for each name. The last name changes fastest."""
    varied: dict[str, list[int | str]] = {}
    for text in vary:
        name, _, values = text.partition("=")
        if (name := name.strip().lstrip("-@")) in varied:
            raise InputError(f"--vary names {show(name)} twice. Put commas between its values.")
        varied[name] = []
        for item in filter(None, map(str.strip, values.split(","))):
            varied[name] += _values(item)
            if math.prod(map(len, varied.values())) > _MAX_ROWS:
                raise InputError(f"--vary asks for over {_MAX_ROWS:,} rows. Give fewer values.")
        if not (name and varied[name]):
            raise InputError(
                f"--vary is {show(text)}, but must be NAME=VALUES, "
                "such as skill=1..8 or difficulty=easy,tough."
            )
    return [dict(zip(varied, values, strict=True)) for values in product(*varied.values())]


def _values(item: str) -> list[int | str]:
    """A range is only spelt out as far as shows that it is too long."""
    if not (ends := _RANGE.fullmatch(item) or _RANGE.fullmatch(f"{item}..{item}")):
        return [item]
    first, last = map(int, ends.groups())
    step = 1 if first <= last else -1
    return [*range(first, last + step, step)[: _MAX_ROWS + 1]]


def _row(read: Varied, values: Mapping[str, int | str], of: str | None) -> _Row:
    try:
        first, *others = read({name: str(value) for name, value in values.items()})
        if any(each.check != first.check for each in others):
            raise InputError("A table is for one roll, and this text has several.")
        return dict(values), rollseal.odds(first.check, of=of)
    except RollsealError as error:
        if values:
            where = ", ".join(f"{name}={value}" for name, value in values.items())
            error.args = (f"With {where}: {error}",)
        raise


def _compare(rows: list[_Row], as_csv: bool, as_json: bool) -> None:
    if as_json:
        for values, odds in rows:
            say_json({"vary": values, **_fields(odds)})
        return
    every = [odds for _, odds in rows]
    chances, numbers = _chances(every, with_bands=as_csv), _numbers(every)
    varied = {name: [values[name] for values, _ in rows] for name in rows[0][0]}
    if as_csv:
        columns = [*varied.items(), *chances.items(), *numbers.items()]
    else:
        columns = [
            *varied.items(),
            *((name, [percent(each) for each in column]) for name, column in chances.items()),
            *((name, list(map(_two_places, column))) for name, column in numbers.items()),
        ]
    headings, cells = zip(*columns, strict=True)
    if as_csv:
        say_csv(headings, zip(*cells, strict=True))
    else:
        say_table([heading_of(each) for each in headings], zip(*cells, strict=True))


def _chances(every: list[Odds], *, with_bands: bool) -> dict[str, list[float]]:
    """A column for success, for each value that is no number, and for void rolls."""
    columns: dict[str, list[float]] = {}
    if any(odds.success is not None for odds in every):
        columns["success"] = [float(odds.success or 0) for odds in every]
    if any(odds.totals and odds.mean is None for odds in every):
        columns |= _by_value(every[0].of, [odds.totals for odds in every])
    elif with_bands or not columns:  # Beside the chance of success, they would overfill a terminal.
        columns |= _by_value("band", [odds.bands for odds in every])
    if any(odds.void for odds in every):
        columns["void"] = [float(odds.void) for odds in every]
    return columns


def _by_value(name: str, rows: list[Mapping[Any, Any]]) -> dict[str, list[float]]:
    values = dict.fromkeys(value for chances in rows for value in chances)
    return {f"{name} {value}": [float(row.get(value, 0)) for row in rows] for value in values}


def _numbers(every: list[Odds]) -> dict[str, list[float | None]]:
    def means(column: list[Odds]) -> list[float | None]:
        return [None if (mean := odds.mean) is None else float(mean) for odds in column]

    columns = {f"mean {every[0].of}": means(every), "stdev": [odds.stdev for odds in every]}
    for name in every[0].charts:
        columns[f"mean {name}"] = means([Odds(totals=odds.charts.get(name, {})) for odds in every])
    return {name: column for name, column in columns.items() if set(column) != {None}}


def _two_places(number: float | None) -> str:
    return "" if number is None else f"{number:,.2f}"
