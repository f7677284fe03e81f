"""From an untrusted check to the rules that will play it. Every refusal of a check is made here."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from msgspec.structs import force_setattr

from rollseal.engine.captions import in_form_words
from rollseal.engine.faults import FAULTS, log_failure
from rollseal.engine.kinds import Accept, BaseCheck, Fields, Group
from rollseal.engine.limits import MAX_CHECK_BYTES
from rollseal.engine.manifest import manifest_of
from rollseal.engine.registry import installed, revisions, skipped, system_for
from rollseal.engine.system import AnySystem
from rollseal.errors import CheckError, ChoiceError
from rollseal.inputs.validation import Fault, convert, show, wrong_tag
from rollseal.wording.text import listing

T = TypeVar("T")

_NOT_OFFERED = "This roll doesn't offer that choice."


def read_check(fields: object) -> BaseCheck:
    """A check from its JSON form."""
    if not isinstance(fields, dict):
        fault = Fault("check", f"is {show(fields)}, but must be an object with kind")
        raise fault.refusal(CheckError)
    require_small(fields, 2 * MAX_CHECK_BYTES)  # It may yet shrink, by leaving out its defaults.
    latest = latest_system(fields)
    check: BaseCheck = read_field(latest, fields, latest._check_type, "check")
    if latest._is_third_party:
        _share_defaults(check)
    require_small(check)
    return check


def read_field(system: AnySystem, value: object, annotation: Any, path: str) -> Any:
    """A check, or the part of one that is at `path`, from its JSON form."""

    def read() -> Any:
        try:
            return convert(value, annotation, path, CheckError)
        except CheckError as refusal:
            refusal.plain = in_form_words(refusal, manifest_of(system))
            raise

    return _refusing_on_failure(system, read)


def require_small(check: BaseCheck | Fields, most: int = MAX_CHECK_BYTES) -> None:
    if (size := len(msgspec.json.encode(check))) > most:
        words = f"is {size:,} bytes as JSON, but the limit is {MAX_CHECK_BYTES:,}"
        plain = "This roll has too much text in it. Shorten it."
        raise Fault("check", words, "too_long").refusal(CheckError, plain)


def latest_system(fields: dict[str, Any]) -> AnySystem:
    """The latest revision of the kind that a check's JSON names. Raises if there is none."""
    kind = fields.get("kind")
    if isinstance(kind, str) and (found := revisions(kind)):
        return found[0]
    if isinstance(kind, str) and kind in skipped():
        fault = Fault("check.kind", f"is {show(kind)}, whose game system failed to load")
    else:
        kinds = listing(map(show, installed()), "or")
        fault = wrong_tag(fields, "check.", "kind", f"must be {kinds}")
    raise fault.refusal(CheckError, "That game system is not available here.")


def admit(check: BaseCheck, rev: int | None = None) -> AnySystem:
    """The rules of revision `rev`, by default the latest, once they have allowed the check."""
    known = revisions(check.kind)
    system = known[0] if rev is None else system_for(check.kind, rev)
    if system is None:
        revs = listing(sorted(each.rev for each in known), "or")
        raise CheckError(f"rev is {rev}, but for {check.kind} it must be {revs} here.", field="rev")
    require_allowed(system, check)
    if system is known[0]:
        _refusing_on_failure(system, lambda: system._require_one_meaning(check))
    return system


def require_not_secret(system: AnySystem, check: BaseCheck) -> None:
    """Refuse to roll in public a check whose own text asks for secrecy."""
    if system._asks_for_secrecy(check):
        message = "The formula asks for a secret roll, but the whole table would see this one."
        raise CheckError(message, reason="secret", field="visibility")


def require_allowed(system: AnySystem, check: BaseCheck) -> None:
    _refusing_on_failure(system, lambda: system.validate(check))


def require_some_choice(fields: Fields) -> None:
    """Refuse a choice that no installed system has. This says nothing about any roll."""
    systems = (system for known in installed().values() for system in known)
    types = [(tag, each) for system in systems for tag, each in system._choice_types.items()]
    types.append(("accept", Accept))
    tags = listing(dict.fromkeys(show(tag) for tag, _ in types), "or")
    fault = wrong_tag(fields, "choice.", "type", f"the systems installed here have only {tags}")
    refusal = fault.refusal(ChoiceError)
    for tag, each in types:
        if tag == fields.get("type"):
            try:
                convert(fields, each, "choice", ChoiceError)
                return
            except ChoiceError as error:
                refusal = error
    refusal.plain = _NOT_OFFERED
    raise refusal


def not_offered(message: str) -> ChoiceError:
    return ChoiceError(message, plain=_NOT_OFFERED, reason="not_offered", field="choice")


def _share_defaults(value: BaseCheck | Group) -> None:
    """Set each field that equals its default to that very object.

    msgspec leaves out a field that is its default, but not one that merely equals it.
    """
    for field in msgspec.structs.fields(value):
        if isinstance(given := getattr(value, field.name), Group):
            _share_defaults(given)
        elif given == field.default:
            force_setattr(value, field.name, field.default)


def _refusing_on_failure(system: AnySystem, question: Callable[[], T]) -> T:
    """Call a system's code. No dice exist yet, so a failure can simply be taken for a refusal."""
    try:
        return question()
    except CheckError as refusal:
        raise CheckError(
            str(refusal)[:2_000],
            plain=str(refusal.plain)[:2_000],
            reason=str(refusal.reason or "refused")[:200],
            field=str(refusal.field or "check")[:200],
            column=refusal.column,
            readings=refusal.readings,
        ) from None
    except FAULTS as error:
        log_failure(system._kind, "read a check", error)
        raise CheckError(f"The game system {system._kind} failed to read this check.") from error
