"""Everything that a program can rely on by name, one fact a line."""

import inspect
import re
from types import UnionType
from typing import get_args

import msgspec

import rollseal
import rollseal.systems.testing
from rollseal.protocol.replies import ErrorCode
from rollseal_server.cli.commands import load
from rollseal_server.http import WEB
from rollseal_server.metrics import Metrics


def surface():
    public = {
        f"{module.__name__}.{name}".removeprefix("rollseal."): getattr(module, name)
        for module in (rollseal, rollseal.systems, rollseal.systems.testing)
        for name in module.__all__
    }
    facts = {fact for name, value in public.items() for fact in _python(name, value)}
    facts |= set(_command("rollseal", load([])))
    facts |= {f"error code {code}" for code in get_args(ErrorCode)}
    facts |= {f"metric {m.name}" for m in Metrics().registry.collect() if "rollseal" in m.name}
    return facts | set(_javascript())


def _javascript():
    def found(pattern, file):
        return re.findall(pattern, (WEB / "client" / file).read_text("utf-8"), re.M | re.S)

    for names in found(r"^export \{(.*?)\}", "rollseal.mjs"):
        yield from (f"rollseal.mjs exports {name}" for name in re.findall(r"\w+", names))
    for file in ("client.mjs", "reader.mjs", "seat-requests.mjs"):
        members = found(r"^  (?:async |get )?\*?(?!constructor)(\w+)\([^;]*?\) \{$", file)
        yield from (f"rollseal.mjs Client has {name}" for name in members)


def _python(name, value):
    yield f"python {name}"
    if isinstance(value, UnionType):
        yield from (f"python {name} includes {each.__name__}" for each in get_args(value))
    elif inspect.isfunction(value):
        yield from _call(name, value)
    elif inspect.isclass(value):
        if issubclass(value, msgspec.Struct):
            yield from _call(name, value)
        elif issubclass(value, Exception):
            yield f"python {name} extends {value.__base__.__name__}, with code {value.code}"
        for member, inner in inspect.getmembers(value):
            if not member.startswith("_") and not hasattr(Exception, member):
                yield from _python(f"{name}.{member}", inner if inspect.isfunction(inner) else None)


def _call(name, function):
    parameters = [
        p for p in inspect.signature(function).parameters.values() if p.kind != p.VAR_KEYWORD
    ]
    needed = [each.name for each in parameters if each.default is each.empty]
    yield f"python {name} needs ({', '.join(needed)})"
    for position, each in enumerate(parameters):
        where = "by name" if each.kind >= each.KEYWORD_ONLY else f"at {position}"
        default = "" if each.default is each.empty else f" = {each.default!r}"
        yield f"python {name} takes {each.name} {where}{default}"


def _command(path, command):
    yield f"{path} needs ({', '.join(each.opts[0] for each in command.params if each.required)})"
    for each in command.params:
        yield from (f"{path} takes {name}" for name in each.opts)
        if each.envvar:
            yield f"{path} reads {each.envvar}"
    for name, inner in getattr(command, "commands", {}).items():
        yield from _command(f"{path} {name}", inner)
