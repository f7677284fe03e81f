"""From the edits that would settle a doubt to whole formulas, each with only one meaning."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from rollseal.errors import CheckError, Reading
from rollseal.formulas.dialects import Dialect
from rollseal.formulas.dialects.names import Data
from rollseal.formulas.doubts.in_text import doubts_about
from rollseal.formulas.doubts.near_misses import mendings
from rollseal.formulas.doubts.parts import Doubt, Edit, FormulaText
from rollseal.formulas.limits import MAX_LENGTH
from rollseal.formulas.meaning import meaning
from rollseal.formulas.refusals import FormulaFault, UnexpectedText
from rollseal.formulas.secrecy import asks_for_secrecy
from rollseal.formulas.template import Template

_MOST_READINGS = 6
_MOST_PARSED = MAX_LENGTH + 200
"""How many characters are parsed in all. A long formula has room for only its literal reading."""
_PER_PARSE = 30


class Readings:
    """The search for what one formula may mean."""

    def __init__(
        self, formula: str, template: Template | None, data: Data, dialect: Dialect
    ) -> None:
        self._start, self._data = _Candidate(formula, template, dialect), data
        self._left = _MOST_PARSED

    def of_doubts(self, doubts: Sequence[Doubt]) -> tuple[Reading, ...]:
        """The likely readings, and then the literal one."""
        literal = list(self._literal(self._start, doubts))
        likely = self._likely(self._start, doubts)
        others = (each for each in likely if each.meaning not in (e.meaning for e in literal))
        return (*_distinct(others, _MOST_READINGS - 1), *literal)

    def of_fault(self, fault: FormulaFault) -> tuple[Reading, ...]:
        return _distinct(self._mended(self._start, fault), _MOST_READINGS)

    def _literal(self, candidate: "_Candidate", doubts: Sequence[Doubt]) -> Iterator[Reading]:
        edited = self._edited(candidate, [doubt.literal for doubt in doubts])
        match edited and edited.examined():
            case Reading() as reading:
                yield reading
            case list(more) if edited:
                yield from self._literal(edited, more)

    def _likely(self, candidate: "_Candidate", doubts: Sequence[Doubt]) -> Iterator[Reading]:
        """Each way to settle the first doubt. With many more, those get their likeliest."""
        first, *rest = doubts
        for edit in (*first.likely, first.literal) if rest else first.likely:
            if len(rest) > 1 and not edit.dialect:
                likeliest = (next((e for e in d.likely if not e.dialect), d.literal) for d in rest)
                yield from self._followed(candidate, [edit, *likeliest])
            else:
                yield from self._followed(candidate, [edit])

    def _mended(self, candidate: "_Candidate", fault: FormulaFault) -> Iterator[Reading]:
        is_unknown = isinstance(fault, UnexpectedText) and candidate.dialect is self._start.dialect
        for edit in mendings(candidate.text, fault.at, candidate.dialect, is_unknown=is_unknown):
            yield from self._followed(candidate, [edit], may_be_mended=not edit.dialect)

    def _followed(
        self, candidate: "_Candidate", edits: Sequence[Edit], *, may_be_mended: bool = False
    ) -> Iterator[Reading]:
        """The readings of what some edits leave, which may have doubts of its own."""
        if not (edited := self._edited(candidate, edits)):
            return
        match edited.examined():
            case Reading() as reading:
                yield reading
            case FormulaFault() as fault if may_be_mended:
                yield from self._mended(edited, fault)
            case list(doubts):
                yield from self._likely(edited, doubts)
                # What is doubtful in a hint's own words, nobody wrote.
                start, _, new, _ = edits[0]
                if not (new and start <= doubts[0].at < start + len(new)):
                    yield from self._literal(edited, doubts)

    def _edited(self, candidate: "_Candidate", edits: Sequence[Edit]) -> "_Candidate | None":
        self._left -= len(candidate.text) + _PER_PARSE
        dialect = edits[0].dialect or candidate.dialect
        # From one other dialect to the next, little would be left of what was written.
        if self._left < 0 or candidate.dialect not in (self._start.dialect, dialect):
            return None
        kept = candidate.names() if dialect is candidate.dialect else []
        formula = _spliced(candidate.text, edits, kept).rstrip()
        try:
            names = dialect.names if dialect.names and dialect.names.marker in formula else None
            template = Template(formula, self._data, names) if names else None
        except (FormulaFault, CheckError):
            return None
        edited = _Candidate(formula, template, dialect)
        loses_secrecy = asks_for_secrecy(candidate.text) and not asks_for_secrecy(edited.text)
        return None if loses_secrecy else edited


class _Candidate:
    def __init__(self, formula: str, template: Template | None, dialect: Dialect) -> None:
        self._formula, self._template, self.dialect = formula, template, dialect
        self.text = template.text if template else formula

    def names(self) -> list[Edit]:
        """What puts each name back in the place of its value."""
        if not self._template or len(self._formula) > MAX_LENGTH:
            return []
        return [Edit(*span) for span in self._template.spans()]

    def examined(self) -> Reading | list[Doubt] | FormulaFault | None:
        if len(self.text) > MAX_LENGTH:
            return None
        try:
            parsed = self.dialect.parser(self.text).formula()
        except FormulaFault as fault:
            return fault
        doubts = doubts_about(FormulaText(self.text, parsed, self._template, self.dialect))
        return doubts or Reading(self._formula.strip(), self.dialect.name, meaning(parsed))


def _spliced(text: str, edits: Sequence[Edit], names: Sequence[Edit]) -> str:
    """A text with edits made, and the names put back that no edit touches."""
    touched = {at for edit in edits for at in range(edit.start, edit.end)}
    kept = (name for name in names if touched.isdisjoint(range(name.start, name.end)))
    pieces, at = list[str](), 0
    for start, end, new, _ in sorted([*edits, *kept], key=lambda edit: edit[:2]):
        if start >= at:
            pieces += text[at:start], new
            at = end
    return "".join([*pieces, text[at:]])


def _distinct(readings: Iterable[Reading], most: int) -> tuple[Reading, ...]:
    by_meaning: dict[str, Reading] = {}
    for reading in readings:
        by_meaning.setdefault(reading.meaning, reading)
    return tuple(islice(by_meaning.values(), most))
