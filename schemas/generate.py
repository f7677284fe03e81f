"""Write the JSON Schemas in this folder, and what JavaScript must know too, from the SDK.

python schemas/generate.py
"""

import json
import re
from pathlib import Path
from typing import Any, get_args

import msgspec

from rollseal import Record, Roll, VoidOutcome
from rollseal.engine.kinds import is_third_party
from rollseal.engine.registry import installed
from rollseal.formulas.dialects import DIALECTS
from rollseal.ledger import cuts, fairness, records, tickets
from rollseal.protocol.replies import Reply
from rollseal.protocol.requests import Request
from rollseal.wording import text as wording
from rollseal.wording.phrases import PHRASES

CLIENT = Path(__file__).parents[1] / "server/rollseal_server/web/client"

_HEADER = "/** Made from the Python source by schemas/generate.py. */\n"
_SHAPES_HEADER = """
/* eslint-disable no-control-regex */

import { object } from "./plain-json.mjs";

/** @import { Check } from "./checks.mjs" */
/** @import { Choice, Outcome } from "./records.mjs" */
"""
_ANY_FIELDS = "Record<string, any>"


def schemas() -> dict[str, str]:
    """Each file's text, by its path in this folder."""
    types: dict[str, Any] = {"roll": Roll, "outcome/void": VoidOutcome}
    for kind, (latest, *_) in installed().items():
        if not is_third_party(kind):
            types[f"check/{kind}"] = latest._check_type
            types[f"outcome/{kind}"] = latest._outcome_type
    unions = {"record": Record, "request": Request, "reply": Reply}
    for folder, union in unions.items():
        types |= {f"{folder}/{each.__struct_config__.tag}": each for each in get_args(union)}
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.json": json.dumps(dialect | _portable(msgspec.json.schema(each)), indent=1) + "\n"
        for name, each in types.items()
    }


def for_the_client() -> dict[str, str]:
    """Each file's text, by its path from `CLIENT`."""
    return {
        "generated.mjs": _HEADER + _constants(_client_values()),
        "kinds.mjs": _HEADER + _typedefs(),
        "shapes.mjs": _HEADER + _SHAPES_HEADER + _shapes(),
        "../elements/generated.mjs": _HEADER + _constants(_elements_values()),
    }


def _elements_values() -> dict[str, Any]:
    thresholds = ("FALSE_ALARM_RATE", "MIN_PER_FACE", "MIN_PER_SEAT")
    values = {name: getattr(fairness, name) for name in thresholds}
    return values | {"CUT_STATES": cuts.STATES}


def _client_values() -> dict[str, Any]:
    # JavaScript has no possessive repeats, which here only save time.
    patterns = {
        each.name: re.sub(r"(?<=[*+])\+", "", each.names.keys.pattern)
        for each in DIALECTS
        if each.names
    }
    sets = {"unsafe": wording.UNSAFE, "invisible": wording.INVISIBLE, "quotes": wording.QUOTES}
    characters = {
        name: re.sub(r"\\U000(\w{5})", r"\\u{\1}", each.pattern) for name, each in sets.items()
    }
    return {"CHARACTERS": characters, "NAME_PATTERNS": patterns, "PHRASES": PHRASES}


def _constants(values: dict[str, Any]) -> str:
    return "".join(
        f"\n// prettier-ignore\nexport const {name} = {json.dumps(value, indent=2)};\n"
        for name, value in values.items()
    )


def _typedefs() -> str:
    """JSDoc for each built-in check and outcome, and a table of each by kind."""
    written = {path.removesuffix(".json"): json.loads(text) for path, text in schemas().items()}
    typedefs: dict[str, str] = {}
    for table, folder, array in (("Checks", "check/", "Readonly"), ("Outcomes", "outcome/", "")):
        kinds = {p.removeprefix(folder): s for p, s in written.items() if p.startswith(folder)}
        for schema in kinds.values():
            typedefs |= {name: _typedef(name, s, array) for name, s in schema["$defs"].items()}
        rows = "".join(f' *   "{kind}": {_type(each, array)},\n' for kind, each in kinds.items())
        typedefs[table] = f" * @typedef {{{{\n{rows} * }}}} {table}\n"
    return "".join(f"\n/**\n{each} */\n" for each in typedefs.values()) + "\nexport {};\n"


def _shapes() -> str:
    """For each type in a record, its JSDoc, and a function that tells if JSON is of that type."""
    named = {
        "LedgerRecord": Record,
        "Half": tickets.Half,
        "Visibility": records.Visibility,
        "SeatRole": records.SeatRole,
    }
    found, structs = msgspec.json.schema_components([*named.values(), records.Place])
    aliases = dict(zip(named, found, strict=False))
    constants = {"GENESIS": records.GENESIS, "VOIDING": records.VOIDING, "HALF": tickets.HALF}
    text = _constants(constants)
    for name, schema in (structs | aliases).items():
        is_struct = name in structs
        alias = "" if is_struct else f" * @typedef {{{_type(schema, '')}}} {name}\n"
        text += f"\n/**\n{alias or _typedef(name, schema, '')} */\n"
        if is_struct or name in ("LedgerRecord", "Half"):
            text += "\n/** @type {(value: any) => boolean} */\n// prettier-ignore\n"
            text += "export " if name in ("LedgerRecord", "Half", "Place") else ""
            text += f"const is{name} = (value) =>\n  {_test(schema, 'value')};\n"
    return text


