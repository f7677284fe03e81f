"""Fill in a formula's names, and trace the filled-in text back to what was written."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, compress

from rollseal.formulas.dialects.names import Data, Names
from rollseal.formulas.refusals import FormulaFault, require_short

_Fault = tuple[int, str]
"""Where a name can't be filled in, and why."""


class Template:
    """A formula split at its names. One name may be used 4,000 times, so each is judged once."""

    def __init__(self, formula: str, data: Data, names: Names) -> None:
        self._formula, self._names = formula, names
        self._pieces = names.pieces.split(formula)
        self.values: dict[str, str] = {}
        unusable = self._read_values(data)
        if faults := [each for each in (unusable, self._misplaced_blank()) if each]:
            raise FormulaFault(*min(faults))
        self._filled = list(map(self.values.get, self._pieces, self._pieces))
        require_short(sum(map(len, self._filled)))
        self.text = "".join(self._filled)

    def origin(self, at: int) -> tuple[int, str]:
        """Trace an index in the filled-in text back to the formula as it was written."""
        start = 0
        for piece, text in zip(self._pieces, self._filled, strict=True):
            if at < len(text):
                if piece in self.values:
                    return start, f'with "{text[:40]}" for {piece[:60]}, '
                break
            start, at = start + len(piece), at - len(text)
        return start + at, ""

    def require_sides(self, omitted_sides: Sequence[int]) -> None:
        """Refuse a name that stands for a die's sides, if its value leaves them out."""
        starts = accumulate(map(len, self._filled), initial=0)
        of_names = compress(starts, map(self.values.__contains__, self._pieces))
        if unfilled := set(omitted_sides).intersection(of_names):
            raise FormulaFault(
                min(unfilled), "the name after this D must give the number of sides."
            )

    def spans(self) -> Iterator[tuple[int, int, str]]:
        """The span in the filled-in text of each value that is not blank, and its name."""
        ends = list(accumulate(map(len, self._filled), initial=0))
        spans = zip(ends, ends[1:], self._pieces, strict=False)
        return compress(spans, map(self.values.get, self._pieces))

    @cached_property
    def from_data(self) -> set[int]:
        """The indexes in the filled-in text that came from data."""
        return {at for start, end, _ in self.spans() for at in range(start, end)}

    def _read_values(self, data: Data) -> _Fault | None:
        """Write out each name's value, as far as the first that is missing or would hide text."""
        names = self._names
        for name in dict.fromkeys(self._pieces[1::2]):
            if name[0] not in names.signs:
                continue
            if len(self.values) == names.most:
                return self._first_use(name), f"a formula may have at most {names.most} names."
            if (text := names.text_for(name, data)) is None:
                reason = f"data has no value for {name[:60]}. {names.advice_on_missing(name)}"
                return self._first_use(name), reason
            if text and (hiding := names.hiding(text)):
                at = self._first_use(name)
                if self._formula[at + len(name) :].partition("#")[0].strip():
                    fault = f"has {hiding}, which would hide what follows it"
                    return at, f"the value of {name[:60]} {fault}."
            self.values[name] = text
        return None

    def _misplaced_blank(self) -> _Fault | None:
        """The first blank after an operator, which would then act on whatever comes next."""
        if all(map(str.strip, self.values.values())):
            return None
        blanks = {name for name, text in self.values.items() if not text.strip()}
        for found in self._names.operands.finditer(self._formula):
            if (name := found[1]) in blanks:
                reason = f"the value of {name[:60]} is blank, but a number must stand here."
                return found.end(), reason
        return None

    def _first_use(self, name: str) -> int:
        return sum(map(len, self._pieces[: self._pieces.index(name)]))
