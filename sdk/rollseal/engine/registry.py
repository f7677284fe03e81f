"""The game systems that are installed.

`register` makes a system known. A package names each of its kinds in the entry-point group
`rollseal.systems`, with the module that registers it, to be imported when a kind is missed.
"""

import logging
import re
from collections.abc import Mapping
from threading import RLock
from typing import TYPE_CHECKING, TypeVar

import msgspec

from rollseal.engine.faults import FAULTS, cause_of
from rollseal.engine.kinds import BaseCheck, BaseChoice, BaseOutcome
from rollseal.engine.manifest import Manifest, manifest_of
from rollseal.engine.system import AnySystem

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

_ENTRY_POINTS = "rollseal.systems"

SystemT = TypeVar("SystemT", bound=type[AnySystem])
Revisions = tuple[AnySystem, ...]
"""One kind's systems, the latest first."""

_THIRD_PARTY_KIND = re.compile(r"(?=.{,64}$)[a-z][a-z0-9-]*(\.[a-z0-9][a-z0-9-]*)+")

_kinds: dict[str, Revisions] = {}
_skipped: dict[str, str] = {}
_loading = RLock()
_has_loaded = False


def register(cls: SystemT) -> SystemT:
    """Make a `System` known, or raise `TypeError` with what it lacks."""
    system = cls()
    if not cls.__module__.startswith("rollseal."):
        _require_sound(system)
    others = [each for each in _kinds.get(system._kind, ()) if _name(each) != _name(system)]
    for other in others:
        if other.rev == system.rev:
            raise TypeError(
                f"{_name(other)} is already revision {other.rev} of {system._kind}. "
                f"For new rules, give {cls.__name__} the line: rev = {others[0].rev + 1}"
            )
    _kinds[system._kind] = tuple(sorted([*others, system], key=lambda each: -each.rev))
    return cls


def revisions(kind: str) -> Revisions:
    """A kind's systems, the latest first; none if it is not installed."""
    return _kinds.get(kind) or installed().get(kind, ())


def system_for(kind: str, rev: int) -> AnySystem | None:
    for system in revisions(kind):
        if system.rev == rev:
            return system
    return None


def installed() -> Mapping[str, Revisions]:
    """Every kind's systems. The first call loads the plug-ins."""
    global _has_loaded
    with _loading:
        if not _has_loaded:
            from importlib.metadata import entry_points  # Slow to import, and to search.

            _has_loaded = True
            for entry in sorted(entry_points(group=_ENTRY_POINTS), key=lambda each: each.name):
                _load(entry)
    return _kinds


def skipped() -> Mapping[str, str]:
    """For each kind whose plug-in failed to load, why."""
    installed()
    return _skipped


def _load(entry: "EntryPoint") -> None:
    before = dict(_kinds)
    try:
        entry.load()
        if entry.name not in _kinds:
            raise TypeError("it has no @register on a system of that kind")
    except FAULTS as error:
        for kind in set(_kinds) - set(before):
            del _kinds[kind]
        _kinds.update(before)
        _skipped[entry.name] = f"{entry.value} failed to load: {cause_of(error)}"
        logging.getLogger("rollseal").warning(
            "The game system %s is skipped. %s", entry.name, _skipped[entry.name]
        )


def _require_sound(system: AnySystem) -> None:
    check, outcome = system._check_type, system._outcome_type
    if not (issubclass(check, BaseCheck) and issubclass(outcome, BaseOutcome)):
        raise TypeError(f"{_name(system)} must extend System[its check's class, its outcome's].")
    if not _THIRD_PARTY_KIND.fullmatch(kind := system._kind):
        raise TypeError(f'{check.__name__} needs a lower-case tag with a dot, such as "acme.d20".')
    if outcome.__struct_config__.tag != kind:
        raise TypeError(f'{outcome.__name__} needs the same tag as its check, "{kind}".')
    if "choices" not in outcome.__struct_fields__:
        raise TypeError(f"{outcome.__name__} needs the field choices: tuple[Accept, ...] = ()")
    for tag, choice in system._choice_types.items():
        if not issubclass(choice, BaseChoice) or choice is BaseChoice or tag == "accept":
            raise TypeError(f"The choices of {outcome.__name__} must list each choice's own class.")
    if type(system.rev) is not int or system.rev < 1:
        raise TypeError(f"The rev of {_name(system)} must be a whole number, 1 or more.")
    # A server sends this to everyone who connects, so it must be fit to send.
    msgspec.convert(msgspec.json.decode(msgspec.json.encode(manifest_of(system))), Manifest)


def _name(system: AnySystem) -> str:
    return f"{type(system).__module__}.{type(system).__qualname__}"
