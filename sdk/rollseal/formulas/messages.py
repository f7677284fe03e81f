"""Find the formulas in a chat message or a macro: its lines, repeats and inline rolls."""

import html
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rollseal.errors import CheckError
from rollseal.formulas.dialects.everyday import FULL_WIDTH
from rollseal.formulas.dialects.scanner import token
from rollseal.formulas.secrecy import asks_for_secrecy
from rollseal.wording.text import compact, quoted

Audience = Literal["public", "gm", "blind"]

_AUDIENCES: dict[str, Audience] = {
    **dict.fromkeys(("gmroll", "gmr", "gr"), "gm"),
    **dict.fromkeys(("blindroll", "broll", "br"), "blind"),
    **dict.fromkeys(("publicroll", "pr"), "public"),
}
_BLANKS = [0xA0, *range(0x2000, 0x200C), 0x200E, 0x200F, 0x202F, 0x205F, 0x2060, 0x3000, 0xFEFF]
_PLAIN_CHARACTERS = FULL_WIDTH | dict.fromkeys(_BLANKS, ord(" "))
_ROLL = token(
    r"\s*+(?:[/!](?P<name>gmroll|gmr|gr|blindroll|broll|br|publicroll|pr|roll|r)"
    r"(?![a-ce-z])|!(?:rr|multiroll)\s++(?P<times>[0-9]{1,9})\s)"
)
_INLINE_COMMAND = token(rf"\[\[{_ROLL.pattern}")
_WHISPER = token(r"\s*+/(w|whisper|sr|selfroll)\b")
_TO_THE_GM = token(r'\s++(gm(?!\w)|["“]gm["”]|\[gm\])')
_CHAT = token(r"\s*+/(em|me|emote|emas|as|desc|ooc|ic|direct)\b")
_OTHER_COMMAND = token(r"\s*+([/!][a-z]|#[a-z])")
_MORE_FIELDS = token(r"\s{0,200}+\{\{")
_REPEAT = token(r"\s*+([0-9]{1,9})\s*+#(?=\s*+[-+({\[]*+[0-9]*+\s?[dwk][0-9%f(])")
_CAPTION = re.compile(r"\s*+([^\W\d_][^:\[\]{}#@]{0,99}+):")
_DICE = re.compile(
    r"(?<![^\W\d_])[dwkt\u0434\u043a\uff44][\d%]|\d\s?[d\uff44](?![a-z])|(?<![a-z])df(ate)?\b", re.I
)
_STARTS_A_FORMULA = re.compile(r"\s*+([-+(\[{@]|\d|[dwk][\d%f(]|[a-z]++\(|\?\{|%\{)", re.I)
_ENTITY = re.compile(r"&#?\w{1,8};?")
_BRACKET = re.compile(rf"[\[\]{{}}()\n;]|{_ENTITY.pattern}(?<=;)")
"""Finds what opens, closes or ends a part. An entity is matched only to pass over its ";"."""
_OPERATOR_AFTER = token(r"\s{0,200}+([-+*%−–×÷]|/(?![a-z/]))")
_OPERATOR_BEFORE = ("+", "*", "/", "-")
_WORD_OR_FIELD = re.compile(r"[^\W\d_]{2}|\{\{|&\{template")
_NAMES_AND_LABELS = re.compile(r"[@%?]\{[^{}]*+\}|&\{(?!template)[^{}]*+\}|@[\w.-]++|\[[^\[\]]*+\]")
_MARKUP = re.compile(r"[@%?&]\{[^{}]*+\}|<[^<>]*+>|[{}*`_|~]")
_TITLE = token(r"\{\{\s*+(?:name|rname|title)\s*+=([^{}\[\]]*+)\}\}")
_FIELD = re.compile(r"\{\{([^{}=\[\]]*+)=(?:(?!\}\}|\{\{).)*+\Z", re.DOTALL)


class Piece(NamedTuple):
    """Where one formula stands in a message, and what the message says of it."""

    start: int
    end: int
    audience: Audience | None
    label: str = ""
    times: int = 1
    shows: str | None = None
    """The dialect that its command belongs to, if only one has it."""
    is_inline: bool = False


def plain_form(message: str) -> str:
    """A message with each full-width sign and odd space as on a keyboard. Its length is kept."""
    return message.translate(_PLAIN_CHARACTERS)


