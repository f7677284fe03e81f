"""What a game system provides. It sees dice and choices, and nothing of signatures."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar, get_args, get_origin, get_type_hints

import msgspec
from msgspec.structs import asdict

from rollseal.dice.stream import Dice
from rollseal.display.breakdowns import Band, Die, FollowUp, Term
from rollseal.engine.faults import contained
from rollseal.engine.kinds import Accept, BaseCheck, BaseChoice, OutcomeT, Step, is_third_party
from rollseal.engine.limits import MAX_BANDS
from rollseal.inputs.validation import alternatives, show, validate
from rollseal.probability.chances import Odds
from rollseal.wording.text import decimal, percent, sentence_case

CheckT = TypeVar("CheckT", bound=BaseCheck)

_FAILURE, _SUCCESS = Band("failure", "bad"), Band("success", "good")


class System(Generic[CheckT, OutcomeT]):
    """One revision of one kind's rules. Only `start` must be written.

    What a released revision signs never changes. What people read may be reworded at any time.
    """

    title: ClassVar[str] = ""
    """What forms call it. By default, that is made from the kind."""
    rev: ClassVar[int] = 1
    bands: ClassVar[Sequence[Band]] = ()
    """The results that `band` can name, in the order in which odds list them.

    Without any, an outcome that has a `success` is a "failure" or a "success".
    """
    charted: ClassVar[Sequence[str]] = ()
    """Whole-number fields of the outcome that odds chart beside the total."""

    # What decides the signed record.

    def validate(self, check: CheckT) -> None:
        """Raise `CheckError` for what the fields' types allow and the rules don't."""

    def start(self, check: CheckT, dice: Dice) -> OutcomeT:
        raise NotImplementedError("it has no start method")

    def advance(self, check: CheckT, outcome: OutcomeT, choice: BaseChoice, dice: Dice) -> OutcomeT:
        """Play one of the choices that `outcome` offers, other than `Accept`."""
        raise NotImplementedError("it offers a choice, but has no advance method")

    # What an outcome is worth.

    def total(self, outcome: OutcomeT) -> int | float | None:
        """The number that a card shows large, and that the odds chart."""
        return getattr(outcome, "total", None)

    def band(self, check: CheckT, outcome: OutcomeT) -> str | None:
        """The name of the one of `bands` that this outcome falls in, if any."""
        return None

    def score(self, check: CheckT, outcome: OutcomeT) -> int | float | None:
        """What ranks rolls of this kind against each other. Higher is better."""
        return self.total(outcome)

    def spent(self, check: CheckT, outcome: OutcomeT) -> Mapping[str, int]:
        """The points that the whole roll has cost so far, by their name."""
        return {}

    def left(self, check: CheckT, outcome: OutcomeT) -> Mapping[str, int]:
        """What the open choices can still use, such as rerolls, by its name."""
        return {}

    def follow_ups(self, check: CheckT, outcome: OutcomeT) -> Sequence[FollowUp]:
        """The rolls that this outcome has earned."""
        return ()

    # What people read. `steps` are those that led to the outcome.

    def describe(self, check: CheckT, outcome: OutcomeT) -> str:
        """Say what was rolled, in one line."""
        facts = {name: value for name, value in asdict(outcome).items() if name != "choices"}
        return f"{sentence_case(_in_words(facts)) or 'Rolled'}."

    def caption(self, outcome: OutcomeT, choice: BaseChoice) -> str:
        """A few words for a choice's button."""
        return plain_caption(choice)

    def terms(self, check: CheckT, outcome: OutcomeT, steps: Sequence[Step]) -> Sequence[Term]:
        """The dice, as a card lays them out."""
        return plain_terms(steps)

    def explain(self, check: CheckT, outcome: OutcomeT, steps: Sequence[Step]) -> Sequence[str]:
        """How the rules read the dice, a sentence at a time, for someone settling a dispute."""
        return [str(term) for term in self.terms(check, outcome, steps)]

    # How likely things are.

    def shortcut(
        self, check: CheckT, outcome: OutcomeT | None, choice: BaseChoice | None
    ) -> Iterable[tuple[OutcomeT | None, Fraction]] | None:
        """What a step can lead to, with the chances, where it has too many runs of faces to try.

        The step is `choice` on `outcome`, or with neither, the first. One outcome stands in for all
        that differ from it only in `shortcut_ignores`, and on which each choice does alike. None
        stands for a void roll. Return None to have the step played on every run of faces.
        """
        return None

    def shortcut_ignores(self, check: CheckT) -> Sequence[str]:
        """The fields, such as the faces, that need not be right in the outcomes of `shortcut`."""
        return ()

    def odds(self, check: CheckT) -> Odds:
        """The odds of the total before any choice. A `shortcut` speeds up this and all the rest."""
        from rollseal.engine.odds import total_odds  # Rolling never needs it.

        return total_odds(self, check)

    def likelihood(self, odds: Odds, outcome: OutcomeT) -> str:
        """How likely this outcome, or a better one, was."""
        if (total := self.total(outcome)) is not None:
            before = " That is before any choice." if self._choice_types else ""
            return total_or_more(odds, total) + before
        return "" if odds.success is None else f"A success has a chance of {percent(odds.success)}."

    # For the engine.

    _dialect_name: ClassVar[str | None] = None
    """For a kind whose check is a formula, what its dialect is asked for by."""

    def _require_one_meaning(self, check: CheckT) -> None:
        """Refuse a new roll that may not be what was meant. Stored rolls are never asked this."""

    def _asks_for_secrecy(self, check: CheckT) -> bool:
        """Whether the check's own text says that it is not for the whole table."""
        return False

    def _normalise(self, check: CheckT) -> CheckT:
        """Turn conveniences that only Python callers have into the check as it is written."""
        return check

    def _with_stand_ins(self, check: CheckT) -> CheckT:
        """The check with likely values for the names in its text that it gives none for."""
        return check

    def _unattended(self, check: CheckT) -> CheckT:
        """The check whose odds are given when nobody says what would be chosen."""
        return check

    def _best(self, outcome: OutcomeT, choices: Sequence[BaseChoice]) -> BaseChoice:
        """Which of the open choices of one type is made, when a policy gives only the type."""
        return choices[0]

    def _band_of(self, check: CheckT, outcome: OutcomeT) -> Band | None:
        if not self._own_bands:
            success = getattr(outcome, "success", None)
            return None if success is None else _SUCCESS if success else _FAILURE
        if (name := self.band(check, outcome)) is None:
            return None
        if name not in self._own_bands:
            raise ValueError(f"its band is {show(name)}, but must be the name of one of its bands")
        return self._own_bands[name]

    @cached_property
    def _has_shortcut(self) -> bool:
        """Whether `shortcut` can be used. One inherited from before a change of rules is wrong."""
        changes = ({"shortcut", "start", "advance"} & set(vars(cls)) for cls in type(self).__mro__)
        return type(self).shortcut is not System.shortcut and "shortcut" in next(
            filter(None, changes)
        )

    @cached_property
    def _own_bands(self) -> Mapping[str, Band]:
        """`bands` by name, or none if they are faulty, which is no reason to stop rolling."""
        return contained(self._kind, "list its bands", lambda: bands_by_name(self.bands), dict)

    @cached_property
    def _bands(self) -> tuple[Band, ...]:
        """Every band that `_band_of` can give."""
        if not self._own_bands and "success" in self._outcome_type.__struct_fields__:
            return _FAILURE, _SUCCESS
        return tuple(self._own_bands.values())

    @cached_property
    def _check_type(self) -> Any:
        return _type_arguments(type(self))[0]

    @cached_property
    def _outcome_type(self) -> Any:
        return _type_arguments(type(self))[1]

    @cached_property
    def _kind(self) -> str:
        return str(self._check_type.__struct_config__.tag)

    @cached_property
    def _is_third_party(self) -> bool:
        return is_third_party(self._kind)

    @cached_property
    def _choice_types(self) -> dict[str, type[BaseChoice]]:
        """The classes of its choices by tag, without `Accept`, which every system has."""
        offered = alternatives(get_args(get_type_hints(self._outcome_type)["choices"])[0])
        return {each.__struct_config__.tag: each for each in offered if each is not Accept}


