"""Doubts about one term of dice. Each function finds one kind, and a term gets the first."""

from collections.abc import Callable

from rollseal.formulas import modifiers as m
from rollseal.formulas import tree
from rollseal.formulas.dialects import AVRAE, FOUNDRY, ROLL20
from rollseal.formulas.dialects.scanner import token
from rollseal.formulas.doubts.parts import DiceText, Doubt, Edit, TermText
from rollseal.wording.text import compact


def doubt_about(dice: DiceText) -> Doubt | None:
    """What is doubtful in how many dice there are and of what sort, or else in their modifiers."""
    finders = _FOR_HEADS
    if not dice.is_literal():
        finders += _FOR_MODIFIERS[dice.text.dialect.name] if dice.tail else ()
    elif dice.text.dialect is AVRAE:
        return None
    for find in finders:
        if doubt := find(dice):
            return doubt
    return None


# The dice themselves.

_REPEATED_DIGITS = token(r"d\s*(444?|666?6?|888?|616)\Z")
_COMMAND_AND_SIGN = token(r"\s*+([/!][a-z]++)?\s*+([-+])\s*+")
_COUNT_APART, _ROLL_AND_KEEP = token(r"[0-9]+(\s+)"), token(r"([0-9]+)k([0-9]+)\Z")


def _die_for_each_digit(dice: DiceText) -> Doubt | None:
    if not (found := _REPEATED_DIGITS.search(dice.head)):
        return None
    digits, at = found[1], dice.start + found.start(1)
    is_rolled_so = dice.sides != int(digits)
    if is_rolled_so != dice.text.is_from_data(at):
        return None
    die, count = f"d{digits[0]}", dice.head[: found.start()].strip()
    places = (f"{count}{die} * {10**power}" for power in range(len(digits) - 1, 0, -1))
    by_digits = f"({' + '.join([*places, count + die])})"
    likely = [] if dice.tail else [dice.replaced(by_digits)]
    if digits == "616":
        likely = [Edit(dice.start, dice.middle, f"{3 * dice.count}d6")]
    elif dice.tail and dice.count <= 4:
        pool = ", ".join([f"d{digits}"] * dice.count)
        likely = [Edit(dice.start, dice.middle, f"{{{pool}}}", FOUNDRY)]
    message = f"a d{digits} may be one die, or a {die} for each digit."
    if dice.text.dialect is AVRAE:
        return dice.doubt(message, *likely)
    return Doubt(at, message, Edit(at, dice.middle, f"({digits})"), tuple(likely))


def _signed_d20(dice: DiceText) -> Doubt | None:
    if dice.head.lower() != "d20" or dice.tail:
        return None
    if not (found := _COMMAND_AND_SIGN.fullmatch(dice.text.plain, 0, dice.start)):
        return None
    name, keep = ("advantage", "kh1") if found[2] == "+" else ("disadvantage", "kl1")
    likely = Edit(found.start(2), dice.end, f"2d20{keep}")
    message = f"{found[2]}d20 may be a single die, or a roll with {name}."
    return Doubt(found.start(2), message, dice.replaced("1d20"), (likely,))


def _count_apart(dice: DiceText) -> Doubt | None:
    if not (found := _COUNT_APART.match(dice.head)) or dice.text.is_from_data(dice.start):
        return None
    start, end = (dice.start + each for each in found.span(1))
    message = "this number stands apart, so it may not be how many dice to add up."
    return Doubt(dice.start, message, Edit(start, end, ""), (Edit(start, end, " + "),))


def _roll_and_keep(dice: DiceText) -> Doubt | None:
    found = _ROLL_AND_KEEP.match(dice.text.written, dice.start, dice.end)
    if not (found and dice.sides <= dice.count <= 10):
        return None
    message = f"{found[0]} may be Polish for {dice.head}, or mean to keep {found[2]} of some d10s."
    kept = dice.replaced(f"{found[1]}d10!!k{found[2]}", ROLL20)
    return Doubt(dice.start, message, dice.replaced(dice.head), (kept,))


