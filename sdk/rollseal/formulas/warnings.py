"""Warnings of formulas that roll, but perhaps not as meant. Each function finds one kind."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rollseal.formulas import modifiers as m
from rollseal.formulas import tree
from rollseal.formulas.dialects import AVRAE, FOUNDRY, ROLL20, Dialect
from rollseal.formulas.dialects.grammar import LIKE_A_FORMULA
from rollseal.formulas.dialects.scanner import token
from rollseal.formulas.tree import Parsed, Spelling, faces_of
from rollseal.wording.text import compact, count, quoted


class TextWarning(NamedTuple):
    """A warning's message. If a likelier text is known, `new` replaces `start` to `end`."""

    message: str
    start: int = 0
    end: int = 0
    new: str | None = None


class _Term:
    """Some dice or a pool, as they were written."""

    def __init__(self, spelling: Spelling, text: str) -> None:
        self.head, self.spelt, self.node = spelling.head, spelling.modifiers, spelling.node
        self.text = self.head + "".join(self.spelt)
        self.start, self.end = spelling.at, spelling.at + len(self.text)
        self.before, self.after = text[: self.start], text[self.end :]
        self.shown = compact(self.text)[:40]

    def warning(self, message: str, new: str | None = None) -> TextWarning:
        return TextWarning(message, self.start, self.end, new)

    def with_modifier(self, index: int, spelt: str) -> str:
        return "".join([self.head, *self.spelt[:index], spelt, *self.spelt[index + 1 :]])

    def with_last(self, index: int) -> str:
        return self.with_modifier(index, "") + self.spelt[index]


class _Dice(_Term):
    """Dice whose count and sides need no rolling."""

    def __init__(self, spelling: Spelling, text: str, node: tree.DiceTerm) -> None:
        super().__init__(spelling, text)
        self.modifiers = node.modifiers
        self.count, self.sides = (math.floor(each.value or 0) for each in (node.count, node.sides))
        self.faces = faces_of(node.style, self.sides)
        self.top = m.top_of(self.faces)


def find_warnings(text: str, parsed: Parsed, dialect: Dialect) -> Iterator[TextWarning]:
    """The warnings about a formula: at most one for each term, then those about its text."""
    for spelling in parsed.spellings:
        node = spelling.node
        if isinstance(node, tree.Pool):
            yield from _pool_of_one(_Term(spelling, text), node)
        elif isinstance(node, tree.DiceTerm) and node.count.value and node.sides.value:
            dice = _Dice(spelling, text, node)
            found = (warning for find in _FINDERS_FOR_DICE[dialect.name] for warning in find(dice))
            if warning := next(found, None):
                yield warning
    for find_in_text in _FINDERS_FOR_TEXT[dialect.name]:
        yield from find_in_text(text, parsed)


# The notation of a rule book.

_TIMES = token(r"x([0-9]+)")
_COMMAND_AND_SIGN = token(r"\s*(/r(oll)?)?\s*([-+])\s*")


def _die_for_each_digit(dice: _Dice) -> Iterator[TextWarning]:
    if dice.sides in (44, 66, 88, 666) and dice.count > 0:
        digits, die = str(dice.sides), f"d{dice.sides % 10}"
        places = (" * 100", " * 10", "")[-len(digits) :]
        new = " + ".join(f"{dice.count}{die}{place}" for place in places)
        message = (
            f"d{digits} is one die of {digits} sides. "
            f"A rule book may mean a {die} for each digit, from {'1' * len(digits)} to {digits}."
        )
        yield dice.warning(message, None if dice.modifiers else f"({new})")


def _x_for_times(dice: _Dice) -> Iterator[TextWarning]:
    explosions = sum(
        isinstance(each, m.RerollOrExplode) and not each.replaces for each in dice.modifiers
    )
    if explosions != 1 or any(isinstance(each, m.Count) for each in dice.modifiers):
        return
    times = _TIMES.fullmatch(dice.spelt[-1])
    # Nobody multiplies a d8 by 8, but many explode it on an 8.
    if times and (int(times[1]) != dice.top or dice.top % 10 == 0):
        message = f"{times[0]} adds a die for each {times[1]}. To multiply, write * {times[1]}."
        yield dice.warning(message, dice.with_modifier(len(dice.spelt) - 1, f" * {times[1]}"))


def _signed_d20(dice: _Dice) -> Iterator[TextWarning]:
    if dice.text.lower() == "d20" and (found := _COMMAND_AND_SIGN.fullmatch(dice.before)):
        name, keep = ("advantage", "kh1") if found[3] == "+" else ("disadvantage", "kl1")
        message = f"{found[3]}d20 is a single die here. Some rollers take the sign for {name}."
        yield TextWarning(message, found.start(3), dice.end, f"2d20{keep}")


# Another roller's notation.

