"""All the doubts about a formula that parses: its terms, then its target, labels and comment."""

import re
from collections.abc import Iterator

from rollseal.formulas import modifiers as m
from rollseal.formulas import tree
from rollseal.formulas.dialects import AVRAE, FOUNDRY, ROLL20
from rollseal.formulas.dialects.scanner import token
from rollseal.formulas.doubts.in_dice import doubt_about, doubt_about_group
from rollseal.formulas.doubts.near_misses import OF_THE_RULES, mendings
from rollseal.formulas.doubts.parts import DiceText, Doubt, Edit, FormulaText, TermText
from rollseal.wording.text import compact, quoted

_KEEP = token(r"[0-9%}f)]\s*(k|[dp][hl])")
_LABELLED_RULE = token(r"\s?\[\s*+(?:([-+]|adv(?:antage)?|dis(?:advantage)?)|k[hl][0-9]*)\s*\]")
_ADVANTAGE, _A_D20 = token(r"\s?(?<!\S)(adv|dis)(?!\S)"), token(r"(?<![\w)])1?d20(?![0-9])")
_SOME_DICE, _COUNT_MARK = token(r"(?<![a-z])[dwk][0-9]"), token(r"(?<=\S)#(?=[0-9])")
_MORE_FORMULA = token(
    r"^[-+/%!<>=^.0-9]|^\*(?![*a-z])|^[(\[][^)\]]*$|^(k[hl]?|[dp][hl]|d[f%])(?!\S)"
    r"|^(k[hl]?|[dp][hl]?|r[roa]?|c[sf]|m[iat]|min|max|[efxt])\s*[<>=]*[0-9]"
    r"|^(?!dc|ac)[a-z]{1,2}[<>=]*[0-9]|[-+*/×]\s*[0-9]|(?<![a-z])(?<!\ba )(?<!\bthe )[dwk][0-9]"
)
"""Finds a sign that a comment, which no mark sets apart, was meant to count."""


def doubts_about(text: FormulaText) -> list[Doubt]:
    terms = [_term(spelling, text) for spelling in text.parsed.spellings]
    found = [
        *map(_about_term, terms),
        _target_or_count(text, terms),
        _rule_in_a_label(text, terms),
        _advantage_without_effect(text),
        _comment(text, terms),
    ]
    return [doubt for doubt in dict.fromkeys(found) if doubt]


def _term(spelling: tree.Spelling, text: FormulaText) -> TermText:
    node = spelling.node
    if isinstance(node, tree.DiceTerm) and node.sides.value and node.value is None:
        return DiceText(spelling, text, node)
    return TermText(spelling, text)


def _about_term(term: TermText) -> Doubt | None:
    if isinstance(term, DiceText):
        return doubt_about(term)
    if isinstance(term.node, tree.PoolOfDice):
        return doubt_about_group(term, term.node)
    if isinstance(term.node, tree.Pool) and term.text.dialect is FOUNDRY:
        return _pool_of_one(term, term.node)
    return None


def _pool_of_one(pool: TermText, node: tree.Pool) -> Doubt | None:
    keeps = any(isinstance(each, m.KeepOrDrop) for each in node.modifiers)
    if not keeps or len(node.members) > 1 or node.value is not None or pool.is_literal():
        return None
    likely = [pool.with_tail(pool.tail, ROLL20)]
    if isinstance(member := node.members[0], tree.DiceTerm):
        if member.count.value == 1 and not member.modifiers:
            return None
        likely = [pool.replaced(member.text + pool.tail)]
    message = "this pool has one total to choose among, but in Roll20 it chooses among the dice."
    return pool.doubt(message, *likely)


def _target_or_count(text: FormulaText, terms: list[TermText]) -> Doubt | None:
    """In many tools 5d10>7 counts dice. It can't mean that where all faces meet it, or none."""
    target = text.parsed.target
    term = target and next((e for e in terms if e.end == _end_before(text, target.at)), None)
    if not (target and term) or any(isinstance(each, m.Count) for each in term.modifiers):
        return None
    as_in_roll20 = Edit(0, 0, "", ROLL20)
    if isinstance(term, DiceText):
        including = m.Test(f"{target.test.sign[0]}=", target.test.target)
        splits = m.matches_any(including, term.faces) and not m.matches_all(including, term.faces)
        if term.keeps_one() or not splits or term.middle in text.parsed.omitted_sides:
            return None
        likely = (Edit(term.end, target.at, "cs"), as_in_roll20)
    elif term.tail or not term.head.startswith("{"):
        return None
    else:
        likely = (as_in_roll20, Edit(term.end, target.at, "cs"))
    message = "this may be a target for the total, or count the dice that meet it."
    return Doubt(target.at, message, term.replaced(f"({term.head}{term.tail})"), likely)