def _tens_die_alone(dice: DiceText) -> Doubt | None:
    if dice.faces.step != 10:
        return None
    percentile = Edit(dice.middle - 1, dice.middle, "100")
    return dice.doubt("in Avrae, d% is the tens die alone, from 0 to 90.", percentile)


# Another tool's notation, or a rule book's, that only happens to parse.

_TIMES, _BY_NUMBER = token(r"x([0-9]+)"), token(r"([kp])([0-9]+)")
_AS_ROLL20_MARKS = token(r"cs[>=]?[0-9]*|cf[<=]?[0-9]*|cs>\([0-9]+\)")
_BONUS, _AT_LEAST = token(r"\s*(\[[^\]]*\]\s*)?[-+]"), token(r"cs>=[0-9]+")
_STRICT, _REROLL_APART = token(r"(\s*[a-z]+)([<>])([0-9]+)"), token(r"\s+(rr?)([0-9]+)")
_TARGET, _TARGET_APART = token(r"(.*?)([<>≤≥].*)"), token(r"(.*?\S)\s++([<>≤≥].*)")
_NOT_EQUAL, _REROLL_ONCE = token(r"(r|ro|rr|x)!=([0-9]+)"), token("(?<!r)r(?![ro])")


def _x_for_times(dice: DiceText) -> Doubt | None:
    times = _TIMES.fullmatch(dice.spelt[-1])
    # Nobody multiplies a d8 by 8, but many explode it on an 8.
    if not times or (int(times[1]) == dice.top and dice.top % 10):
        return None
    if len(_explosions(dice)) > 1 or any(isinstance(each, m.Count) for each in dice.modifiers):
        return None
    message = f"here {times[0]} may mean times {times[1]}, or one more die for each {times[1]}."
    return dice.doubt(message, dice.with_modifier(len(dice.spelt) - 1, f" * {times[1]}"))


def _critical_range(dice: DiceText) -> Doubt | None:
    if dice.sides < 20 or not dice.keeps_one():
        return None
    has_bonus = _BONUS.match(dice.text.plain, dice.end)
    marks = [
        each
        for each in dice.spelt
        if _AS_ROLL20_MARKS.fullmatch(each) or (has_bonus and _AT_LEAST.fullmatch(each))
    ]
    if not marks or (dice.sides > 20 and not has_bonus):
        return None
    message = f"here {marks[0]} counts the die as 1 or 0, but in Roll20 it only marks a critical."
    return dice.doubt(message, dice.with_tail("".join(s for s in dice.spelt if s not in marks)))


def _strict_comparison(dice: DiceText) -> Doubt | None:
    """A `<` or `>` that picks no face, or rerolls just one, and so may mean `<=` or `>=`."""
    for index, spelt in enumerate(dice.spelt):
        if not (found := _STRICT.fullmatch(spelt)):
            continue
        name, sign, target = found[1], found[2], int(found[3])
        matching = target - dice.faces.start if sign == "<" else dice.top - target
        is_doubtful = matching == 0 or (matching == 1 and name.strip()[0] in "rR")
        if is_doubtful and not dice.text.is_from_data(dice.end - 1):
            message = f"here {spelt.strip()} leaves out the {target}, but in Roll20 it includes it."
            return dice.doubt(message, dice.with_modifier(index, f"{name}{sign}={target}"))
    return None


def _reroll_apart(dice: DiceText) -> Doubt | None:
    for index, spelt in enumerate(dice.spelt):
        if (found := _REROLL_APART.fullmatch(spelt)) and int(found[2]) > dice.faces.start:
            message = f"here {spelt.strip()} may reroll only a {found[2]}, or {found[2]} and under."
            return dice.doubt(message, dice.with_modifier(index, f"{found[1]}<={found[2]}"))
    return None


