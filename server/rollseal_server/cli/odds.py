"""`rollseal odds`."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Annotated, Any

import typer
from msgspec.structs import asdict

from rollseal import Check, Formula, InputError, Odds, RollsealError, TooComplexError
from rollseal.engine.checks import admit
from rollseal.engine.endings import Deadline
from rollseal.engine.odds import odds_by
from rollseal.inputs.validation import show
from rollseal.probability.tables import has_range, heading_of, remarks_on, tables_of
from rollseal.protocol.replies import OddsReply
from rollseal.wording.text import percent, printable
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
        _compare(_rows(read, _combinations(vary), of), as_csv, as_json)
    elif as_csv:
        [(_, odds)] = _rows(read, [{}], of)
        say_csv([odds.of, "chance"], odds.floats().items())
    else:
        _chart_each(read, of, as_json)


odds_app = app_by_kind(
    _odds, "Chart the exact odds of a formula or a game system's check.", may_vary=True
)


def _chart_each(read: Varied, of: str | None, as_json: bool) -> None:
    asked = read({})
    distinct = [each for index, each in enumerate(asked) if each not in asked[:index]]
    deadline = Deadline()
    for each, odds in [(each, _odds_of(each.check, of, deadline)) for each in distinct]:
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
    if slip := re.fullmatch(r"([0-9]+) *(?:[-–:]|to|\.{3}) *([0-9]+)", item):
        raise InputError(f"--vary has {show(item)}. For a range, write {slip[1]}..{slip[2]}.")
    if not (ends := _RANGE.fullmatch(item) or _RANGE.fullmatch(f"{item}..{item}")):
        return [item]
    first, last = map(int, ends.groups())
    step = 1 if first <= last else -1
    return [*range(first, last + step, step)[: _MAX_ROWS + 1]]


def _odds_of(check: Check, of: str | None, deadline: Deadline) -> Odds:
    return odds_by(admit(check), check, of, deadline=deadline)


def _rows(read: Varied, table: list[dict[str, int | str]], of: str | None) -> list[_Row]:
    """The whole table is one question, with one deadline."""
    deadline, rows = Deadline(), list[_Row]()
    for values in table:
        try:
            first, *others = read({name: str(value) for name, value in values.items()})
            if any(each.check != first.check for each in others):
                raise InputError("A table is for one roll, and this text has several.")
            rows.append((values, _odds_of(first.check, of, deadline)))
        except RollsealError as error:
            where = ", ".join(f"{name}={value}" for name, value in values.items())
            if rows and isinstance(error, TooComplexError):
                raise TooComplexError(
                    f"This table would take too long: it got through {len(rows):,} of its "
                    f"{len(table):,} rows, and stopped at {where}. Give fewer or smaller values."
                ) from None
            if values:
                error.args = (f"With {where}: {error}",)
            raise
    return rows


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
        _say_columns(list(map(heading_of, headings)), cells)


def _say_columns(headings: list[str], columns: Sequence[Sequence[object]]) -> None:
    """A line for each row however wide it is, since a folded table can't be read down."""
    padded = []
    for heading, column in zip(headings, columns, strict=True):
        cells = [printable(str(cell)) for cell in (heading, *column)]
        width = max(map(len, cells))
        padded.append([cell.ljust(width) for cell in cells])
    top, *lines = ("  ".join(row).rstrip() for row in zip(*padded, strict=True))
    say(top, "bold")
    for line in lines:
        say(line)


def _chances(every: list[Odds], *, with_bands: bool) -> dict[str, list[float]]:
    """A column for success, for each value that is no number, and for void rolls."""
    columns: dict[str, list[float]] = {}
    if any(odds.success is not None for odds in every):
        columns["success"] = [float(odds.success or 0) for odds in every]
    if any(odds.totals and not has_range(odds) for odds in every):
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
        return [float(odds.mean or 0) if has_range(odds) else None for odds in column]

    spreads = [odds.stdev if has_range(odds) else None for odds in every]
    columns = {f"mean {every[0].of}": means(every), "stdev": spreads}
    for name in every[0].charts:
        columns[f"mean {name}"] = means([Odds(totals=odds.charts.get(name, {})) for odds in every])
    return {name: column for name, column in columns.items() if set(column) != {None}}


def _two_places(number: float | None) -> str:
    return "" if number is None else f"{number:,.2f}"
