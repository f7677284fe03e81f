"""Say a formula back in words. They come from its tree, so they tell what will be rolled."""

from collections.abc import Iterable

from rollseal.formulas import modifiers as m
from rollseal.formulas import tree
from rollseal.formulas.tree import Node
from rollseal.wording.text import decimal, listing, quoted, sentence_case

_NUMBERS = "no one two three four five six seven eight nine ten eleven twelve".split()
_STYLES = {
    "": ("die", "dice"),
    "F": ("Fate die", "Fate dice"),
    "c": ("coin (0 or 1)", "coins (0 or 1)"),
    "%": ("die of tens (0 to 90)", "dice of tens (0 to 90)"),
}
_OPERATORS = {
    "+": "plus",
    "-": "minus",
    "*": "times",
    "/": "divided by",
    "//": "divided, rounding down, by",
    "%": "modulo",
    "mod": "modulo",
    "**": "to the power of",
}
_COMPARISONS = {
    "==": "equals",
    "!=": "is not",
    "<": "is under",
    "<=": "is at most",
    ">": "is over",
    ">=": "is at least",
}
_FUNCTIONS = {
    "floor": "{}, rounded down",
    "ceil": "{}, rounded up",
    "round": "{}, rounded to the nearest",
    "how many": "{}, rounded to the nearest",
    "trunc": "{}, with any fraction dropped",
    "abs": "{}, without its sign",
    "sign": "the sign (-1, 0 or 1) of {}",
    "clamp": "{}, but at least {} and at most {}",
}
_TESTS = {
    "=": "{}",
    "!=": "anything but {}",
    "<": "under {}",
    "<=": "{} or less",
    ">": "over {}",
    ">=": "{} or more",
    "even": "an even number",
    "odd": "an odd number",
}
_EXPLOSIONS = {
    "plainly": "adding a die",
    "compounding": "rolling again and adding to the same die",
    "penetrating": "adding a die, less 1,",
}


def meaning(parsed: tree.Parsed) -> str:
    comment = f" The comment is {quoted(parsed.comment)}." if parsed.comment else ""
    no_dice = "" if parsed.root.value is None else "No dice: "
    target = f" It succeeds on {target_in_words(parsed.target)}." if parsed.target else ""
    return f"{sentence_case(no_dice + _in_words(parsed.root))}.{target}{comment}"


def target_in_words(target: tree.Target) -> str:
    return _faces(target.test)


def _in_words(node: Node) -> str:
    match node:
        case tree.Number(value):
            return decimal(value)
        case tree.DiceTerm():
            return ", ".join(
                [_dice(node), *_clauses(node.modifiers), *map(_cosmetic, node.cosmetics)]
            )
        case tree.Operations():
            return _operations(node)
        case tree.Pool(_, members, modifiers):
            parts = listing(map(_part, members)) if members else "nothing"
            return ", ".join(
                [f"{'a pool' if modifiers else 'the sum'} of {parts}", *_clauses(modifiers)]
            )
        case tree.PoolOfDice(_, terms, bonus, modifiers):
            each = [] if bonus.value == 0 else [f"with {_part(bonus)} added to each"]
            dice = f"the single dice of {listing(map(_part, terms))}"
            return ", ".join([dice, *each, *_clauses(modifiers)])
        case tree.Call("min" | "max" as name, arguments):
            return f"{_ranked(name == 'max', 1)} of {listing(map(_part, arguments))}"
        case tree.Call("how many", (tree.DiceTerm() | tree.Labelled(_, tree.DiceTerm()) as whole,)):
            return _in_words(whole)
        case tree.Call(name, arguments):
            return _FUNCTIONS[name].format(*map(_part, arguments))
        case tree.Negation(operand):
            return f"minus {_part(operand)}"
        case tree.Labelled(_, operand, label):
            return f"{_part(operand)} for {quoted(label, 40)}" if label else _in_words(operand)


def _part(node: Node) -> str:
    """A node in words, and in brackets unless it can't be mistaken for several things."""
    while isinstance(node, tree.Labelled) and not node.label:
        node = node.operand
    is_plain_dice = isinstance(node, tree.DiceTerm) and not (node.modifiers or node.cosmetics)
    is_simple = is_plain_dice or isinstance(node, tree.Number | tree.Labelled)
    return _in_words(node) if is_simple else f"({_in_words(node)})"