def _target_taken_by_a_modifier(dice: DiceText) -> Doubt | None:
    last = dice.modifiers[-1]
    if not isinstance(last, m.RerollOrExplode):
        return None
    found = _TARGET_APART.fullmatch(dice.spelt[-1])
    if not found and last.cap is not None and not m.matches_any(last.test, dice.faces):
        found = _TARGET.fullmatch(dice.spelt[-1])
    if not found:
        return None
    total = f"({dice.head}{''.join(dice.spelt[:-1])}{found[1]}) {found[2]}"
    message = f"{compact(found[2])} may be the total's target, or say which dice to roll again."
    return dice.doubt(message, dice.replaced(total))


def _rerolls_in_turn(dice: DiceText) -> Doubt | None:
    rerolls = [e for e in dice.modifiers if isinstance(e, m.RerollOrExplode) and e.replaces]
    if len(rerolls) < 2:
        return None
    message = "these rerolls take turns, so a die can end on a face that an earlier one rerolls."
    together = [_REROLL_ONCE.sub("ro", dice.tail), dice.tail]
    return dice.doubt(message, *(dice.with_tail(each, ROLL20) for each in together))


def _borrowed_explosion(dice: DiceText) -> Doubt | None:
    """Foundry has no "!" of its own, and the tools that have one differ in how it combines."""
    marks = dice.tail.count("!")
    if marks and (found := _NOT_EQUAL.fullmatch(dice.tail)):
        name = {"x": "e", "rr": "rr"}.get(found[1].lower(), "ro")
        others = dice.with_tail(f"{name}<{found[2]}{name}>{found[2]}", AVRAE)
        return dice.doubt('here "!=" is an explosion, and not "any face but".', others)
    if marks > 1 or (marks and "!=" in dice.tail[1:]):
        return dice.doubt('each "!" here is an explosion of its own, unlike in other tools.')
    if marks and any(isinstance(each, m.KeepOrDrop) for each in dice.modifiers):
        message = "a die that explodes may be kept with those that it brings, or apart from them."
        compounded = dice.with_tail(dice.tail.replace("!", "!!"), ROLL20)
        return dice.doubt(message, compounded, dice.with_tail(dice.tail, ROLL20))
    return None


def _keep_by_face(dice: DiceText) -> Doubt | None:
    for index, spelt in enumerate(dice.spelt):
        found = _BY_NUMBER.fullmatch(spelt)
        if found and (found[1] in "kK" or int(found[2]) < dice.count):
            verb, end = ("keeps", "highest") if found[1] in "kK" else ("drops", "lowest")
            message = f"in Avrae, {spelt} {verb} the dice that show {found[2]}, not the {end}."
            return dice.doubt(message, dice.with_modifier(index, f"{found[1]}{end[0]}{found[2]}"))
    return None


# What can't do what it was written for.

_DROP_OR_DIE = token(r"d([0-9]+)")
_COMPARISON = token(r"(?:cs|(?<!\s))\s*+([<>])=?\s*+([0-9]++)\Z")


def _lost_modifier(dice: DiceText) -> Doubt | None:
    """A modifier whose values are lost, since a later count looks at the faces afresh."""
    counts = [index for index, each in enumerate(dice.modifiers) if isinstance(each, m.Count)]
    for index, lost in enumerate(dice.modifiers[: counts[-1]] if counts else ()):
        if isinstance(lost, m.ValueModifier):
            first, last = dice.spelt[index].strip(), dice.spelt[counts[-1]].strip()
            likely = []
            if isinstance(lost, m.Deduct):
                likely = [dice.with_tail(dice.with_modifier(index, "").new + first)]
            elif (first[:2].lower(), last[:2].lower()) == ("cs", "cf"):
                likely = [dice.with_modifier(counts[-1], f"df{last[2:] or dice.faces.start}")]
            return dice.doubt(f"the {first} is lost, since {last} then counts afresh.", *likely)
    return None


