"""A roll, an entry or an error as a chat message, in which users' text stays text."""

import re
from bisect import bisect_right
from string import digits
from urllib.parse import quote

from msgspec.structs import replace

from rollseal.client.entries import Entry, Rolled
from rollseal.display.breakdowns import Breakdown
from rollseal.engine.display import lay_out
from rollseal.engine.rolls import Roll
from rollseal.errors import InputError, RollsealError
from rollseal.inputs.validation import show
from rollseal.ledger.records import RollRecord, roll_shown
from rollseal.wording.text import decimal, printable

_MARKUP = re.compile(r"[\\`*_~|\[\]<>#&]|^[-+]")
_LIST_NUMBER = re.compile(r"^\d+(?=[.)](?: |$))")
# Chats find mentions and addresses even after a backslash, but not across an invisible space.
_LIVE = re.compile(r"@|:(?=//)|(?<=\w)\.(?=[^\W\d])")
_SPACE = "\u200b"

_LEAST_ROOM = 200
_SHORTEST_LINE = 60


def to_markdown(
    shown: Roll | Rolled | Entry | RollsealError, *, link: str = "", limit: int = 2000
) -> str:
    """Write a message of at most `limit` characters, which mentions nobody and links to `link`.

    Where there is too much, the middles of lines go first, and then the last lines.
    """
    if not isinstance(shown, Roll | Rolled | Entry | RollsealError):
        kinds = "a Roll, a Rolled, an Entry or a RollsealError"
        raise InputError(f"shown is a {type(shown).__name__}, but must be {kinds}.")
    if not isinstance(link, str):
        raise InputError(f"link is {show(link)}, but must be an address.")
    anchor = f"[Verify](<{quote(link, safe=':/?#[]&=%+')}>)" if link else ""
    least = _LEAST_ROOM + len(anchor)
    if not (isinstance(limit, int) and limit >= least):
        raise InputError(f"limit is {show(limit)}, but must be at least {least}.")
    room = limit - len(f" · {anchor}")
    if isinstance(shown, RollsealError):
        return f"{_code_block(_complaint(shown), room)}\n{anchor}".rstrip()
    headline, notes = _headline_and_notes(shown, room * 3 // 4)
    bullets = _bullets(notes, room - _length(headline))
    return f"{headline} · {anchor}{bullets}" if anchor else headline + bullets


def _complaint(error: RollsealError) -> str:
    if not error.readings:
        return str(error) if error.column else error.plain
    readings = (printable(f"{each.formula}  ({each.meaning})") for each in error.readings)
    numbered = (f"{number}. {each}" for number, each in enumerate(readings, 1))
    return "\n".join([f"{error.plain} Which do you mean?", *numbered])


def _headline_and_notes(shown: Roll | Rolled | Entry, room: int) -> tuple[str, list[str]]:
    if isinstance(shown, Roll):
        return _laid_out("", lay_out(shown), room)
    record = shown.record
    if isinstance(shown, Rolled) and isinstance(record, RollRecord) and record.actor.strip():
        # A bot has one seat for all its users, so its own rolls go by the character.
        record = replace(record, seat=replace(record.seat, name=record.actor), actor="")
    marks = [str(shown.cut)] if shown.cut and shown.cut.needs_mark else []
    if not (opened := roll_shown(record)):
        return _fitted(str(shown), room), marks
    breakdown = lay_out(opened.roll)
    headline, notes = _laid_out(str(record).removesuffix(breakdown.summary), breakdown, room)
    return headline, marks + notes


def _laid_out(preamble: str, breakdown: Breakdown, room: int) -> tuple[str, list[str]]:
    lead = f"{_fitted(preamble, room // 3)} " if preamble else ""
    summary = _fitted(breakdown.summary, room - _length(f"{lead}****"))
    notes = str(breakdown).split("\n")[1:]
    if summary != _escaped(breakdown.summary) and breakdown.total is not None:
        notes.insert(0, f"Total: {decimal(breakdown.total)}")
    return f"{lead}**{summary}**", notes


def _bullets(notes: list[str], room: int) -> str:
    room -= len(f"\n- … and {len(notes):,} more")
    bullets = ""
    for done, note in enumerate(notes):
        free, waiting = room - _length(bullets), len(notes) - done
        share = min(max(free // waiting, _SHORTEST_LINE), free)
        if share < min(_SHORTEST_LINE, _length(f"\n- {_escaped(note)}")):
            return f"{bullets}\n- … and {waiting:,} more"
        bullets += "\n- " + _fitted(note, share - len("\n- "))
    return bullets


def _code_block(message: str, room: int) -> str:
    """A message as a code block, since the line that points at a fault needs a fixed width."""
    text = "\n".join(map(printable, message.split("\n")))
    text = text.replace("`", "'").replace("@", f"@{_SPACE}")
    room -= len("```\n…\n```")
    kept = bisect_right(range(1, len(text) + 1), room, key=lambda end: _length(text[:end]))
    return f"```\n{text[:kept]}{'…' if text[kept:] else ''}\n```"


def _fitted(text: str, room: int) -> str:
    """Text that is escaped and fits the room. It loses its middle, since totals come at the end."""

    def ends(kept: int) -> str:
        # A part of a number would read as another number.
        head, tail = text[:kept].rstrip(digits), text[len(text) - kept :].lstrip(digits)
        return _escaped(f"{head}…{tail}")

    if _length(whole := _escaped(text)) <= room:
        return whole
    return ends(bisect_right(range(1, len(text) // 2), room, key=lambda kept: _length(ends(kept))))


def _escaped(text: str) -> str:
    inert = _LIVE.sub(rf"\g<0>{_SPACE}", printable(text).strip())
    return _LIST_NUMBER.sub(r"\g<0>\\", _MARKUP.sub(r"\\\g<0>", inert))


def _length(text: str) -> int:
    """A text's length in UTF-16, where an emoji is two, since some chats count that way."""
    return len(text.encode("utf-16-le")) // 2
