"""Whether one seat's name could be taken for another's.

Only a new seat is held to this. An audit must not be, since Unicode's tables change.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import count, islice

from rollseal.wording.text import visible

_REMEMBERED = 8000
_LONGEST_STEM = 95
"""How much of a name is kept before a number, to leave room for a space and four digits."""
_DIRECTION_MARK = "\u200e"


def look_alike(one: str, other: str) -> bool:
    """Whether two names differ only in case, spacing, unseen characters or look-alike ones."""
    # Some fonts draw nothing for a character that can't be seen, and some a blank.
    for unseen in ("", " "):
        first, second = as_read(one, unseen), as_read(other, unseen)
        folded = first.casefold(), second.casefold()
        # Case is not folded after a skeleton is taken, or Ian would be Lan.
        if folded[0] == folded[1] or _are_confusable(first, second) or _are_confusable(*folded):
            return True
    return False


def free_name(wanted: str, taken: Sequence[str]) -> str | None:
    """The name with a number after it. Only a few are tried, since a stranger can ask for this."""
    plain, stem = {as_read(name).casefold() for name in taken}, wanted.strip()[:_LONGEST_STEM]
    numbered = (f"{stem} {number}" for number in count(2))
    likely = (name for name in numbered if as_read(name).casefold() not in plain)
    free = (name for name in islice(likely, 3) if not any(look_alike(name, t) for t in taken))
    return next(free, None)


@lru_cache(maxsize=_REMEMBERED)
def as_read(name: str, unseen: str = "") -> str:
    """A name with its spacing and forms made plain, and `unseen` for what can't be seen."""
    return " ".join(unicodedata.normalize("NFKC", visible(name, unseen)).split())


def _are_confusable(one: str, other: str) -> bool:
    if _skeleton(one) != _skeleton(other):
        return False
    first, second = Counter(one), Counter(other)
    return not _are_of_one_script((first - second) + (second - first))


def _are_of_one_script(letters: Iterable[str]) -> bool:
    """Whether these are all of one script, whose readers tell them apart, as Thai's do ด and ต.

    Latin is no such script: it has true twins, such as I and l.
    """
    from confusable_homoglyphs.categories import alias

    scripts = set(map(alias, letters))
    return len(scripts) == 1 and scripts.isdisjoint({"LATIN", "COMMON", "INHERITED"})


@lru_cache(maxsize=_REMEMBERED)
def _skeleton(name: str) -> str:
    """The form that look-alikes share, as in Unicode's Technical Standard 39."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).translate(_prototypes()))


@cache
def _prototypes() -> dict[int, str]:
    """For each character, what stands for all that look like it.

    The library lists a prototype's look-alikes, and for each of those only its prototype.
    """
    # Loading this takes a tenth of a second, which only the making of a seat should pay.
    from confusable_homoglyphs.confusables import confusables_data

    prototypes: dict[int, str] = {}
    for text, alikes in confusables_data.items():
        group = [each.strip(_DIRECTION_MARK) for each in (text, *(alike["c"] for alike in alikes))]
        if len(alikes) == 1:
            if len(confusables_data[alikes[0]["c"]]) > 1:
                continue
            group.sort(key=lambda each: (-len(each), each))  # Either of a pair will do.
        # Unicode takes m for rn, but Amie and Arnie may sit together.
        prototype = group[0].replace("rn", "m")
        prototypes |= {ord(each): prototype for each in group[1:] if len(each) == 1}
    return prototypes