_AS_ROLL20_MARKS = token(r"cs[>=]?[0-9]*|cf[<=]?[0-9]*")
_BONUS = token(r"\s*(\[[^\]]*\]\s*)?[-+−–]")
_STRICT = token(r"([a-z]+)([<>])([0-9]+)")
_BY_NUMBER = token(r"([kp])([0-9]+)")


def _critical_range(dice: _Dice) -> Iterator[TextWarning]:
    marks = [spelt for spelt in dice.spelt if _AS_ROLL20_MARKS.fullmatch(spelt)]
    keeps_one = any(
        isinstance(e, m.KeepOrDrop) and e.keeps and e.number == 1 for e in dice.modifiers
    )
    is_one_die = dice.count == 1 or keeps_one
    is_like_an_attack = dice.sides == 20 or (dice.sides > 20 and _BONUS.match(dice.after))
    if marks and is_one_die and is_like_an_attack:
        message = (
            f"{marks[0]} makes this die count as 1 or 0. "
            "In Roll20 it only marks a critical, and the die keeps its value."
        )
        yield dice.warning(
            message, "".join([dice.head, *(s for s in dice.spelt if s not in marks)])
        )


def _strict_comparison(dice: _Dice) -> Iterator[TextWarning]:
    """A `<` or `>` that picks no face, or rerolls just one, and so may mean `<=` or `>=`."""
    for index, spelt in enumerate(dice.spelt):
        if not (found := _STRICT.fullmatch(spelt)):
            continue
        name, sign, target = found[1], found[2], int(found[3])
        matching = target - dice.faces.start if sign == "<" else dice.top - target
        if matching == 0 or (matching == 1 and name[0] in "rR"):
            picks = f"only the {target + (1 if sign == '>' else -1)}" if matching else "no face"
            message = f"{spelt} picks {picks}. In Roll20, {sign} includes the {target}."
            yield dice.warning(message, dice.with_modifier(index, f"{name}{sign}={target}"))


def _rerolls_in_turn(dice: _Dice) -> Iterator[TextWarning]:
    if sum(isinstance(each, m.RerollOrExplode) and each.replaces for each in dice.modifiers) > 1:
        yield dice.warning(
            f"The rerolls of {dice.shown} take turns, so a die can end on a face that an earlier "
            "one rerolls. Roll20 and Avrae apply them together."
        )


def _explosion_after_keep(dice: _Dice) -> Iterator[TextWarning]:
    keeps = [index for index, each in enumerate(dice.modifiers) if isinstance(each, m.KeepOrDrop)]
    if len(keeps) == 1 and any(each.startswith("!") for each in dice.spelt[keeps[0] :]):
        message = f"{dice.shown} keeps dice and then explodes them. Roll20 explodes them first."
        yield dice.warning(message, dice.with_last(keeps[0]))


def _keep_by_face(dice: _Dice) -> Iterator[TextWarning]:
    if len(dice.spelt) == 1 and (found := _BY_NUMBER.fullmatch(dice.spelt[0])):
        verb, end = ("keeps", "highest") if found[1] in "kK" else ("drops", "lowest")
        if int(found[2]) < dice.count:
            message = f"In Avrae, {found[0]} {verb} the dice that show {found[2]}, not the {end}."
            yield dice.warning(message, f"{dice.head}{found[1]}{end[0]}{found[2]}")


def _tens_die_alone(dice: _Dice) -> Iterator[TextWarning]:
    if dice.faces.step == 10:
        message = "In Avrae, d% is the tens die alone, from 0 to 90."
        yield dice.warning(message, dice.text.replace("%", "100"))


# What has no effect.


def _lost_modifier(dice: _Dice) -> Iterator[TextWarning]:
    """A modifier whose values are lost, since a later count looks at the faces afresh."""
    counts = [index for index, each in enumerate(dice.modifiers) if isinstance(each, m.Count)]
    if not counts:
        return
    for index, lost in enumerate(dice.modifiers[: counts[-1]]):
        if isinstance(lost, m.ValueModifier):
            first, last = dice.spelt[index].strip(), dice.spelt[counts[-1]].strip()
            new = dice.with_last(index) if isinstance(lost, m.Deduct) else None
            if (first[:2].lower(), last[:2].lower()) == ("cs", "cf"):
                new = dice.with_modifier(counts[-1], f"df{last[2:] or dice.faces.start}")
            yield dice.warning(f"{first} is lost, since {last} then counts every die afresh.", new)


def _keep_without_effect(dice: _Dice) -> Iterator[TextWarning]:
    # A count in brackets comes from a sheet, where it is 1 for some characters and more for others.
    if ")" in dice.head or not dice.modifiers:
        return
    first = dice.modifiers[0]
    if isinstance(first, m.KeepOrDrop) and first.number and not first.discards(dice.count)[0]:
        keeps_its_one = dice.count == first.number == 1 and first.keeps
        message = f"{dice.shown} rolls {count(dice.count, 'die', 'dice')} and discards none."
        yield dice.warning(message, f"2{dice.text.removeprefix('1')}" if keeps_its_one else None)


