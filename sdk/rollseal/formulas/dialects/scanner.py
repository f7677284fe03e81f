"""A cursor over a formula's text."""

import re

from rollseal.formulas.refusals import FormulaFault, UnexpectedText

# One character for one, so that columns still match what was pasted.
AS_TYPED = str.maketrans("−–—×÷", "---*/")
_SPACES = re.compile(r"[\s\u200b\ufeff]+")
_FOUND = re.compile(r"[A-Za-z_][\w.]{0,30}|[0-9]{1,20}|.", re.DOTALL)


def token(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.ASCII | re.DOTALL)


class Scanner:
    """Reads tokens from a text. `at` is the end of what was read; `ahead` is past any spaces."""

    def __init__(self, written: str, text: str) -> None:
        """`text` is what was `written`, with each sign in its plain form."""
        self.written, self.text = written, text
        self.move_to(0)

    def move_to(self, at: int) -> None:
        spaces = _SPACES.match(self.text, at)
        self.at, self.ahead = at, spaces.end() if spaces else at

    def peek(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.text, self.ahead)

    def take(self, pattern: re.Pattern[str], *, touching: bool = False) -> re.Match[str] | None:
        """Consume `pattern` if it comes next: after any spaces, unless it must be `touching`."""
        found = pattern.match(self.text, self.at if touching else self.ahead)
        if found:
            self.move_to(found.end())
        return found

    def since(self, start: int) -> str:
        return self.written[start : self.at]

    def expected(self, wanted: str) -> FormulaFault:
        at = self.ahead
        found = _FOUND.match(self.written, at)
        what = f'"{found[0]}"' if found else "the end"
        return UnexpectedText(at, f"expected {wanted}, but found {what}.")
