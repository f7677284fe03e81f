"""Small pieces of the sentences that people read."""

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import SupportsFloat
from unicodedata import category, normalize

# Controls, line breaks, and the marks that reverse the direction of what follows them.
UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_BREAKS = "\t\n\v\f\r\x85\u2028\u2029"

# Unicode's default-ignorable characters, and the blank of Braille.
INVISIBLE = re.compile(
    r"[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    r"\u2060-\u206f\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    r"\U0001bca0-\U0001bca3\U0001d159\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
_BLANKS = re.compile(rf"(?:\s|{INVISIBLE.pattern}){{2,}}")
QUOTES = re.compile(r'["«»\u02ba\u02ee\u201c-\u201f\u2033\u2036\u275d\u275e\u301d-\u301f\uff02]')
_MERE_WORDS = re.compile(r"(?!.*d\d)(?:[^\W_]|[ '’,!?&-])*", re.IGNORECASE)
_HALF_UP = Context(prec=30, rounding=ROUND_HALF_UP)


def printable(text: str) -> str:
    """Put users' text on one line, with nothing left in it that a terminal would obey."""
    if text.isprintable():
        return text
    return UNSAFE.sub(lambda found: " " if found[0] in _BREAKS else "\ufffd", text)


def visible(text: str, in_their_place: str = "") -> str:
    """Text without the characters that can't be seen."""
    shown = INVISIBLE.sub(in_their_place, text)
    return "".join(in_their_place if category(each) == "Cf" else each for each in shown)


def compact(text: str) -> str:
    """Users' text with no run of blanks, which could push what follows it out of sight."""
    return _BLANKS.sub(" ", printable(text)).strip()


def name_key(name: str) -> str:
    """What all spellings of one character's name share, whatever their case and spacing."""
    return compact(normalize("NFKC", INVISIBLE.sub("", name))).lower()


def quoted(typed: str, longest: int = 200) -> str:
    """Users' text in quotes that it can't close."""
    text = QUOTES.sub("'", compact(typed))
    return f"“{text[:longest]}{'…' if text[longest:] else ''}”"


def set_apart(typed: str) -> str:
    """A name or a label, in quotes if it could be taken for a part of the sentence around it."""
    return compact(typed) if _MERE_WORDS.fullmatch(typed) else quoted(typed)


def count(number: int, one: str, many: str | None = None) -> str:
    return f"1 {one}" if number == 1 else f"{number:,} {many or one + 's'}"


def listing(items: Iterable[object], last: str = "and") -> str:
    *head, tail = map(str, items)
    return f"{', '.join(head)} {last} {tail}" if head else tail


def decimal(number: float) -> str:
    """A number for people: to four decimals, or to as many more as show that it isn't whole."""
    if number % 1 == 0:
        return str(int(number))
    for places in range(4, 13):
        if "." in (text := _rounded(number, places).rstrip("0").rstrip(".")):
            return text
    return str(round(number))


def percent(chance: SupportsFloat) -> str:
    """Write a probability without ever rounding it to an impossibility or a certainty."""
    share = float(chance) * 100
    if chance in (0, 1):
        return f"{share:.0f}%"
    if share < 0.01:
        return "under 0.01%"
    if share > 99.9:
        return "over 99.9%"
    return f"{_rounded(share, 2 if share < 1 else 1)}%"


def _rounded(number: float, places: int) -> str:
    """Halves go up, as people and JavaScript have it: one in sixteen is 6.3%."""
    return f"{Decimal(number).quantize(Decimal(f'1e-{places}'), context=_HALF_UP):f}"


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]