def _operations(node: tree.Operations) -> str:
    if not node.rest:
        return _in_words(node.first)
    first = node.first
    # The commonest shape needs no brackets: "two 20-sided dice, keeping the highest, plus 5".
    if isinstance(first, tree.DiceTerm) and first.modifiers and node.rest[0].operator in ("+", "-"):
        words = f"{_in_words(first)}; then"
    else:
        words = _part(first)
    for each in node.rest:
        if each.operator in _COMPARISONS:
            words = f"1 if {words} {_COMPARISONS[each.operator]} {_part(each.operand)}, or else 0"
            words = words if each is node.rest[-1] else f"({words})"
        else:
            words += f" {_OPERATORS[each.operator]} {_part(each.operand)}"
    return words


def _dice(node: tree.DiceTerm) -> str:
    count = int(node.count.value // 1) if isinstance(node.count, tree.Number) else None
    singular, plural = _STYLES[node.style]
    noun = singular if count in (1, -1) else plural
    if node.style:
        dice = noun
    elif isinstance(node.sides, tree.Number):
        dice = f"{int(node.sides.value)}-sided {noun}"
    else:
        dice = f"{noun} of ({_in_words(node.sides)}) sides"
    if count is None:
        return f"({_in_words(node.count)}) {dice}"
    return f"{'minus ' if count < 0 else ''}{_how_many(abs(count))} {dice}"


def _how_many(number: int) -> str:
    return _NUMBERS[number] if number < len(_NUMBERS) else str(number)


def _clauses(modifiers: Iterable[m.TermModifier]) -> list[str]:
    return list(map(_clause, modifiers))


def _clause(modifier: m.TermModifier) -> str:
    match modifier:
        case m.KeepOrDrop(keeps, highest, number):
            return f"{'keeping' if keeps else 'dropping'} {_ranked(highest, number)}"
        case m.RerollOrExplode():
            return _reroll_or_explode(modifier)
        case m.Filter(keeps, test, ranks):
            return f"{'keeping only' if keeps else 'dropping'} {_picks(test, ranks)}"
        case m.Count(test):
            return f"counting 1 for each that shows {_faces(test)}"
        case m.Deduct(test, leaves):
            worth = "its face taken away" if leaves == "minus its face" else "-1"
            return f"counting {worth} for each that shows {_faces(test)}"
        case m.Clamp(raises, bound):
            return f"taking each as {'at least' if raises else 'at most'} {bound}"
        case m.Margin(target):
            return f"taking {target} off the total"
        case m.Sets():
            return f"counting 1 for {_sets(modifier)}"


def _reroll_or_explode(modifier: m.RerollOrExplode) -> str:
    picks = _picks(modifier.test, modifier.ranks)
    cap = "" if modifier.cap is None else f" (for {_how_many(modifier.cap)} at most)"
    if modifier.replaces:
        return f"rerolling {picks} {'until there is none' if modifier.repeats else 'once'}{cap}"
    return (
        f"{_EXPLOSIONS[modifier.joins]} for {picks}{', and so on' if modifier.repeats else ''}{cap}"
    )


def _cosmetic(cosmetic: m.Cosmetic) -> str:
    match cosmetic:
        case m.Flag(mark, test):
            return f"marking {_faces(test)} as a {mark}"
        case m.Sets():
            return f"marking {_sets(cosmetic)}"
        case m.Sort(descending):
            return f"shown from the {'highest' if descending else 'lowest'}"


def _sets(sets: m.Sets) -> str:
    showing = "" if sets.test == m.EVERY_FACE else f" that show {_faces(sets.test)}"
    return f"each set of {_how_many(sets.least)} or more alike{showing}"


def _picks(test: m.Condition, ranks: m.Ranks | None) -> str:
    picks = [] if test == m.NO_FACE else [f"each that shows {_faces(test)}"]
    if ranks:
        ends = (True, ranks.highest), (False, ranks.lowest)
        picks += [_ranked(highest, number) for highest, number in ends if number]
    return listing(picks) if picks else "none"


def _ranked(highest: bool, number: int) -> str:
    end = "the highest" if highest else "the lowest"
    if number == 0:
        return "none"
    return end if number == 1 else f"{end} {_how_many(number)}"


def _faces(test: m.Condition) -> str:
    if isinstance(test, m.AnyOf):
        return listing(map(_faces, test.tests), "or")
    return _TESTS[test.sign].format("its top face" if test.target is None else decimal(test.target))