def _drop_of_all(dice: DiceText) -> Doubt | None:
    if (found := _DROP_OR_DIE.fullmatch(dice.tail)) and int(found[1]) >= max(dice.count, 2):
        message = f"there are too few dice to drop {found[1]}, so {dice.tail} may be one more die."
        return dice.doubt(message, dice.with_tail(f" + {dice.tail}"))
    return None


def _foregone_result(dice: DiceText) -> Doubt | None:
    """A count or an explosion that comes to the same whatever the dice show."""
    if _is_computed(dice) or any(isinstance(each, m.ClampFace) for each in dice.modifiers):
        return None
    for each in _explosions(dice):
        if not (each.ranks or m.matches_any(each.test, dice.faces)):
            return dice.doubt("no face of these dice can explode on this.")
        if each.joins != "plainly":
            return None  # What is counted is then no longer a face.
    for count in (each for each in dice.modifiers if isinstance(each, m.Count)):
        if doubt := _foregone_count(dice, count, dice.faces, not dice.keeps_one()):
            return doubt
    return None


def doubt_about_group(group: TermText, node: tree.PoolOfDice) -> Doubt | None:
    """In Roll20, {2d6+1}>8 compares each die, plus 1, where the total is often meant."""
    [first, *others], bonus = node.terms, node.bonus.value
    if others or first.modifiers or not first.size or bonus is None or _is_computed(group):
        return None
    faces = tree.faces_of(first.style, first.size[1])
    faces = range(faces.start + int(bonus), faces.stop + int(bonus))
    counts = (each for each in node.modifiers if isinstance(each, m.Count))
    if first.size[0] < 2 or not (count := next(counts, None)):
        return None
    doubt = _foregone_count(group, count, faces, are_several=True)
    total = Edit(group.start, group.middle, f"{{[[{group.head[1:-1]}]]}}")
    return doubt and doubt._replace(likely=(total,))


def _foregone_count(
    term: TermText, count: m.Count, faces: range, are_several: bool
) -> Doubt | None:
    is_met = m.matches_any(count.test, faces)
    can_fail = any(isinstance(each, m.Deduct) for each in term.modifiers)
    if is_met and (can_fail or not (are_several and m.matches_all(count.test, faces))):
        return None
    message = f"this counts single dice, and {'every' if is_met else 'no'} face meets it."
    found = _COMPARISON.search(term.tail)
    if not found or term.end < len(term.text.plain[: term.text.parsed.comment_at].rstrip()):
        return term.doubt(message)
    is_strict = term.text.dialect is FOUNDRY and "=" not in found[0]
    target = f" {found[1]}{'' if is_strict else '='} {found[2]}"
    return term.doubt(message, Edit(term.middle + found.start(), term.end, target, FOUNDRY))


def _is_computed(term: TermText) -> bool:
    """Whether its number comes from a sheet, where what is out of reach today may not be later."""
    return "(" in term.tail or "[" in term.tail or term.text.is_from_data(term.end - 1)


def _explosions(dice: DiceText) -> list[m.RerollOrExplode]:
    return [e for e in dice.modifiers if isinstance(e, m.RerollOrExplode) and not e.replaces]


_Finders = tuple[Callable[[DiceText], Doubt | None], ...]

_FOR_HEADS: _Finders = (
    _die_for_each_digit,
    _signed_d20,
    _count_apart,
    _roll_and_keep,
    _tens_die_alone,
)
_FOR_MODIFIERS: dict[str, _Finders] = {
    FOUNDRY.name: (
        _x_for_times,
        _critical_range,
        _strict_comparison,
        _reroll_apart,
        _target_taken_by_a_modifier,
        _lost_modifier,
        _borrowed_explosion,
        _rerolls_in_turn,
        _drop_of_all,
        _foregone_result,
    ),
    AVRAE.name: (_keep_by_face, _foregone_result),
    ROLL20.name: (_drop_of_all, _foregone_result),
}