def _rule_in_a_label(text: FormulaText, terms: list[TermText]) -> Doubt | None:
    found = _LABELLED_RULE.search(text.plain, 0, text.parsed.comment_at)
    if not found or _KEEP.search(text.plain, 0, found.start()):
        return None
    likely = list(_with_advantage(text, found[1] or "", found))
    if term := next((each for each in terms if each.end == found.start()), None):
        twice = f"{{{term.head}{term.tail}, {term.head}{term.tail}}}"
        kept = [f"{twice}kh", f"{twice}kl"] if found[1] else [term.head + found[0].strip(" []")]
        likely = likely or [Edit(term.start, found.end(), each, FOUNDRY) for each in kept]
    message = f"{compact(found[0])} is only a label, and changes nothing about the dice."
    return Doubt(found.start(), message, Edit(*found.span(), ""), tuple(likely))


def _advantage_without_effect(text: FormulaText) -> Doubt | None:
    if not text.parsed.ignored_word or not (word := _ADVANTAGE.search(text.written)):
        return None
    is_in_comment = word.start() > text.parsed.comment_at and _is_marked(text)
    if is_in_comment or f"k{'h' if word[1].lower() == 'adv' else 'l'}" in text.plain.lower():
        return None
    message = f"here {word[1]} does nothing: it needs a formula that starts with 1d20."
    likely = tuple(_with_advantage(text, word[1], word))
    return Doubt(word.start(1), message, Edit(*word.span(), ""), likely)


def _with_advantage(text: FormulaText, word: str, found: re.Match[str]) -> Iterator[Edit]:
    """The first d20 rolled twice, in place of the `word` that was `found` after it."""
    keep = {"a": "kh1", "d": "kl1"}.get(word[:1].lower())
    if keep and (d20 := _A_D20.search(text.plain, 0, found.start())):
        between = text.written[d20.end() : found.start()]
        yield Edit(d20.start(), found.end(), f"2d20{keep}{between}")


def _comment(text: FormulaText, terms: list[TermText]) -> Doubt | None:
    parsed, at = text.parsed, text.parsed.comment_at
    if not parsed.comment:
        return None
    end, words = _end_before(text, at), text.plain[at:].lstrip("#\\ ")
    message = f"{quoted(parsed.comment, 40)} would be only a comment, and would not count."
    has_no_dice = parsed.root.value is not None
    if _is_marked(text):
        if has_no_dice and _SOME_DICE.search(words):
            once = Edit(0, len(text.plain) - len(words), "")
            message += " To repeat a roll, give it as a message."
            return Doubt(at, message, Edit(end, len(text.plain), ""), (once,))
        if _COUNT_MARK.match(text.plain, at):
            return Doubt(at, message, Edit(at, at + 1, " # "))
        if not ("/" in text.written[at : at + 1] and text.is_from_data(at)):
            return None
    else:
        touches = end == at and text.plain[at - 1] != "]"
        # In "1d20 odd noise", the first word was read as a modifier.
        takes_a_word = any(e.end == end and re.search(r"\s[a-z]+\Z", e.tail, re.I) for e in terms)
        is_formula = _MORE_FORMULA.search(words) or OF_THE_RULES.search(words)
        if takes_a_word:
            start = text.plain.rindex(text.plain[:end].split()[-1], 0, end)
            message = f"{quoted(text.written[start:end])} may be a modifier, or start the comment."
            return Doubt(start, message, _as_comment(text, at), (_as_comment(text, start),))
        if not (touches or has_no_dice or is_formula):
            return None
    likely = mendings(text.plain, at, text.dialect, is_unknown=True)
    return Doubt(at, message, _as_comment(text, at), tuple(likely))


def _as_comment(text: FormulaText, at: int) -> Edit:
    start = _end_before(text, at)
    if text.dialect is AVRAE and text.written[start:at].strip():
        start = at  # What looks like a space is where adv or dis stood.
    return Edit(start, at, " \\ " if text.dialect is ROLL20 else " # ")


def _is_marked(text: FormulaText) -> bool:
    return text.plain[text.parsed.comment_at :].startswith(("#", "\\"))


def _end_before(text: FormulaText, at: int) -> int:
    return len(text.plain[:at].rstrip())