def _test(schema: dict[str, Any], value: str) -> str:
    """JavaScript that is true if `value` fits. A keyword that it would overlook is an error."""
    rest = {
        k: v
        for k, v in schema.items()
        if k not in ("title", "description", "discriminator", "default")
    }
    match rest.pop("type", None):
        case None if "$ref" in rest:
            tests = [f"is{rest.pop('$ref').rpartition('/')[2]}({value})"]
        case None if "enum" in rest:
            tests = [f"{json.dumps(rest.pop('enum'))}.includes({value})"]
        case None if "anyOf" in rest:
            tests = [f"({' || '.join(_test(each, value) for each in rest.pop('anyOf'))})"]
        case "null":
            tests = [f"{value} === null"]
        case "boolean" | "string" as plain:
            tests = [f'typeof {value} === "{plain}"']
        case "integer":
            tests = [f"Number.isInteger({value})"]
        case "array" if "prefixItems" in rest:
            items = rest.pop("prefixItems")
            assert rest.pop("minItems") == rest.pop("maxItems") == len(items)
            del rest["items"]
            tests = [f"Array.isArray({value})", f"{value}.length === {len(items)}"]
            tests += [_test(each, f"{value}[{index}]") for index, each in enumerate(items)]
        case "array":
            each = _test(rest.pop("items"), "each")
            tests = [
                f"Array.isArray({value})",
                f"{value}.every((/** @type {{any}} */ each) => {each})",
            ]
        case "object":
            fields, required = rest.pop("properties", {}), rest.pop("required", [])
            tests = [f"object({value})"]
            optional = [name for name in fields if name not in required]
            if (others := rest.pop("additionalProperties", True)) is False:
                size = [f"{len(required)}", *(f'Number("{name}" in {value})' for name in optional)]
                tests.append(f"Object.keys({value}).length === {' + '.join(size)}")
            elif others is not True:
                values = {"type": "array", "items": others}
                tests.append(_test(values, f"Object.values({value})"))
            tests += [_test(fields[name], f"{value}.{name}") for name in required]
            for name in (each for each in optional if set(fields[each]) - {"default"}):
                given = _test(fields[name], f"{value}.{name}")
                tests.append(f'(!("{name}" in {value}) || {given})')
        case _:
            raise ValueError(f"There is no JavaScript for {schema} yet.")
    bounds = {
        "minimum": "{value} >= {bound}",
        "maximum": "{value} <= {bound}",
        "maxLength": "[...{value}].length <= {bound}",
        "pattern": "/{bound}/u.test({value})",
    }
    if rest.keys() - bounds.keys():
        raise ValueError(f"There is no JavaScript for {rest} yet.")
    tests += [bounds[name].format(value=value, bound=bound) for name, bound in rest.items()]
    return (" &&\n  " if "properties" in schema else " && ").join(tests)


def _typedef(name: str, struct: dict[str, Any], array: str) -> str:
    lines = [f"@typedef {{object}} {name} {_description(struct)}"]
    for field, schema in struct["properties"].items():
        spelt = field if field in struct["required"] else f"[{field}]"
        # What a game system decides, the client has types of its own for, by the field's name.
        typed = _type(schema, array).replace(_ANY_FIELDS, field.capitalize())
        lines.append(f"@property {{{typed}}} {spelt} {_description(schema)}")
    return "".join(f" * {line.rstrip()}\n" for line in lines)


def _type(schema: dict[str, Any], array: str) -> str:
    """`array` is "Readonly" for what callers give, so that they may write it `as const`."""
    match schema:
        case {"$ref": reference}:
            return reference.rpartition("/")[2]
        case {"anyOf": options}:
            return " | ".join(dict.fromkeys(_type(each, array) for each in options))
        case {"enum": values}:
            return " | ".join(map(json.dumps, values))
        case {"type": "object", "additionalProperties": values}:
            return f"Record<string, {_type(values, array)}>"
        case {"type": "object"}:
            return _ANY_FIELDS
        case {"type": "array", "prefixItems": items}:
            return f"[{', '.join(_type(each, array) for each in items)}]"
        case {"type": "array", "items": dict(items)}:
            return f"{array}Array<{_type(items, array)}>"
        case {"type": "integer" | "number"}:
            return "number"
        case {"type": "string" | "boolean" | "null" as plain}:
            return plain
        case _ if set(schema) <= {"default"}:
            return "unknown"
    raise ValueError(f"There is no TypeScript for {schema} yet.")


def _description(schema: dict[str, Any]) -> str:
    """On one line, and with nothing that JSDoc would take for a tag."""
    return re.sub(r"@[\w.]*\w", r"`\g<0>`", " ".join(schema.get("description", "").split()))


def _portable(schema: Any) -> Any:
    """Leave out `discriminator`, which is OpenAPI's, and which strict validators refuse."""
    if isinstance(schema, dict):
        return {key: _portable(value) for key, value in schema.items() if key != "discriminator"}
    return [_portable(each) for each in schema] if isinstance(schema, list) else schema


if __name__ == "__main__":
    for name, text in for_the_client().items():
        (CLIENT / name).write_text(text, "utf-8", newline="\n")
    for name, text in schemas().items():
        path = Path(__file__).parent / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8", newline="\n")