AnySystem = System[Any, Any]


def _type_arguments(cls: type) -> tuple[Any, ...]:
    """What is in `System[...]` among the bases. Without those, `register` refuses the system."""
    bases = (base for each in cls.__mro__ for base in getattr(each, "__orig_bases__", ()))
    return next((get_args(base) for base in bases if get_origin(base) is System), (object, object))


def bands_by_name(bands: Sequence[Band]) -> dict[str, Band]:
    """Bands by their names. Raises unless they are fit to send to everyone who connects."""
    by_name = {each.name: each for each in validate(bands, tuple[Band, ...], "bands")}
    if not len(bands) == len(by_name) <= MAX_BANDS:
        raise ValueError(f"it must have at most {MAX_BANDS} bands, each with a name of its own")
    return by_name


def total_or_more(odds: Odds, total: float) -> str:
    return f"A total of {decimal(total)} or more has a chance of {percent(odds.at_least(total))}."


def plain_caption(choice: BaseChoice) -> str:
    fields = dict(msgspec.to_builtins(choice))
    name = sentence_case(fields.pop("type").replace("-", " "))
    return f"{name}: {_in_words(fields)}" if fields else name


def plain_terms(steps: Sequence[Step]) -> list[Term]:
    """Every die that was drawn, with a term for each step."""
    return [
        Term(
            plain_caption(step.choice) if step.choice else "Rolled",
            "",
            tuple(Die(f"d{sides}", face, face) for sides, face in step.dice),
            None,
        )
        for step in steps
        if step.dice
    ]


def _in_words(value: object) -> str:
    match msgspec.to_builtins(value):
        case dict(fields):
            return ", ".join(
                f"{name.replace('_', ' ')} {_in_words(v)}" for name, v in fields.items()
            )
        case list(items) | tuple(items):
            return " ".join(map(_in_words, items)) or "none"
        case bool(flag):
            return "yes" if flag else "no"
        case other:
            return "none" if other is None else str(other)