def _explosion_without_effect(dice: _Dice) -> Iterator[TextWarning]:
    if any(isinstance(each, m.ClampFace) for each in dice.modifiers):
        return
    for each in dice.modifiers:
        if not isinstance(each, m.RerollOrExplode) or each.ranks:
            continue
        if not m.matches_any(each.test, dice.faces):
            verb = "be rerolled" if each.replaces else "explode"
            yield dice.warning(f"No face of {dice.shown} can {verb}.")


def _pool_of_one(pool: _Term, node: tree.Pool) -> Iterator[TextWarning]:
    if len(node.members) == 1 and any(isinstance(each, m.KeepOrDrop) for each in node.modifiers):
        message = (
            f"{pool.shown} is a pool of one total, so it has nothing to choose among. "
            "In Roll20 it chooses among the dice."
        )
        yield pool.warning(message, _among_dice(node.members[0], "".join(pool.spelt)))


def _among_dice(member: tree.Node, modifiers: str) -> str | None:
    if isinstance(member, tree.DiceTerm):
        return member.text + modifiers
    if not isinstance(member, tree.Operations):
        return None
    dice: list[str] = []
    for sign, part in [("+", member.first), *((e.operator, e.operand) for e in member.rest)]:
        match sign, part:
            case "+", tree.DiceTerm(size=(number, sides), style="", modifiers=()) if number < 20:
                dice += [f"d{sides}"] * number
            case _:
                return None
    return f"{{{', '.join(dice)}}}{modifiers}"


# Words that were meant to count.

_LABELLED_RULE = token(r"\[\s*([-+]|k[hl][0-9]*|adv(antage)?|dis(advantage)?)\s*\]")
_SECRET = token(r"\s*/(gmroll|gr)")
_SPACED_MODIFIER = token(r"([kp][hl]?|r[roa]|m[ia]|e)[hl<>]?[0-9]")
_SPACED_DIE, _TIMES_IN_A_COMMENT = token(r"d[0-9]"), token(r"x\s*(?=[0-9])")


def _rule_in_a_label(text: str, parsed: Parsed) -> Iterator[TextWarning]:
    if found := _LABELLED_RULE.search(parsed.text):
        yield TextWarning(
            f"{compact(found[0])} is only a label, and changes nothing about the dice."
        )


def _formula_in_a_comment(text: str, parsed: Parsed) -> Iterator[TextWarning]:
    at, comment = parsed.comment_at, parsed.comment
    end = len(text[:at].rstrip())
    if not comment or (end < at and not LIKE_A_FORMULA.search(comment)):
        return
    message = f"Avrae takes {quoted(comment, 40)} for a comment, so it does not count."
    splits_dice = _SPACED_DIE.match(comment) and re.search(r"(^|[-+\s])[0-9]+$", text[:end])
    if times := _TIMES_IN_A_COMMENT.match(text, at):
        yield TextWarning(message, end, times.end(), " * ")
    elif end < at and (splits_dice or _SPACED_MODIFIER.match(comment)):
        yield TextWarning(message, end, at, "")
    else:
        yield TextWarning(message)


def _advantage_without_effect(text: str, parsed: Parsed) -> Iterator[TextWarning]:
    if parsed.ignored_word:
        yield TextWarning(
            f"{parsed.ignored_word} does nothing here: it needs a formula that starts with 1d20."
        )


def _secret_command(text: str, parsed: Parsed) -> Iterator[TextWarning]:
    if found := _SECRET.match(text):
        yield TextWarning(f"/{found[1]} does not hide this roll. Who sees it is chosen separately.")


_FINDERS_FOR_DICE: dict[str, Sequence[Callable[[_Dice], Iterator[TextWarning]]]] = {
    FOUNDRY.name: (
        _die_for_each_digit,
        _x_for_times,
        _signed_d20,
        _critical_range,
        _strict_comparison,
        _lost_modifier,
        _explosion_after_keep,
        _rerolls_in_turn,
        _keep_without_effect,
    ),
    AVRAE.name: (
        _die_for_each_digit,
        _signed_d20,
        _keep_by_face,
        _tens_die_alone,
        _keep_without_effect,
        _explosion_without_effect,
    ),
    ROLL20.name: (_die_for_each_digit, _signed_d20, _explosion_without_effect),
}
_FINDERS_FOR_TEXT: dict[str, Sequence[Callable[[str, Parsed], Iterator[TextWarning]]]] = {
    FOUNDRY.name: (_rule_in_a_label,),
    AVRAE.name: (_formula_in_a_comment, _advantage_without_effect),
    ROLL20.name: (_secret_command,),
}