def unescaped(text: str) -> str:
    """A text with its entities decoded. `html.unescape` alone fails on thousands of digits."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def pieces_of(written: str) -> Iterator[Piece]:
    message, goes_on = plain_form(written), False
    audience: Audience | None = None
    for start, end in _parts(message):
        if not (part := message[start:end].strip()):
            continue
        audience, after_whisper = audience if goes_on else None, start
        if whisper := _WHISPER.match(message, start, end):
            after_whisper, audience = _after_whisper(message, whisper, end), "gm"
        if command := _ROLL.match(message, after_whisper, end):
            audience = _audience(command) or audience
        if audience in (None, "public") and asks_for_secrecy(_INLINE_COMMAND.sub("", part)):
            raise _refusal("A command for a secret roll must come first on its line.", start)
        start = after_whisper
        # Secrecy holds for the rest of its line, and for the next if that is what it introduces.
        goes_on = message[end : end + 1] == ";" or message[start:end].rstrip()[-1:] in ("", ":")
        if command:
            shows = "avrae" if "!" in command[0] else None
            times = int(command["times"] or 1)
            yield _formula(message, command.end(), end, audience, times)._replace(shows=shows)
        elif chat := _CHAT.match(message, start, end):
            yield from _inline_rolls(message, chat.end(), end, audience)
        elif _OTHER_COMMAND.match(message, start, end):
            word = quoted(message[start:end].split()[0], 40)
            raise _refusal(f"{word} is a command or a macro that Rollseal doesn't have.", start)
        elif _is_a_formula(message[start:end]):
            yield _formula(message, start, end, audience)
        else:
            yield from _inline_rolls(message, start, end, audience)


def _parts(message: str) -> Iterator[tuple[int, int]]:
    """Each line, and each part of one after a ";". Neither ends within brackets or a sum."""
    start = depth = 0
    for found in _BRACKET.finditer(message):
        sign, after = found[0], found.end()
        depth = max(depth + (sign in "[{(") - (sign in "]})"), 0)
        if sign == "\n":
            starts_anew = (
                message.startswith(("/", "!"), after) and message[after + 1 :][:1].isalpha()
            )
            is_open = depth or _MORE_FIELDS.match(message, after)
            if (is_open or _is_in_a_sum(message, start, found.start())) and not starts_anew:
                continue
        elif sign != ";" or depth or not _starts_a_roll(message, after):
            continue
        yield start, found.start()
        start, depth = after, 0
    yield start, len(message)


def _is_in_a_sum(message: str, start: int, line_end: int) -> bool:
    line = message[max(start, line_end - 200) : line_end].rstrip()
    has_operator = line.endswith(_OPERATOR_BEFORE) or _OPERATOR_AFTER.match(message, line_end)
    return bool(has_operator and _DICE.search(line) and not line.endswith(("]]", "}}", "**")))


def _starts_a_roll(message: str, at: int) -> bool:
    """Whether what follows a ";" is another roll, and not more of a comment."""
    rest = message[at : at + 200].partition(";")[0].partition("\n")[0]
    is_command = _ROLL.match(rest) or _WHISPER.match(rest)
    return not rest.strip() or bool(is_command or _DICE.search(rest))


def _audience(command: re.Match[str]) -> Audience | None:
    return _AUDIENCES.get((command["name"] or "").lower())


def _after_whisper(message: str, whisper: re.Match[str], end: int) -> int:
    if whisper[1].lower().startswith("w") and (gm := _TO_THE_GM.match(message, whisper.end(), end)):
        return gm.end()
    reason = "A roll can be kept to the GMs, with /gmroll or /w gm, but not to anyone else."
    raise _refusal(reason, whisper.start(1) - 1)


def _is_a_formula(part: str) -> bool:
    """Whether it is one formula, and not words with or without inline rolls among them."""
    spans = list(_inline_spans(part, 0, len(part)))
    if not spans:
        is_template = "{{" in part and "=" in part
        words = _NAMES_AND_LABELS.sub("", part).strip()
        is_name = bool(part.strip()) and not words and "@" in part
        looks_so = _DICE.search(words) or (words and _STARTS_A_FORMULA.match(part))
        return not is_template and bool(is_name or looks_so)
    edges = [0, *(edge for span in spans for edge in span), len(part)]
    between = "".join(part[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
    around = _NAMES_AND_LABELS.sub("", between)
    if _DICE.search(around) and _STARTS_A_FORMULA.match(part) and "{{" not in around:
        return True
    return not _WORD_OR_FIELD.search(around) and any(sign in around for sign in "+-*d{")


def _formula(
    message: str, start: int, end: int, audience: Audience | None, times: int = 1
) -> Piece:
    label = ""
    if (caption := _CAPTION.match(message, start, end)) and not _DICE.search(caption[1]):
        label, start = caption[1], caption.end()
    if times == 1 and (repeat := _REPEAT.match(message, start, end)):
        times, start = int(repeat[1]), repeat.end()
    return Piece(start, end, audience, compact(label), times)


def _inline_rolls(message: str, start: int, end: int, audience: Audience | None) -> Iterator[Piece]:
    title = _TITLE.search(message, start, end)
    spans, after_last = list(_inline_spans(message, start, end)), start
    for first, last in spans:
        field = _FIELD.search(message, max(start, first - 300), first)
        words = field[1] if field else message[after_last:first]
        if not field and len(spans) == 1:
            words += f" {message[last:end]}"
        parts = [_plain_words(each) for each in (title[1] if title else "", words)]
        label = ": ".join(dict.fromkeys(filter(None, parts)))
        command = _ROLL.match(message, first + 2, last - 2)
        is_foundry = command or re.search(r"@(?!\{)", message[first:last])
        own = command and _audience(command)
        yield Piece(
            command.end() if command else first + 2,
            last - 2,
            (audience or own) if own == "public" else (own or audience),
            label,
            shows="foundry" if is_foundry else None,
            is_inline=True,
        )
        after_last = last


def _inline_spans(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Each outermost [[...]], with its brackets. Labels and other inline rolls may be inside."""
    while (first := text.find("[[", start, end)) >= 0:
        depth = 0
        for bracket in _BRACKET.finditer(text, first, end):
            depth += (bracket[0] == "[") - (bracket[0] == "]")
            if not depth:
                break
        if depth or text[bracket.start() - 1] != "]":
            raise _refusal('This "[[" is never closed by "]]".', first)
        yield first, (start := bracket.end())


def _plain_words(text: str) -> str:
    return compact(_MARKUP.sub(" ", unescaped(text))).lstrip(" .,:;!=-)").rstrip(" .,:;!=-(")


def _refusal(message: str, at: int) -> CheckError:
    return CheckError(message, reason="invalid", field="text", column=at + 1)
